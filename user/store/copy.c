// SPDX-License-Identifier: GPL-2.0-only
#include "store/copy.h"

struct copy {
	struct contents *to;
	const struct contents *from;
	struct part *part;
	struct copy_edits edits;
	ref *copied[DICTIONARIES]; /* the new number of each entry, once it has one */
};

static ref copy_entry(struct copy *copy, enum field_type type, ref entry);

static void translate(struct copy *copy, enum table_id table, void *record, struct arena *packed)
{
	for (const struct field *field = tables[table].fields; field->name; field++) {
		if (field->type < DICTIONARIES)
			field_set(field, record,
				  copy_entry(copy, field->type, (ref)field_get(field, record)));
		else if (field->type == FIELD_PACKED && **field_packed(field, record))
			*field_packed(field, record) =
				arena_string(packed, *field_packed(field, record));
		else if (field->type == FIELD_PACKED)
			*field_packed(field, record) = "";
	}
}

static ref copy_stack(struct copy *copy, ref entry)
{
	size_t count, length = 0;
	const struct stack_record *stack = contents_stack(copy->from, entry, &count);
	ref frames[MAX_STACK_FRAMES + 1];

	for (size_t i = 0; i < count; i++) {
		const GArray *edit =
			copy->edits.frames ? copy->edits.frames[stack->frames[i]] : nullptr;
		const ref *shown = edit ? (const ref *)edit->data : &stack->frames[i];

		for (guint j = 0; j < (edit ? edit->len : 1) && length < G_N_ELEMENTS(frames); j++)
			frames[length++] = copy_entry(copy, FIELD_FRAME, shown[j]);
	}
	return contents_add_stack(copy->to, frames, length, stack->complete);
}

static ref copy_new_entry(struct copy *copy, enum field_type type, ref entry)
{
	const struct dictionary_entry *old = &copy->from->catalog[type]->entries[entry];
	union {
		struct frame_record frame;
		struct actor_record actor;
	} record;

	if (type == FIELD_NAME)
		return dictionary_add(copy->to->catalog[type], old->key, old->size);
	if (type == FIELD_STACK)
		return copy_stack(copy, entry);
	memcpy(&record, old->key, old->size);
	translate(copy, type == FIELD_FRAME ? TABLE_FRAMES : TABLE_ACTORS, &record, nullptr);
	if (type == FIELD_ACTOR)
		record.actor.part = copy->to->parts->len - 1;
	return dictionary_add(copy->to->catalog[type], &record, old->size);
}

static ref copy_entry(struct copy *copy, enum field_type type, ref entry)
{
	if (entry && !copy->copied[type][entry])
		copy->copied[type][entry] = copy_new_entry(copy, type, entry);
	return copy->copied[type][entry];
}

/* Into @slice, or without one, into the part. */
static void copy_record(struct copy *copy, enum table_id table, const void *old,
			struct slice *slice)
{
	union any_record record;

	memcpy(&record, old, tables[table].record_size);
	if (copy->edits.edit_record && !copy->edits.edit_record(table, &record, copy->edits.data))
		return;
	translate(copy, table, &record, slice ? &slice->packed : &copy->part->packed);
	if (slice)
		g_array_append_vals(slice->records[table], &record, 1);
	else
		part_put(copy->to, copy->part, table, &record);
}

static void copy_array(struct copy *copy, enum table_id table, const GArray *records,
		       struct slice *slice)
{
	for (guint i = 0; i < records->len; i++)
		copy_record(copy, table, records->data + i * tables[table].record_size, slice);
}

static void copy_map(struct copy *copy, enum table_id table, GHashTable *records)
{
	GHashTableIter iterator;
	void *record;

	g_hash_table_iter_init(&iterator, records);
	while (g_hash_table_iter_next(&iterator, nullptr, &record))
		copy_record(copy, table, record, nullptr);
}

struct part *copy_part(struct contents *to, const struct contents *from, const struct part *part,
		       struct copy_edits edits)
{
	struct copy copy = { to, from, contents_add_part(to), edits };

	for (int i = 0; i < DICTIONARIES; i++)
		copy.copied[i] = g_new0(ref, from->catalog[i]->count + 1);
	copy_record(&copy, TABLE_WATCH, &part->watch, nullptr);
	for (guint i = 0; i < part->slices->len; i++) {
		const struct slice *old = part->slices->pdata[i];
		struct slice *slice = slice_new(old->interval);

		for (int table = 0; table < INTERVAL_TABLES; table++)
			copy_array(&copy, table, old->records[table], slice);
		g_ptr_array_add(copy.part->slices,
				edits.add_up ? slice_merge(&slice, 1, slice->interval.id) :
					       g_rc_box_acquire(slice));
		slice_unref(slice);
	}
	copy_array(&copy, TABLE_EVENTS, part->events, nullptr);
	copy_array(&copy, TABLE_REQUESTS, part->requests, nullptr);
	copy_array(&copy, TABLE_LOST, part->lost, nullptr);
	copy_map(&copy, TABLE_PROGRESS, part->progress);
	copy_map(&copy, TABLE_PROCESSES, part->processes);
	for (int i = 0; i < DICTIONARIES; i++)
		g_free(copy.copied[i]);
	return copy.part;
}
