// SPDX-License-Identifier: GPL-2.0-only
#include "store/contents.h"

static void part_free(void *data)
{
	struct part *part = data;

	g_ptr_array_unref(part->slices);
	g_array_unref(part->events);
	g_array_unref(part->requests);
	g_array_unref(part->lost);
	g_hash_table_unref(part->processes);
	g_hash_table_unref(part->progress);
	arena_clear(&part->packed);
	g_free(part);
}

struct part *contents_add_part(struct contents *contents)
{
	struct part *part = g_new0(struct part, 1);

	part->slices = g_ptr_array_new_with_free_func(slice_unref);
	part->events = g_array_new(false, false, sizeof(struct event_record));
	part->requests = g_array_new(false, false, sizeof(struct request_record));
	part->lost = g_array_new(false, false, sizeof(struct lost_record));
	/* Their keys lie in the records and in the catalog. */
	part->processes = g_hash_table_new_full(g_int64_hash, g_int64_equal, nullptr, g_free);
	part->progress = g_hash_table_new_full(g_int64_hash, g_int64_equal, nullptr, g_free);
	g_ptr_array_add(contents->parts, part);
	return part;
}

struct contents *contents_new(void)
{
	struct contents *contents = g_rc_box_new0(struct contents);

	for (int i = 0; i < DICTIONARIES; i++)
		contents->catalog[i] = dictionary_new(0);
	contents->parts = g_ptr_array_new_with_free_func(part_free);
	return contents;
}

static void contents_clear(void *data)
{
	struct contents *contents = data;

	g_ptr_array_unref(contents->parts);
	for (int i = 0; i < DICTIONARIES; i++)
		dictionary_free(contents->catalog[i]);
}

void contents_unref(struct contents *contents)
{
	g_rc_box_release_full(contents, contents_clear);
}

size_t contents_bytes(const struct contents *contents)
{
	size_t bytes = 0;

	for (int i = 0; i < DICTIONARIES; i++)
		bytes += contents->catalog[i]->arena.bytes +
			 contents->catalog[i]->count * 2 * sizeof(struct dictionary_entry);
	for (guint i = 0; i < contents->parts->len; i++) {
		const struct part *part = contents->parts->pdata[i];

		bytes += part->packed.bytes +
			 g_hash_table_size(part->processes) * 2 * sizeof(struct process_record);
	}
	return bytes;
}

ref contents_add_name(struct contents *contents, const char *name)
{
	return name ? dictionary_add(contents->catalog[FIELD_NAME], name, strlen(name)) : 0;
}

ref contents_add_frame(struct contents *contents, const struct frame *frame)
{
	struct frame_record record = {
		.function = contents_add_name(contents, frame->function),
		.module = contents_add_name(contents, frame->module ? frame->module : "[unknown]"),
		.build_id = contents_add_name(contents, frame->build_id),
		.source_file = contents_add_name(contents, frame->source_file),
		.source_line = frame->source_line,
		.flags = frame->flags,
		.offset = frame->offset,
	};

	return dictionary_add(contents->catalog[FIELD_FRAME], &record, sizeof(record));
}

struct frame contents_frame(const struct contents *contents, ref frame)
{
	const struct frame_record *record = dictionary_key(contents->catalog[FIELD_FRAME], frame);

	return (struct frame){
		.function = contents_name(contents, record->function),
		.module = contents_name(contents, record->module),
		.build_id = contents_name(contents, record->build_id),
		.source_file = contents_name(contents, record->source_file),
		.source_line = record->source_line,
		.offset = record->offset,
		.flags = (uint8_t)record->flags,
	};
}

ref contents_add_stack(struct contents *contents, const ref *frames, size_t count, bool complete)
{
	ref record[1 + MAX_STACK_FRAMES];

	record[0] = complete && count && count <= MAX_STACK_FRAMES;
	count = MIN(count, MAX_STACK_FRAMES);
	if (count)
		memcpy(record + 1, frames, count * sizeof(ref));
	return dictionary_add(contents->catalog[FIELD_STACK], record, (1 + count) * sizeof(ref));
}

void part_put(struct contents *contents, struct part *part, enum table_id table, const void *record)
{
	if (table == TABLE_PROCESSES) {
		struct process_record *process = g_memdup2(record, sizeof(*process));

		g_hash_table_replace(part->processes, &process->serial, process);
	} else if (table == TABLE_PROGRESS) {
		struct event_record *event = g_memdup2(record, sizeof(*event));
		const struct actor_record *actor = contents_actor(contents, event->key.actor);

		g_hash_table_replace(part->progress, (void *)&actor->thread_serial, event);
	} else if (table == TABLE_WATCH) {
		part->watch = *(const struct watch_record *)record;
	} else {
		GArray *lists[] = { part->events, part->requests, part->lost };

		g_array_append_vals(lists[table - TABLE_EVENTS], record, 1);
	}
}

void part_add_lost(struct contents *contents, struct part *part, const char *kind, uint64_t count)
{
	struct lost_record added = { contents_add_name(contents, kind), count };

	for_each_record(struct lost_record, lost, part->lost) {
		if (lost->kind == added.kind) {
			lost->count += count;
			return;
		}
	}
	g_array_append_val(part->lost, added);
}
