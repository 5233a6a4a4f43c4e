// SPDX-License-Identifier: GPL-2.0-only
#include "query/timeline.h"

#include "query/scan.h"

static int by_thread_and_time(const void *left, const void *right)
{
	const struct event *a = &((const struct placed_event *)left)->slow->event;
	const struct event *b = &((const struct placed_event *)right)->slow->event;

	return compare(a->actor.thread_serial, b->actor.thread_serial) ?:
		       compare(a->start_ns, b->start_ns)	       ?:
		       compare(b->duration_ns, a->duration_ns);
}

/* Only a stretch holds other events, its faults. Folded threads share one lane. */
static void mark_overlaps(GArray *events)
{
	uint64_t thread = 0, stretch_end = 0, call_end = 0;

	for_each_record(struct placed_event, placed, events) {
		const struct event *event = &placed->slow->event;
		uint64_t start = event->start_ns, end = start + event->duration_ns;
		bool is_stretch = event->call.activity == ACTIVITY_STRETCH;

		if (event->actor.thread_serial != thread)
			stretch_end = call_end = 0;
		thread = event->actor.thread_serial;
		placed->overlaps = event->call.activity == ACTIVITY_ASYNC || start < call_end ||
				   (start < stretch_end && (is_stretch || end > stretch_end));
		if (!placed->overlaps)
			*(is_stretch ? &stretch_end : &call_end) = end;
	}
}

struct placed_list query_placed_events(struct query *query)
{
	const struct event_list lists[] = { query_slow_events(query), query_in_progress(query) };
	GArray *events = array_of(struct placed_event);
	struct placed_list placed;

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for_each_item(slow, lists[i])
			g_array_append_vals(events, &(struct placed_event){ slow }, 1);
	g_array_sort(events, by_thread_and_time);
	mark_overlaps(events);
	keep_list(query, placed, events);
	return placed;
}

struct load_list query_loads(struct query *query)
{
	static const enum dimension by[] = { DIMENSION_INTERVAL, DIMENSION_CLASS };
	g_autoptr(Query) grouped = query_regroup(query, by, G_N_ELEMENTS(by));
	struct group_list rows = query_rows(grouped);
	struct load *loads = arena_new(&query->arena, struct load, query->intervals.count);

	for (size_t i = 0; i < query->intervals.count; i++)
		loads[i].interval = query->intervals.items[i];
	for_each_item(group, rows) {
		struct load *load = &loads[group->key[0]->number];
		uint64_t length_ns = less(load->interval.end_ns, load->interval.start_ns);

		load->calls[group->class] = (double)group->latencies.total_ns / MAX(length_ns, 1);
	}
	return (struct load_list){ loads, query->intervals.count };
}
