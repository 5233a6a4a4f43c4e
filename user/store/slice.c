// SPDX-License-Identifier: GPL-2.0-only
/* The totals of an interval, and how two intervals become one. */
#include "store/contents.h"
#include "store/packed.h"

struct slice *slice_new(struct interval_record interval)
{
	struct slice *slice = g_rc_box_new0(struct slice);

	slice->interval = interval;
	for (int i = 0; i < INTERVAL_TABLES; i++)
		slice->records[i] = g_array_new(false, false, (guint)tables[i].record_size);
	return slice;
}

static void slice_clear(void *data)
{
	struct slice *slice = data;

	for (int i = 0; i < INTERVAL_TABLES; i++)
		g_array_unref(slice->records[i]);
	arena_clear(&slice->packed);
}

void slice_unref(void *slice)
{
	g_rc_box_release_full(slice, slice_clear);
}

size_t slice_rows(const struct slice *slice)
{
	size_t rows = 0;

	for (int i = 0; i < INTERVAL_TABLES; i++)
		rows += slice->records[i]->len;
	return rows;
}

void span_add(struct span_record *sum, const struct span_record *more)
{
	sum->start_ns = MIN(sum->start_ns, more->start_ns);
	sum->end_ns = MAX(sum->end_ns, more->end_ns);
	sum->wall_ns += more->wall_ns;
	sum->user_ns += more->user_ns;
	sum->syscall_ns += more->syscall_ns;
	sum->fault_ns += more->fault_ns;
	sum->runqueue_ns += more->runqueue_ns;
	sum->other_ns += more->other_ns;
	sum->cpu_ns += more->cpu_ns;
	sum->context_switches += more->context_switches;
}

/* Adds all but the packed fields. */
static void add_figures(enum table_id table, void *sum, const void *more)
{
	if (table == TABLE_CALLS) {
		struct call_record *call = sum;
		const struct call_record *other = more;

		latency_add(&call->latencies, &other->latencies);
		call->errors += other->errors;
		call->slow_count += other->slow_count;
	} else if (table == TABLE_DEVICES) {
		struct device_record *device = sum;
		const struct device_record *other = more;

		latency_add(&device->latencies, &other->latencies);
		device->watched_bytes += other->watched_bytes;
		device->max_queue_depth = MAX(device->max_queue_depth, other->max_queue_depth);
	} else if (table == TABLE_SAMPLES) {
		((struct sample_record *)sum)->cpu_ns +=
			((const struct sample_record *)more)->cpu_ns;
	} else {
		span_add(sum, more);
	}
}

struct link {
	const void *record;
	const struct link *next;
};

static void append_sum(struct slice *slice, enum table_id table, const struct link *first,
		       struct tally *tally)
{
	GArray *records = g_array_append_vals(slice->records[table], first->record, 1);
	void *sum = records->data + (records->len - 1) * tables[table].record_size;

	for (const struct link *link = first->next; link; link = link->next)
		add_figures(table, sum, link->record);
	for (const struct field *field = tables[table].fields; field->name; field++) {
		if (field->type != FIELD_PACKED)
			continue;
		for (const struct link *link = first; link; link = link->next)
			if (**field_packed(field, link->record))
				tally_add(tally, *field_packed(field, link->record));
		*field_packed(field, sum) =
			pack_buckets(&slice->packed, tally->sum, tally_take(tally));
	}
}

static void merge_table(struct slice *merged, enum table_id table, struct slice *const *slices,
			size_t count, bool without_files)
{
	g_autoptr(Dictionary) keys = dictionary_new(sizeof(struct link *));
	g_autofree struct tally *tally = g_new0(struct tally, 1);
	struct call_key previous = {};
	const struct link **first = nullptr;

	for (size_t i = 0; i < count; i++) {
		const GArray *records = slices[i]->records[table];
		struct link *links = arena_new(&keys->arena, struct link, records->len);

		for (guint row = 0; row < records->len; row++) {
			const void *record = records->data + row * tables[table].record_size;

			if (without_files) {
				struct call_key key = *(const struct call_key *)record;

				key.file = 0;
				if (!first || memcmp(&key, &previous, sizeof(key)) != 0)
					first = dictionary_at(keys, &key, sizeof(key));
				previous = key;
			} else {
				first = dictionary_at(keys, record, tables[table].key_size);
			}
			links[row] = (struct link){ record, *first };
			*first = &links[row];
		}
	}
	for (uint32_t id = 1; id <= keys->count; id++)
		append_sum(merged, table, *(struct link **)dictionary_payload(keys, id), tally);
}

struct slice *slice_merge(struct slice *const *slices, size_t count, uint64_t id)
{
	struct slice *merged = slice_new((struct interval_record){
		id, slices[0]->interval.start_ns, slices[count - 1]->interval.end_ns });

	for (int table = 0; table < INTERVAL_TABLES; table++)
		merge_table(merged, table, slices, count, false);
	return merged;
}

struct slice *slice_digest(struct slice *const *slices, size_t count)
{
	struct slice *digest = slice_new((struct interval_record){});

	merge_table(digest, TABLE_CALLS, slices, count, true);
	for_each_record(struct call_record, call, digest->records[TABLE_CALLS])
		call->key.file = 0;
	return digest;
}
