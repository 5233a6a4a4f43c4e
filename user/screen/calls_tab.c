// SPDX-License-Identifier: GPL-2.0-only
/* Groups of calls. */
#include "base/units.h"
#include "query/verdict.h"
#include "screen/parts.h"
#include "screen/tab.h"

static const struct grouping {
	size_t count;
	enum dimension by[4];
} groupings[GROUPINGS] = {
	{ 4, { DIMENSION_FUNCTION, DIMENSION_SYSCALL, DIMENSION_SOURCE, DIMENSION_MODULE } },
	{ 3, { DIMENSION_FUNCTION, DIMENSION_SYSCALL, DIMENSION_FILE } },
	{ 1, { DIMENSION_FILE } },
	{ 3, { DIMENSION_SYSCALL, DIMENSION_REQUEST, DIMENSION_ERROR } },
	{ 2, { DIMENSION_DEVICE, DIMENSION_CLASS } },
	{ 2, { DIMENSION_PID, DIMENSION_COMM } },
	{ 2, { DIMENSION_TID, DIMENSION_COMM } },
};

static const char *const titles[DIMENSION_COUNT] = {
	[DIMENSION_HOST] = "HOST",     [DIMENSION_PID] = "PID",
	[DIMENSION_TID] = "TID",       [DIMENSION_COMM] = "COMMAND",
	[DIMENSION_CGROUP] = "CGROUP", [DIMENSION_SYSCALL] = "CALL",
	[DIMENSION_CLASS] = "CLASS",   [DIMENSION_REQUEST] = "REQUEST",
	[DIMENSION_ERROR] = "ERROR",   [DIMENSION_FUNCTION] = "FUNCTION",
	[DIMENSION_SOURCE] = "SOURCE", [DIMENSION_MODULE] = "MODULE",
	[DIMENSION_STACK] = "STACK",   [DIMENSION_FILE] = "FILE",
	[DIMENSION_DEVICE] = "DEVICE", [DIMENSION_INTERVAL] = "INTERVAL",
};

void calls_tab_default_grouping(struct view *view)
{
	if (view->by_count)
		return;
	view->by_count = groupings[0].count;
	memcpy(view->by, groupings[0].by, sizeof(groupings[0].by));
}

static uint64_t figure_of(const void *row, size_t column)
{
	return group_figure(row, column);
}

static const char *value_name(const void *row, size_t index, GString *scratch)
{
	const struct value *value = ((const struct group *)row)->key[index];

	if (!value->stack)
		return value->text;

	g_autofree char *text = stack_text(value->stack);

	return g_string_assign(scratch, text)->str;
}

static const char *function_name(const void *row, size_t index, GString *scratch)
{
	const struct group *group = row;

	if (group->top_stack && group->top_stack->named_ancestor)
		return caller_name(group->top_stack, scratch);
	return group->key[index]->text;
}

static uint64_t value_number(const void *row, size_t index)
{
	return ((const struct group *)row)->key[index]->number;
}

static const char *mostly(const void *row, size_t unused, GString *scratch)
{
	const struct group *group = row;
	struct cause cause = cause_of(group->latencies.total_ns, group->wait_ns);

	g_string_printf(scratch, "%s %.0f%%", cause_words(cause),
			percent(cause.ns, group->latencies.total_ns));
	return scratch->str;
}

static const struct table_column figures[] = {
	{ "%", LOOK_SHARE, 0, COLUMN_TOTAL, figure_of },
	{ "TOTAL", LOOK_DURATION, 2, COLUMN_TOTAL, figure_of },
	{ "CALLS", LOOK_COUNT, 1, COLUMN_CALLS, figure_of },
	{ "AVG", LOOK_DURATION, 0, COLUMN_AVERAGE, figure_of },
	{ "MIN", LOOK_DURATION, 0, COLUMN_MIN, figure_of },
	{ "MAX", LOOK_DURATION, 0, COLUMN_MAX, figure_of },
	{ "P50", LOOK_DURATION, 6, COLUMN_P50, figure_of },
	{ "P90", LOOK_DURATION, 8, COLUMN_P90, figure_of },
	{ "P99", LOOK_DURATION, 0, COLUMN_P99, figure_of },
	{ "P99.9", LOOK_DURATION, 8, COLUMN_P999, figure_of },
	{ "SLOW", LOOK_COUNT, 4, COLUMN_SLOW, figure_of },
	{ "ERRORS", LOOK_COUNT, 5, COLUMN_ERRORS, figure_of },
	{ "BYTES", LOOK_SIZE, 7, COLUMN_BYTES, figure_of },
	{ "CPU", LOOK_DURATION, 9, COLUMN_CPU, figure_of },
	{ "RUNQ", LOOK_DURATION, 9, COLUMN_RUNQUEUE, figure_of },
	{ "IOWAIT", LOOK_DURATION, 9, COLUMN_IO_WAIT, figure_of },
	{ "SLEEP", LOOK_DURATION, 9, COLUMN_SLEEP, figure_of },
	{ "MOSTLY", LOOK_NAME, 3, .name = mostly, .remark = true },
};

static struct table_column dimension_column(enum dimension dimension, size_t index)
{
	struct table_column column = { titles[dimension], LOOK_NAME, 0, index, .name = value_name };

	if (dimension == DIMENSION_PID || dimension == DIMENSION_TID ||
	    dimension == DIMENSION_INTERVAL)
		return (struct table_column){ titles[dimension], LOOK_NUMBER, 0, index,
					      value_number };
	if (dimension == DIMENSION_FUNCTION)
		column.name = function_name;
	if (dimension == DIMENSION_FILE || dimension == DIMENSION_CGROUP)
		column.look = LOOK_PATH;
	if (dimension == DIMENSION_SOURCE || dimension == DIMENSION_MODULE)
		column.look = LOOK_BASE_NAME;
	return column;
}

static void sort_as_asked(struct table *table, const struct view *view)
{
	table->reversed = view->reversed;
	if (view->sort_by_name)
		table->sort_title = titles[view->sort_dimension];
	for (size_t i = 0; !table->sort_title && i < G_N_ELEMENTS(figures); i++) {
		if (figures[i].argument == view->sort)
			table->sort_title = figures[i].title;
	}
}

static bool is_idle(const void *row)
{
	return ((const struct group *)row)->idle;
}

static struct query *rows_query(const struct tab *tab)
{
	return tab->regrouped ?: tab->query;
}

/* The view's own grouping takes the place of the first. */
static void load(struct tab *tab)
{
	const struct grouping *grouping = &groupings[tab->grouping];
	struct table *table = &tab->table;

	if (tab->grouping)
		tab->regrouped = query_regroup(tab->query, grouping->by, grouping->count);

	const struct view *view = query_view(rows_query(tab));

	for (size_t i = 0; i < view->by_count; i++) {
		struct table_column column = dimension_column(view->by[i], i);

		table_add_columns(table, &column, 1);
	}
	table_add_columns(table, figures, G_N_ELEMENTS(figures));
	if (!table->sort_title)
		sort_as_asked(table, view);
	table->whole = query_busy_ns(tab->query);
	table->is_idle = is_idle;
	tab_add_rows(tab, query_rows(rows_query(tab)));
}

static const struct stack *stack(struct tab *tab, const void *row)
{
	return ((const struct group *)row)->top_stack;
}

static char *hint(struct tab *tab, const void *row)
{
	return group_advice(rows_query(tab), row);
}

static void add_breakdown(struct passage *out, struct query *query, const struct group *group,
			  const char *title, enum dimension dimension)
{
	if (!view_groups_by(query_view(query), dimension))
		part_breakdown(out, title, query, group, dimension);
}

static void details(struct tab *tab, const void *row, struct passage *out)
{
	const struct group *group = row;
	const struct latencies *latencies = &group->latencies;
	struct query *query = rows_query(tab);
	const struct view *view = query_view(query);
	g_autoptr(Query) within =
		query_within(query, group, &(enum dimension){ DIMENSION_CLASS }, 1);
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autofree char *advice = hint(tab, row);

	for (size_t i = 0; i < view->by_count; i++)
		passage_fact(out, dimension_names[view->by[i]], value_name(row, i, text));
	g_string_printf(text, "%s call%s, %s failed, %s", format_count(latencies->count).text,
			plural(latencies->count), format_count(group->errors).text,
			format_duration_spaced(latencies->total_ns).text);
	if (latencies->bytes)
		g_string_append_printf(text, ", %s", format_size(latencies->bytes).text);
	passage_fact(out, "in all", text->str);
	passage_fact(out, "hint", advice);

	part_latencies(out, query, latencies, &group->slow_count);
	part_causes(out, latencies->total_ns, group->wait_ns);
	add_breakdown(out, query, group, "Files", DIMENSION_FILE);
	add_breakdown(out, query, group, "Callers", DIMENSION_FUNCTION);
	add_breakdown(out, query, group, "Calls", DIMENSION_SYSCALL);
	if (group->errors)
		add_breakdown(out, query, group, "Errors", DIMENSION_ERROR);
	part_slowest(out, within);
	part_source(out, query, group->top_stack ? group->top_stack->caller : nullptr);
	part_titled_stack(out, "Costliest stack", group->top_stack);
}

const struct tab_operations calls_tab = {
	.name = "Calls",
	.empty = "No call was counted.",
	.pane_title = "Costliest stack",
	.load = load,
	.stack = stack,
	.hint = hint,
	.details = details,
};
