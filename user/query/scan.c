// SPDX-License-Identifier: GPL-2.0-only
#include "query/scan.h"

#include <fnmatch.h>

/* A name such as pipe:[7] is no glob of itself, so plain equality counts too. */
static bool glob_matches(const char *glob, const char *text, int flags)
{
	return g_str_equal(glob, text) || !fnmatch(glob, text, flags);
}

/* A glob with no slash may match just the last part of a path. */
static bool path_matches(const char *glob, const char *path)
{
	const char *slash = strrchr(path, '/');

	return glob_matches(glob, path, 0) ||
	       (slash && !strchr(glob, '/') && glob_matches(glob, slash + 1, 0));
}

static bool filter_matches(const struct filter *filter, const struct value *value)
{
	const char *glob = filter->glob, *text = value->text;

	for (size_t i = 0; value->stack && i < value->stack->count; i++)
		if (glob_matches(glob, value->stack->frames[i]->function, 0))
			return true;
	if (!text)
		return !value->stack && !*glob;
	switch (filter->dimension) {
	case DIMENSION_HOST:
	case DIMENSION_SYSCALL ... DIMENSION_ERROR:
		return glob_matches(glob, text, FNM_CASEFOLD);
	case DIMENSION_SOURCE: {
		const char *colon = strrchr(text, ':');
		g_autofree char *file =
			g_strndup(text, colon ? (size_t)(colon - text) : strlen(text));

		return path_matches(glob, text) || path_matches(glob, file);
	}
	case DIMENSION_FILE:
	case DIMENSION_MODULE:
		return path_matches(glob, text);
	case DIMENSION_DEVICE:
		return glob_matches(glob + (g_str_has_prefix(glob, "/dev/") ? strlen("/dev/") : 0),
				    text, 0);
	default:
		return glob_matches(glob, text, 0);
	}
}

bool filters_allow(const struct view *view, enum dimension dimension, const struct value *value)
{
	bool wanted = false, any_wish = false;

	for (size_t i = 0; i < view->where_count; i++) {
		const struct filter *filter = &view->where[i];

		if (filter->dimension != dimension)
			continue;
		if (filter->negated && filter_matches(filter, value))
			return false;
		any_wish |= !filter->negated;
		wanted |= !filter->negated && filter_matches(filter, value);
	}
	return wanted || !any_wish;
}

static bool value_passes(struct query *query, enum dimension dimension, const struct value *value)
{
	GArray **results = &query->root->filter_results[dimension];

	if (query->required[dimension])
		return value == query->required[dimension];
	if (!*results)
		*results = array_of(uint8_t);

	uint8_t *result = item_at(*results, value->id);

	if (!*result)
		*result = 1 + filters_allow(&query->view, dimension, value);
	return *result == 2;
}

bool query_allows(struct query *query, unsigned int dimensions, const struct subject *subject)
{
	if (dimensions & 1U << DIMENSION_CLASS &&
	    (subject->key.class == CLASS_WAIT ? query->without_idle : query->only_idle))
		return false;
	for (unsigned int left = dimensions & query->filtered; left; left &= left - 1) {
		enum dimension dimension = (enum dimension)__builtin_ctz(left);

		if (!value_passes(query, dimension,
				  lexicon_value(query->lexicon, dimension, subject)))
			return false;
	}
	return true;
}

static void scan_slice(struct query *query, const GArray *records, enum table_id table,
		       unsigned int dimensions, struct subject subject, record_visitor *visit,
		       void *data)
{
	for (guint i = 0; i < records->len; i++) {
		const void *record = records->data + i * tables[table].record_size;
		const struct sample_key *sample = record;

		if (table == TABLE_CALLS)
			subject.key = *(const struct call_key *)record;
		else
			subject.key = (struct call_key){ .actor = sample->actor,
							 .stack = sample->user_stack,
							 .syscall = sample->syscall,
							 .class = CLASS_COUNT };
		if (query_allows(query, dimensions, &subject))
			visit(record, &subject, data);
	}
}

static const GArray *digested_calls(struct query *root)
{
	if (!root->digest) {
		g_autoptr(GPtrArray) slices = g_ptr_array_new();

		for_each_record(struct seen_slice, seen, root->slices)
			if (seen->in_range)
				g_ptr_array_add(slices, seen->slice);
		root->digest = slice_digest((struct slice **)slices->pdata, slices->len);
	}
	return root->digest->records[TABLE_CALLS];
}

void query_scan(struct query *query, enum table_id table, unsigned int dimensions,
		record_visitor *visit, void *data)
{
	constexpr unsigned int detail = 1U << DIMENSION_FILE | 1U << DIMENSION_INTERVAL;
	struct subject subject = {};

	if (table == TABLE_CALLS && !(dimensions & IN_DETAIL) &&
	    !(dimensions & query->filtered & detail)) {
		scan_slice(query, digested_calls(query->root), table, dimensions, subject, visit,
			   data);
		return;
	}
	if (query->filtered & 1U << DIMENSION_INTERVAL ||
	    view_groups_by(&query->view, DIMENSION_INTERVAL))
		lexicon_set_intervals(query->lexicon, query->intervals);
	for_each_record(struct seen_slice, seen, query->slices) {
		if (!seen->in_range)
			continue;
		subject.interval++;
		scan_slice(query, seen->slice->records[table], table, dimensions, subject, visit,
			   data);
	}
}

bool query_overlaps(const struct query *query, uint64_t start_ns, uint64_t duration_ns)
{
	const struct value *interval = query->required[DIMENSION_INTERVAL];
	struct interval range = { query->view.from_ns, query->view.to_ns };

	if (interval)
		range = query->intervals.items[interval->number];
	return (start_ns < range.end_ns || range.end_ns >= query->root->duration_ns) &&
	       start_ns + duration_ns >= range.start_ns;
}

const void *query_keep(struct query *query, GArray *array, size_t *count)
{
	*count = array->len;
	return arena_adopt(&query->arena, g_array_free(array, false) ?: g_malloc(1));
}
