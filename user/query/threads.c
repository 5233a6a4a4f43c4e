// SPDX-License-Identifier: GPL-2.0-only
#include "query/scan.h"

/* A span counts for the share of it that lies in the range. Returns false if none does. */
static bool clip_span(struct span_record *span, struct interval range)
{
	uint64_t start = MAX(span->start_ns, range.start_ns), end = MIN(span->end_ns, range.end_ns);
	uint64_t whole = less(span->end_ns, span->start_ns);
	uint64_t *parts[] = { &span->user_ns, &span->syscall_ns, &span->fault_ns,
			      &span->runqueue_ns, &span->other_ns };

	if (start == span->start_ns && end == span->end_ns)
		return true;
	if (start >= end)
		return false;
	span->wall_ns = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		*parts[i] = scale(*parts[i], end - start, whole);
		span->wall_ns += *parts[i];
	}
	span->cpu_ns = scale(span->cpu_ns, end - start, whole);
	span->context_switches = scale(span->context_switches, end - start, whole);
	span->start_ns = start;
	span->end_ns = end;
	return true;
}

static struct thread_span unpack(struct query *query, const struct span_record *span)
{
	return (struct thread_span){
		lexicon_actor(query->lexicon, span->actor),
		span->start_ns,
		span->wall_ns,
		span->user_ns,
		span->syscall_ns,
		span->fault_ns,
		span->runqueue_ns,
		span->other_ns,
		span->cpu_ns,
		span->context_switches,
	};
}

struct found_span {
	struct span_record span;
	uint64_t thread, part;
};

static int by_thread_and_start(const void *left, const void *right)
{
	const struct found_span *a = left, *b = right;

	return compare(a->part, b->part)			   ?:
		       compare(a->thread, b->thread)		   ?:
		       compare(a->span.start_ns, b->span.start_ns) ?:
		       compare(a->span.end_ns, b->span.end_ns);
}

/* A long span is kept with the interval in which it ends, so those out of range count too. */
static GArray *find_spans(struct query *query)
{
	GArray *found = array_of(struct found_span);
	struct interval range = query->range;

	if (query->view.to_ns >= range.end_ns && query->slices->len &&
	    g_array_index(query->slices, struct seen_slice, query->slices->len - 1).in_range)
		range.end_ns = UINT64_MAX;
	for_each_record(struct seen_slice, seen, query->slices) {
		for_each_record(struct span_record, span, seen->slice->records[TABLE_SPANS]) {
			struct found_span item = {
				*span, contents_actor(query->contents, span->actor)->thread_serial,
				seen->part
			};

			if (query_allows(query, ON_ACTORS,
					 &(struct subject){ .key.actor = span->actor }) &&
			    clip_span(&item.span, range))
				g_array_append_val(found, item);
		}
	}
	g_array_sort(found, by_thread_and_start);
	return found;
}

static int busiest_first(const void *left, const void *right)
{
	return compare(((const struct thread *)right)->total.cpu_ns,
		       ((const struct thread *)left)->total.cpu_ns);
}

struct thread_list query_threads(struct query *query)
{
	if (query->threads.items)
		return query->threads;

	g_autoptr(GArray) found = find_spans(query);
	const struct found_span *items = (struct found_span *)found->data;
	struct thread_span *spans = arena_new(&query->arena, struct thread_span, found->len);
	GArray *threads = array_of(struct thread);

	for (guint first = 0, end = 0; first < found->len; first = end) {
		struct span_record total = { .start_ns = UINT64_MAX };

		for (; end < found->len && items[end].thread == items[first].thread &&
		       items[end].part == items[first].part;
		     end++) {
			spans[end] = unpack(query, &items[end].span);
			span_add(&total, &items[end].span);
			total.actor = items[end].span.actor;
		}

		struct thread thread = { lexicon_host(query->lexicon, items[first].part),
					 unpack(query, &total),
					 { spans + first, end - first } };

		if (!items[first].thread)
			thread.total.actor.comm = OTHER;
		g_array_append_val(threads, thread);
	}
	g_array_sort(threads, busiest_first);
	keep_list(query, query->threads, threads);
	return query->threads;
}
