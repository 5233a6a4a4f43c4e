// SPDX-License-Identifier: GPL-2.0-only
/* The table of calls, and what is set apart from it. */
#include "query/source.h"
#include "query/verdict.h"
#include "render/text_sections.h"

constexpr size_t USUAL_ROWS = 10;
constexpr size_t FEWEST_ROWS = 5;

/* The request shares the call's column, and a stack is too long for any. */
static bool has_column(const struct view *view, enum dimension dimension)
{
	return dimension == DIMENSION_REQUEST ? !view_groups_by(view, DIMENSION_SYSCALL) :
	       dimension == DIMENSION_STACK   ? !view_groups_by(view, DIMENSION_FUNCTION) :
						true;
}

/* As the view lists them, but "fsync by commit" reads better than "commit fsync". */
static size_t column_order(const struct view *view, enum dimension *order)
{
	size_t count = 0;

	for (size_t i = 0; i < view->by_count; i++) {
		if (has_column(view, view->by[i]))
			order[count++] = view->by[i];
		if (count > 1 && order[count - 1] == DIMENSION_SYSCALL &&
		    order[count - 2] == DIMENSION_FUNCTION) {
			order[count - 2] = DIMENSION_SYSCALL;
			order[count - 1] = DIMENSION_FUNCTION;
		}
	}
	return count;
}

void text_key_columns(struct text_table *table, const struct query *query)
{
	enum dimension order[DIMENSION_COUNT];
	size_t count = column_order(query_view(query), order);

	for (size_t i = 0; i < count; i++) {
		g_autofree char *title = g_ascii_strup(dimension_names[order[i]], -1);

		switch (order[i]) {
		case DIMENSION_SYSCALL:
			text_column(table, "CALL", TEXT_NAME);
			break;
		case DIMENSION_FUNCTION:
		case DIMENSION_STACK:
			text_column(table, "CALLER", TEXT_NAME);
			break;
		case DIMENSION_CGROUP:
		case DIMENSION_SOURCE:
		case DIMENSION_MODULE:
		case DIMENSION_FILE:
			text_column(table, title, TEXT_PATH);
			break;
		default:
			text_column(table, title, TEXT_NAME);
		}
	}
}

void text_key_cells(struct text_table *table, const struct query *query, const struct group *group)
{
	const struct view *view = query_view(query);
	enum dimension order[DIMENSION_COUNT];
	size_t count = column_order(view, order);

	for (size_t i = 0; i < count; i++) {
		const struct value *value = group_value(query, group, order[i]);
		bool task = order[i] == DIMENSION_PID || order[i] == DIMENSION_TID;

		if (value->stack)
			text_cell(table, value->stack->caller->function);
		else if (order[i] == DIMENSION_SYSCALL && group->request && value->text)
			text_cellf(table, "%s %s", value->text, group->request);
		else if (task && value->number && !view_groups_by(view, DIMENSION_COMM))
			text_cellf(table, "%s %s", value->text, group->top_comm);
		else
			text_cell(table, value->text ? value->text : "-");
	}
}

void text_key_note(struct text_table *table, const struct query *query, const struct group *group)
{
	const struct value *value = group_value(query, group, DIMENSION_STACK);
	const struct stack *stack = group->top_stack;
	g_autofree char *note = nullptr;

	if (value && value->stack)
		note = stack_text(value->stack);
	else if (stack && stack->named_ancestor && group_value(query, group, DIMENSION_FUNCTION))
		note = g_strdup_printf("%s under %s", stack->caller->function,
				       stack->named_ancestor->function);
	if (note)
		text_note(table, note);
}

/* The columns that are always there, and the one that the view sorts by if it is not among them. */
static size_t figure_columns(const struct view *view, enum column *columns)
{
	static const enum column usual[] = { COLUMN_CALLS, COLUMN_ERRORS, COLUMN_AVERAGE,
					     COLUMN_MIN,   COLUMN_P50,	  COLUMN_P99,
					     COLUMN_MAX };

	memcpy(columns, usual, sizeof(usual));
	columns[G_N_ELEMENTS(usual)] = view->sort;
	return G_N_ELEMENTS(usual) + (view->sort && !memchr(usual, view->sort, sizeof(usual)));
}

struct figure text_figure(enum column column, uint64_t value)
{
	if (g_str_has_suffix(column_names[column], "_ns"))
		return format_duration(value);
	return column == COLUMN_BYTES ? format_size(value) : format_count(value);
}

/* Unless the user has asked for more, trifles give way to what follows the table. */
static size_t rows_worth_showing(const struct text_page *page, struct group_list rows)
{
	const struct view *view = query_view(page->query);
	uint64_t trifle_ns = query_totals(page->query)->busy.latencies.total_ns / 100;

	if (view->top || view->sort || view->sort_by_name || view->where_count)
		return rows.count;
	while (rows.count > FEWEST_ROWS &&
	       rows.items[rows.count - 1].latencies.total_ns < trifle_ns)
		rows.count--;
	return rows.count;
}

static void print_table(struct text_page *page, struct query *query, uint64_t whole_ns,
			GHashTable *unnamed)
{
	static const char *const titles[COLUMN_COUNT] = {
		"TOTAL", "CALLS", "ERR",  "BYTES", "AVG",  "MIN",    "MAX",   "P50",
		"P90",	 "P99",	  "P999", "CPU",   "RUNQ", "IOWAIT", "SLEEP", "SLOW",
	};
	g_autoptr(TextTable) table = text_table_new();
	struct group_list rows = query_rows(query);
	enum column columns[COLUMN_COUNT];
	size_t count = figure_columns(query_view(query), columns);

	rows.count = rows_worth_showing(page, rows);
	text_figure_columns(table, "TOTAL %");
	for (size_t i = 0; i < count; i++)
		text_column(table, titles[columns[i]], TEXT_FIGURE);
	text_key_columns(table, query);
	text_column(table, "MOSTLY", TEXT_WORD);
	for_each_item(group, rows) {
		struct cause cause = cause_of(group->latencies.total_ns, group->wait_ns);

		text_duration_cell(table, group->latencies.total_ns);
		text_share_cell(table, group->latencies.total_ns, whole_ns);
		for (size_t i = 0; i < count; i++)
			text_cell(table,
				  text_figure(columns[i], group_figure(group, columns[i])).text);
		text_key_cells(table, query, group);
		text_cellf(table, "%s %.0f%%", cause.words,
			   percent(cause.ns, group->latencies.total_ns));
		text_key_note(table, query, group);
		if (group->top_stack)
			note_unnamed(unnamed, group->top_stack->caller);
	}
	text_table_print(table, page);
	if (query_row_count(query) > rows.count && !query_view(page->query)->top)
		say(page, "      and %s more; --top N shows them",
		    format_count(query_row_count(query) - rows.count).text);
}

static struct query *ranked_rows(struct text_page *page, bool idle)
{
	struct view view = *query_view(page->query);

	if (view_groups_by(&view, DIMENSION_SYSCALL) && !view_groups_by(&view, DIMENSION_REQUEST))
		view.by[view.by_count++] = DIMENSION_REQUEST;

	struct query *rows = query_apart(page->query, idle, text_limit(page, USUAL_ROWS), view.by,
					 view.by_count);

	if (view.by_default && view.top != SIZE_MAX)
		query_pool_files(rows);
	return rows;
}

static bool only_idle_calls(struct query *query)
{
	return !query_totals(query)->busy.latencies.count;
}

void text_rows(struct text_page *page, GHashTable *unnamed)
{
	bool idle = only_idle_calls(page->query);
	g_autoptr(Query) rows = ranked_rows(page, idle);

	print_table(page, rows,
		    idle ? query_totals(page->query)->idle.latencies.total_ns :
			   query_busy_ns(page->query),
		    unnamed);
}

void text_idle(struct text_page *page)
{
	static const enum dimension call[] = { DIMENSION_SYSCALL }, thread[] = { DIMENSION_TID };

	if (only_idle_calls(page->query) || !query_totals(page->query)->idle.latencies.count)
		return;

	g_autoptr(Query) calls = query_apart(page->query, true, 3, call, 1);
	g_autoptr(GString) line = g_string_new(nullptr);
	struct group_list rows = query_rows(calls);

	for_each_item(group, rows) {
		g_autoptr(Query) threads = query_within(calls, group, thread, 1);
		size_t count = query_row_count(threads);

		g_string_append_printf(line, "%s%s %s", line->len ? ", " : "",
				       group->key[0]->text ?: OTHER,
				       format_duration_spaced(group->latencies.total_ns).text);
		if (count > 1)
			g_string_append_printf(line, " in %s threads", format_count(count).text);
		else if (group->top_stack)
			g_string_append_printf(line, " from %s",
					       group->top_stack->caller->function);
	}
	say(page, "Idle, not ranked: %s", line->str);
}

void text_sources(struct text_page *page)
{
	g_autoptr(Query) query = ranked_rows(page, only_idle_calls(page->query));
	g_autoptr(GHashTable) shown = g_hash_table_new(nullptr, nullptr);
	struct group_list rows = query_rows(query);
	bool any = false;

	for_each_item(group, rows) {
		const struct frame *frame = group->top_stack ? group->top_stack->caller : nullptr;

		if (!frame || !g_hash_table_add(shown, (void *)frame))
			continue;

		struct source_lines source = query_source(query, frame, 2);

		page->gap_due = true;
		any |= source.count > 0;
		if (source.count)
			say(page, "%s:%u in %s", frame->source_file, frame->source_line,
			    frame->function);
		for (uint32_t i = 0; i < source.count; i++) {
			g_autoptr(GString) line = g_string_new(nullptr);

			g_string_printf(line, "%c%6u  %s",
					source.first + i == frame->source_line ? '>' : ' ',
					source.first + i, source.lines[i]);
			g_string_replace(line, "\t", "    ", 0);
			say_briefly(page, line->str);
		}
	}
	if (!any)
		say(page, "No caller's source could be read under %s, which is never done as root.",
		    query_view(query)->source_dir);
}
