// SPDX-License-Identifier: GPL-2.0-only
#include "query/sum.h"

struct entry {
	const char *host, *device, *disk;
	const struct device_record *record;
	const struct interval_record *interval;
};

static bool is_wanted(const struct query *query, const char *host, const char *device)
{
	const char *texts[] = { host, device };
	const enum dimension dimensions[] = { DIMENSION_HOST, DIMENSION_DEVICE };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		const struct value *required = query->required[dimensions[i]];

		if (required ? g_strcmp0(required->text, texts[i]) :
			       !filters_allow(&query->view, dimensions[i],
					      &(struct value){ .text = texts[i] }))
			return false;
	}
	return true;
}

/* Equal names are one string in the catalog. */
static int by_device(const struct entry *a, const struct entry *b)
{
	if (a->host != b->host)
		return strcmp(a->host, b->host);
	return a->device != b->device ? strverscmp(a->device, b->device) :
					compare(a->record->key.operation, b->record->key.operation);
}

static int by_device_and_start(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return by_device(a, b) ?: compare(a->interval->start_ns, b->interval->start_ns);
}

static GArray *find_entries(struct query *query)
{
	GArray *entries = array_of(struct entry);

	for_each_record(struct seen_slice, seen, query->slices) {
		if (!seen->in_range)
			continue;
		for_each_record(struct device_record, record, seen->slice->records[TABLE_DEVICES]) {
			struct entry entry = { lexicon_host(query->lexicon, seen->part),
					       contents_name(query->contents, record->key.device),
					       contents_name(query->contents, record->key.disk),
					       record, &seen->slice->interval };

			if (is_wanted(query, entry.host, entry.device))
				g_array_append_val(entries, entry);
			if (entry.device != entry.disk &&
			    is_wanted(query, entry.host, entry.disk)) {
				entry.device = entry.disk;
				g_array_append_val(entries, entry);
			}
		}
	}
	g_array_sort(entries, by_device_and_start);
	return entries;
}

static double mean_depth(uint64_t total_ns, uint64_t start_ns, uint64_t end_ns)
{
	return end_ns > start_ns ? (double)total_ns / (double)(end_ns - start_ns) : 0;
}

static void add_point(GArray *series, const struct entry *entry, bool same_interval)
{
	struct device_point *point = item_at(series, series->len - same_interval);
	const struct device_record *record = entry->record;

	point->start_ns = entry->interval->start_ns;
	point->end_ns = entry->interval->end_ns;
	point->count += record->latencies.count;
	point->bytes += record->latencies.bytes;
	point->watched_bytes += record->watched_bytes;
	point->total_ns += record->latencies.total_ns;
	point->max_ns = MAX(point->max_ns, record->latencies.max_ns);
	point->max_queue_depth = MAX(point->max_queue_depth, record->max_queue_depth);
	point->mean_queue_depth = mean_depth(point->total_ns, point->start_ns, point->end_ns);
}

static struct device_total add_up(struct query *query, const struct entry *entries, size_t count,
				  struct tally *tally)
{
	struct device_total total = {
		.host = entries->host,
		.row = { entries->device, entries->disk,
			 (enum device_operation)entries->record->key.operation },
		.partition = entries->device != entries->disk,
	};
	struct latency_record figures = {};
	GArray *series = array_of(struct device_point);

	for (size_t i = 0; i < count; i++) {
		const struct device_record *record = entries[i].record;

		latency_add(&figures, &record->latencies);
		tally_add(tally, record->latencies.histogram);
		total.row.watched_bytes += record->watched_bytes;
		total.row.max_queue_depth = MAX(total.row.max_queue_depth, record->max_queue_depth);
		add_point(series, &entries[i], i && entries[i].interval == entries[i - 1].interval);
	}
	total.row.latencies = take_latencies(query, &figures, tally);
	total.mean_queue_depth =
		mean_depth(figures.total_ns, query->range.start_ns, query->range.end_ns);
	keep_list(query, total.series, series);
	return total;
}

struct device_list query_devices(struct query *query)
{
	if (query->devices.items)
		return query->devices;

	g_autoptr(GArray) found = find_entries(query);
	g_autofree struct tally *tally = g_new0(struct tally, 1);
	const struct entry *entries = (struct entry *)found->data;
	GArray *totals = array_of(struct device_total);

	for (guint first = 0, end = 0; first < found->len; first = end) {
		while (end < found->len && !by_device(&entries[first], &entries[end]))
			end++;

		struct device_total total = add_up(query, entries + first, end - first, tally);

		g_array_append_val(totals, total);
	}
	keep_list(query, query->devices, totals);
	return query->devices;
}

static int longest_first(const void *left, const void *right)
{
	return compare(((const struct slow_request *)right)->event.duration_ns,
		       ((const struct slow_request *)left)->event.duration_ns);
}

struct request_list query_slow_requests(struct query *query)
{
	const struct contents *contents = query->contents;
	GArray *requests = array_of(struct slow_request);
	struct request_list list;

	for (guint i = 0; i < contents->parts->len; i++) {
		const struct part *part = contents->parts->pdata[i];

		for_each_record(struct request_record, record, part->requests) {
			struct slow_request request = {
				lexicon_host(query->lexicon, i),
				{ contents_name(contents, record->key.device),
				  contents_name(contents, record->key.disk),
				  (enum device_operation)record->key.operation, record->start_ns,
				  record->duration_ns, record->bytes, record->sector,
				  record->watched },
			};

			if (query_overlaps(query, record->start_ns, record->duration_ns) &&
			    (is_wanted(query, request.host, request.event.device) ||
			     is_wanted(query, request.host, request.event.disk)))
				g_array_append_val(requests, request);
		}
	}
	g_array_sort(requests, longest_first);
	keep_list(query, list, requests);
	return list;
}
