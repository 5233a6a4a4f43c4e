// SPDX-License-Identifier: GPL-2.0-only
#include "base/error.h"
#include "query/scan.h"

constexpr uint64_t DEFAULT_SLOW_NS = 10 * NS_PER_MS;

static void set_grouping(struct view *view, const enum dimension *by, size_t by_count)
{
	view->by_count = by_count ? by_count : G_N_ELEMENTS(usual_grouping);
	view->by_default = !by_count;
	memmove(view->by, by_count ? by : usual_grouping, view->by_count * sizeof(*by));
}

static void adopt_view(struct query *query, const struct view *given)
{
	const struct part *first = query->contents->parts->pdata[0];
	struct view *view = &query->view;

	*view = *given;
	set_grouping(view, given->by, given->by_count);
	view->where =
		arena_copy(&query->arena, given->where, given->where_count * sizeof(*view->where));
	for (size_t i = 0; i < view->where_count; i++) {
		view->where[i].glob = arena_string(&query->arena, view->where[i].glob);
		query->filtered |= 1U << view->where[i].dimension;
	}
	if (view->source_dir)
		view->source_dir = arena_string(&query->arena, view->source_dir);
	if (!view->slow_ns) {
		view->slow_ns = first->watch.slow_ns ?: DEFAULT_SLOW_NS;
		view->fast_ns = view->slow_ns / 10;
	}
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct seen_slice *)a)->slice->interval.start_ns,
		       ((const struct seen_slice *)b)->slice->interval.start_ns);
}

/* Going by the middle, two ranges that meet never both take an interval. */
static bool mark_range(struct query *query, bool by_middle)
{
	uint64_t from = query->view.from_ns, to = query->view.to_ns ?: UINT64_MAX;
	bool any = false;

	for_each_record(struct seen_slice, seen, query->slices) {
		uint64_t start = seen->slice->interval.start_ns, end = seen->slice->interval.end_ns;
		uint64_t middle = start + (end - start) / 2;

		seen->in_range =
			by_middle ? middle >= from && middle < to : end > from && start < to;
		any |= seen->in_range;
	}
	return any;
}

/* The slices are held, so that a roll-up in a live store does not take them away. */
static void choose_slices(struct query *query)
{
	GArray *intervals = array_of(struct interval);
	uint64_t end_ns = 0;

	query->slices = array_of(struct seen_slice);
	for (guint index = 0; index < query->contents->parts->len; index++) {
		const struct part *part = query->contents->parts->pdata[index];

		for (guint i = 0; i < part->slices->len; i++) {
			struct seen_slice seen = { g_rc_box_acquire(part->slices->pdata[i]),
						   index };

			g_array_append_val(query->slices, seen);
		}
		end_ns = MAX(end_ns, part->watch.duration_ns);
		query->bands_moved |= part->watch.slow_ns != query->view.slow_ns;
	}
	g_array_sort(query->slices, by_start);
	if (!mark_range(query, true))
		mark_range(query, false);
	query->duration_ns = end_ns;
	query->view.to_ns = query->view.to_ns ?: end_ns;
	query->range.start_ns = query->range.end_ns = MIN(query->view.from_ns, end_ns);
	for_each_record(struct seen_slice, seen, query->slices) {
		struct interval interval = { seen->slice->interval.start_ns,
					     seen->slice->interval.end_ns,
					     lexicon_host(query->lexicon, seen->part) };

		if (!seen->in_range)
			continue;
		if (!intervals->len && query->view.from_ns)
			query->range.start_ns = query->range.end_ns = interval.start_ns;
		query->range.end_ns = MAX(query->range.end_ns, interval.end_ns);
		g_array_append_val(intervals, interval);
	}
	keep_list(query, query->intervals, intervals);
}

struct query *query_new(struct store *store, const struct view *view)
{
	struct query *query = g_new0(struct query, 1);

	query->root = query;
	query->contents = store->contents;
	query->live = store->live;
	query->lexicon = lexicon_new(store->contents);
	adopt_view(query, view);
	choose_slices(query);
	return query;
}

struct query *query_regroup(struct query *query, const enum dimension *by, size_t by_count)
{
	struct query *child = g_new(struct query, 1);

	*child = (struct query){
		.root = query->root,
		.lexicon = query->lexicon,
		.contents = query->contents,
		.view = query->view,
		.slices = query->slices,
		.intervals = query->intervals,
		.range = query->range,
		.filtered = query->filtered,
		.without_idle = query->without_idle,
		.only_idle = query->only_idle,
	};
	memcpy(child->required, query->required, sizeof(query->required));
	child->view.top = 0;
	set_grouping(&child->view, by, by_count);
	return child;
}

struct query *query_within(struct query *query, const struct group *group, const enum dimension *by,
			   size_t by_count)
{
	struct query *child = query_regroup(query, by, by_count);

	for (size_t i = 0; group->key && i < query->view.by_count; i++) {
		child->required[query->view.by[i]] = group->key[i];
		child->filtered |= 1U << query->view.by[i];
	}
	return child;
}

struct query *query_apart(struct query *query, bool idle, size_t top, const enum dimension *by,
			  size_t by_count)
{
	struct query *child = query_regroup(query, by, by_count);

	child->view.top = top;
	child->only_idle |= idle;
	child->without_idle |= !idle;
	return child;
}

void query_free(struct query *query)
{
	if (query == query->root) {
		for_each_record(struct seen_slice, seen, query->slices)
			slice_unref(seen->slice);
		g_array_unref(query->slices);
		g_clear_pointer(&query->digest, slice_unref);
		for (int i = 0; i < DIMENSION_COUNT; i++)
			g_clear_pointer(&query->filter_results[i], g_array_unref);
		g_clear_pointer(&query->sources, dictionary_free);
		lexicon_free(query->lexicon);
	}
	arena_clear(&query->arena);
	g_free(query);
}

const struct view *query_view(const struct query *query)
{
	return &query->view;
}

uint64_t query_duration(const struct query *query)
{
	return query->root->duration_ns;
}

struct interval_list query_intervals(struct query *query)
{
	return query->intervals;
}

struct interval query_range(struct query *query)
{
	return query->range;
}

bool query_check_range(const struct query *query, GError **error)
{
	return query->live || query->view.from_ns <= query->duration_ns ||
	       fail(error, "--from is after the end of the recording; give a time under %s",
		    format_duration(query->duration_ns).text);
}

struct recording_list query_recordings(struct query *query)
{
	const struct contents *contents = query->contents;
	struct recording *all = arena_new(&query->arena, struct recording, contents->parts->len);

	for (guint i = 0; i < contents->parts->len; i++) {
		const struct watch_record *watch =
			&((struct part *)contents->parts->pdata[i])->watch;

		all[i] = (struct recording){
			.watch = { contents_name(contents, watch->target), watch->started_unix_ns,
				   watch->slow_ns, watch->interval_ns, watch->stacks, watch->files,
				   watch->cpu, watch->faults, watch->devices },
			.host = contents_name(contents, watch->host),
			.kernel = contents_name(contents, watch->kernel),
			.machine = contents_name(contents, watch->machine),
			.system = contents_name(contents, watch->system),
			.cpus = watch->cpus,
			.memory_bytes = watch->memory_bytes,
			.duration_ns = watch->duration_ns,
			.cut_short = !watch->finished && !query->root->live,
		};
	}
	return (struct recording_list){ all, contents->parts->len };
}

struct loss_list query_lost(struct query *query)
{
	g_autoptr(Dictionary) kinds = dictionary_new(0);
	GArray *losses = array_of(struct loss);
	struct loss_list list;

	for (guint i = 0; i < query->contents->parts->len; i++) {
		const struct part *part = query->contents->parts->pdata[i];

		for_each_record(struct lost_record, lost, part->lost) {
			struct loss *loss = item_at(
				losses, dictionary_add(kinds, &lost->kind, sizeof(lost->kind)) - 1);

			loss->kind = contents_name(query->contents, lost->kind);
			loss->count += lost->count;
		}
	}
	keep_list(query, list, losses);
	return list;
}

char *frame_source(const struct frame *frame)
{
	return frame->source_file ?
		       g_strdup_printf("%s:%u", frame->source_file, frame->source_line) :
		       nullptr;
}

char *stack_text(const struct stack *stack)
{
	GString *text = g_string_new(nullptr);

	for (size_t i = 0; i < stack->count; i++)
		if (text->len || stack->frames[i] == stack->caller)
			g_string_append_printf(text, "%s%s", text->len ? " < " : "",
					       stack->frames[i]->function);
	return g_string_free(text, false);
}
