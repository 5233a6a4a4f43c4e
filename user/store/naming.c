// SPDX-License-Identifier: GPL-2.0-only
/* Gives stripped frames the names that a debug file, found after the recording, has for them. */
#include "store/copy.h"

static bool lacks_name(const struct contents *contents, ref frame)
{
	const struct frame_record *record = dictionary_key(contents->catalog[FIELD_FRAME], frame);

	return record->flags & FRAME_UNNAMED && record->build_id;
}

bool store_lacks_names(const struct store *store)
{
	for (ref frame = 1; frame <= store->contents->catalog[FIELD_FRAME]->count; frame++)
		if (lacks_name(store->contents, frame))
			return true;
	return false;
}

static GArray *ask(struct contents *contents, ref entry, frame_namer *name, void *data)
{
	struct frame frame = contents_frame(contents, entry);
	const GArray *named = name(&frame, data);

	if (!named || !named->len)
		return nullptr;

	GArray *entries = g_array_new(false, false, sizeof(ref));

	for_each_record(struct frame, found, named) {
		ref added = contents_add_frame(contents, found);

		g_array_append_val(entries, added);
	}
	return entries;
}

void store_name_frames(struct store *store, frame_namer *name, void *data)
{
	struct contents *old = store->contents;
	uint32_t count = old->catalog[FIELD_FRAME]->count;
	g_autofree GArray **edits = g_new0(GArray *, count + 1);
	g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (ref frame = 1; frame <= count; frame++) {
		edits[frame] = lacks_name(old, frame) ? ask(old, frame, name, data) : nullptr;
		if (edits[frame])
			g_ptr_array_add(made, edits[frame]);
	}
	if (!made->len)
		return;
	store->contents = contents_new();
	for (guint i = 0; i < old->parts->len; i++)
		copy_part(store->contents, old, old->parts->pdata[i],
			  (struct copy_edits){ .frames = edits });
	contents_unref(old);
}
