// SPDX-License-Identifier: GPL-2.0-only
#include "query/gathering.h"
#include "query/sum.h"

struct grouping {
	struct query *query;
	struct dictionary *keys;
	struct sum sum;
	GArray *stack_times; /* by stack, and all zero between groups */
};

static size_t fill_key(struct query *query, const struct subject *subject, const void **key)
{
	for (size_t i = 0; i < query->view.by_count; i++)
		key[i] = lexicon_value(query->lexicon, query->view.by[i], subject);
	return query->view.by_count;
}

static void gather(const void *record, const struct subject *subject, void *data)
{
	struct grouping *grouping = data;
	const void *key[DIMENSION_COUNT];
	struct gathering *gathering = dictionary_at(
		grouping->keys, key, fill_key(grouping->query, subject, key) * sizeof(*key));
	struct member *member = arena_new(&grouping->keys->arena, struct member, 1);

	member->record = record;
	gathering_add(gathering, member);
}

static const struct stack *costliest_stack(struct grouping *grouping,
					   const struct gathering *gathering)
{
	uint64_t most = 0;
	ref best = 0;

	for (auto member = gathering->members; member; member = member->next) {
		const struct call_record *record = member->record;
		uint64_t *ns = item_at(grouping->stack_times, record->key.stack);

		if (gathering->busy && record->key.class == CLASS_WAIT)
			continue;
		*ns += record->latencies.total_ns;
		if (*ns >= most) {
			most = *ns;
			best = record->key.stack;
		}
	}
	for (auto member = gathering->members; member; member = member->next)
		g_array_index(grouping->stack_times, uint64_t, member->record->key.stack) = 0;
	return lexicon_stack(grouping->query->lexicon, best);
}

static struct group build_group(struct grouping *grouping, uint32_t id)
{
	const struct gathering *gathering = dictionary_payload(grouping->keys, id);
	struct query *query = grouping->query;

	for (auto member = gathering->members; member; member = member->next)
		sum_add(&grouping->sum, member->record);

	struct group group = sum_take(&grouping->sum, query);

	group.key = arena_copy(&query->arena, dictionary_key(grouping->keys, id),
			       grouping->keys->entries[id].size);
	if (group.latencies.count > 1)
		group.top_stack = costliest_stack(grouping, gathering);
	return group;
}

struct rank {
	uint64_t figure, total_ns;
	const struct value *name; /* when sorting by name */
	uint32_t id;
	bool idle;
};

static int compare_names(const struct value *a, const struct value *b)
{
	if (a->stack && b->stack)
		return strcmp(a->stack->caller->function, b->stack->caller->function);
	return a->number != b->number ? compare((uint64_t)a->number, (uint64_t)b->number) :
					g_strcmp0(a->text, b->text);
}

static int by_rank(const void *left, const void *right, void *view)
{
	const struct rank *a = left, *b = right;
	int order = a->name ? compare_names(a->name, b->name) : compare(b->figure, a->figure);

	if (a->idle != b->idle)
		return a->idle - b->idle;
	if (order)
		return ((const struct view *)view)->reversed ? -order : order;
	return compare(b->total_ns, a->total_ns) ?: compare(a->id, b->id);
}

/* Ranks are kept in order and cut to the top as they come, so a short list needs no long sort. */
static void add_rank(GArray *ranks, const struct rank *rank, const struct view *view)
{
	constexpr size_t short_list = 100;
	guint at = ranks->len;

	if (!view->top || view->top > short_list) {
		g_array_append_vals(ranks, rank, 1);
		return;
	}
	while (at && by_rank(rank, &g_array_index(ranks, struct rank, at - 1), (void *)view) < 0)
		at--;
	if (at < view->top)
		g_array_insert_vals(ranks, at, rank, 1);
	if (ranks->len > view->top)
		g_array_set_size(ranks, (guint)view->top);
}

struct group_list query_rows(struct query *query)
{
	if (query->rows.items)
		return query->rows;

	const struct view *view = &query->view;
	g_autoptr(Dictionary) keys = dictionary_new(sizeof(struct gathering));
	g_autoptr(GArray) stack_times = array_of(uint64_t);
	g_autoptr(GArray) ranks = array_of(struct rank);
	g_autofree struct grouping *grouping = g_new(struct grouping, 1);
	bool in_detail =
		view_groups_by(view, DIMENSION_FILE) || view_groups_by(view, DIMENSION_INTERVAL);

	*grouping = (struct grouping){ query, keys, .stack_times = stack_times };
	query_scan(query, TABLE_CALLS, ON_EVERYTHING | (in_detail ? IN_DETAIL : 0), gather,
		   grouping);

	if (query->pool_files)
		pool_files(query, keys);

	/* Any order but the usual one needs every group's figures first. */
	bool by_total = view->sort == COLUMN_TOTAL && !view->sort_by_name;
	g_autofree struct group *built = by_total ? nullptr : g_new(struct group, keys->count);

	for (uint32_t id = 1; id <= keys->count; id++) {
		const struct gathering *gathering = dictionary_payload(keys, id);
		struct rank rank = { gathering->total_ns, gathering->total_ns, .id = id,
				     .idle = !gathering->busy };

		if (!gathering->members)
			continue;
		query->row_count++;
		if (built) {
			built[id - 1] = build_group(grouping, id);
			rank.figure = group_figure(&built[id - 1], view->sort);
			if (view->sort_by_name)
				rank.name =
					group_value(query, &built[id - 1], view->sort_dimension);
		}
		add_rank(ranks, &rank, view);
	}
	g_array_sort_with_data(ranks, by_rank, (void *)view);

	size_t count = MIN(ranks->len, view->top ?: SIZE_MAX);
	struct group *groups = arena_new(&query->arena, struct group, count);

	for (size_t i = 0; i < count; i++) {
		uint32_t id = g_array_index(ranks, struct rank, i).id;

		groups[i] = built ? built[id - 1] : build_group(grouping, id);
	}

	query->rows = (struct group_list){ groups, count };
	return query->rows;
}

size_t query_row_count(struct query *query)
{
	query_rows(query);
	return query->row_count;
}

struct sampling {
	struct query *query;
	struct dictionary *keys;
	GArray *groups;
};

static void add_sample(const void *record, const struct subject *subject, void *data)
{
	const struct sample_record *sample = record;
	struct sampling *sampling = data;
	struct query *query = sampling->query;
	const void *key[DIMENSION_COUNT + 3];
	size_t length = fill_key(query, subject, key);

	key[length] = lexicon_stack(query->lexicon, sample->key.user_stack);
	key[length + 1] = lexicon_stack(query->lexicon, sample->key.kernel_stack);
	key[length + 2] = contents_name(query->contents, sample->key.syscall);

	uint32_t id = dictionary_add(sampling->keys, key, (length + 3) * sizeof(*key));
	struct sample_group *group = item_at(sampling->groups, id - 1);

	if (!group->key)
		*group = (struct sample_group){ arena_copy(&query->arena, key,
							   length * sizeof(*key)),
						key[length], key[length + 1], key[length + 2] };
	group->cpu_ns += sample->cpu_ns;
}

struct sample_list query_samples(struct query *query)
{
	if (query->samples.items)
		return query->samples;

	g_autoptr(Dictionary) keys = dictionary_new(0);
	struct sampling sampling = { query, keys, array_of(struct sample_group) };

	query_scan(query, TABLE_SAMPLES, ON_EVERYTHING, add_sample, &sampling);
	keep_list(query, query->samples, sampling.groups);
	return query->samples;
}
