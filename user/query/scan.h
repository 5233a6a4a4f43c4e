/* SPDX-License-Identifier: GPL-2.0-only */
/* The inside of a query: which records it sees. Only this folder includes it. */
#pragma once

#include "base/units.h"
#include "query/devices.h"
#include "query/events.h"
#include "query/lexicon.h"
#include "query/profile.h"
#include "query/threads.h"
#include "query/verdict.h"

/* Sets of dimensions, whose filters a scan obeys. */
constexpr unsigned int ON_EVERYTHING = (1U << DIMENSION_COUNT) - 1;
constexpr unsigned int ON_ACTORS = (1U << (DIMENSION_CGROUP + 1)) - 1;

/* Added to such a set, says that the visitor tells files or intervals apart. */
constexpr unsigned int IN_DETAIL = 1U << DIMENSION_COUNT;

struct seen_slice {
	struct slice *slice;
	uint32_t part;
	bool in_range;
};

struct query {
	struct query *root; /* which owns the lexicon, the slices and the view's strings */
	struct lexicon *lexicon;
	const struct contents *contents;
	struct view view;
	struct arena arena;

	GArray *slices;	      /* struct seen_slice, by start */
	struct slice *digest; /* of those in range, once a scan has had no use for their detail */
	struct interval_list intervals;
	struct interval range;
	uint64_t duration_ns;
	bool live;
	bool bands_moved; /* from the --slow at which the watch counted slow calls exactly */

	unsigned int filtered; /* the dimensions that the view or @required restricts */
	const struct value *required[DIMENSION_COUNT];
	bool without_idle, only_idle, pool_files;
	GArray *filter_results[DIMENSION_COUNT]; /* by value: 0 untried, 1 fails, 2 passes */

	/* Answers. A list's items are null until it has been asked for. */
	struct group_list rows;
	size_t row_count;
	struct sample_list samples;
	struct event_list slow_events, in_progress;
	struct thread_list threads;
	struct process_list processes;
	struct hot_list hot_functions;
	struct device_list devices;
	struct hint_list hints;
	const struct totals *totals;
	const struct verdict *verdict;
	const struct tree_node *trees[TREE_BOTTOM_UP << 1];
	struct dictionary *sources;
};

/* True if the view's filters on @dimension let this text or stack through. */
bool filters_allow(const struct view *view, enum dimension dimension, const struct value *value);
bool query_allows(struct query *query, unsigned int dimensions, const struct subject *subject);

typedef void record_visitor(const void *record, const struct subject *subject, void *data);

/* Visits the calls or the samples in the time range that pass the filters on @dimensions. */
void query_scan(struct query *query, enum table_id table, unsigned int dimensions,
		record_visitor *visit, void *data);

/* True if a single event overlaps the time range as it was typed. */
bool query_overlaps(const struct query *query, uint64_t start_ns, uint64_t duration_ns);

/* A call in progress, grown to the end of its recording. */
uint64_t progress_duration(const struct part *part, const struct event_record *event,
			   uint64_t wait_ns[IOLAT_WAITS]);

/* Hands an array's items to the query, and frees the rest. They are never null. */
const void *query_keep(struct query *query, GArray *array, size_t *count);

#define keep_list(query, list, array) ((list).items = query_keep(query, array, &(list).count))
#define array_of(type) g_array_new(false, true, sizeof(type))

/* The item @index of an array that grows, filled with zeros, to have it. */
static inline void *item_at(GArray *array, guint index)
{
	if (index >= array->len)
		g_array_set_size(array, index + 1);
	return array->data + (size_t)index * g_array_get_element_size(array);
}
