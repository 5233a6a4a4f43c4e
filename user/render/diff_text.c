// SPDX-License-Identifier: GPL-2.0-only
#include "query/verdict.h"
#include "render/diff.h"
#include "render/text_page.h"

constexpr size_t USUAL_ROWS = 12;

static void print_side(struct text_page *page, const char *title, struct query *query)
{
	const struct verdict *verdict = query_verdict(query);
	struct interval range = query_range(query);
	g_autofree char *line =
		g_strdup_printf("%-7s %s   %s calls   %s", title,
				format_duration_spaced(range.end_ns - range.start_ns).text,
				format_count(query_totals(query)->all.latencies.count).text,
				query_recordings(query).items->watch.target);

	say_briefly(page, line);
	say(page, "        %s: %s", verdict_titles[verdict->kind], verdict->figures);
}

static void add_difference(struct text_table *table, enum column column, uint64_t before,
			   uint64_t after)
{
	text_cellf(table, "%s%s",
		   after > before ? "+" :
		   after < before ? "-" :
				    "",
		   text_figure(column, less(after, before) + less(before, after)).text);
	text_cell(table, before ? text_figure(column, before).text : "-");
	text_cell(table, after ? text_figure(column, after).text : "-");
}

static uint64_t figure_of(const struct group *group, enum column column)
{
	return group ? group_figure(group, column) : 0;
}

static void add_ratio(struct text_table *table, const struct change *change, enum column column)
{
	double growth =
		percent(figure_of(change->after, column), figure_of(change->before, column)) - 100;

	if (!change->before || !change->after)
		text_cell(table, column != COLUMN_CALLS ? "" : change->after ? "new" : "gone");
	else if (growth >= 900)
		text_cellf(table, "%.0fx", growth / 100 + 1);
	else
		text_cellf(table, growth > -0.5 && growth < 0.5 ? "=" : "%+.0f%%", growth);
}

/* The file that accounts for most of a caller's change, or else how many there are. */
static void add_file(struct text_table *table, struct query *before, struct query *after,
		     const struct change *change)
{
	static const enum dimension file[] = { DIMENSION_FILE };
	g_autoptr(Query) old_files =
		change->before ? query_within(before, change->before, file, 1) : nullptr;
	g_autoptr(Query) new_files =
		change->after ? query_within(after, change->after, file, 1) : nullptr;
	struct change_list files = query_changes(old_files, new_files);

	if (files.count == 1 || files.items->size >= change->size / 2)
		text_cell(table, change_row(files.items)->key[0]->text ?: "-");
	else
		text_cellf(table, "%s files",
			   format_count(query_row_count(new_files ?: old_files)).text);
}

static void print_rows(struct text_page *page, struct query *before, struct query *after,
		       size_t top, bool with_file)
{
	static const enum column ratios[] = { COLUMN_CALLS, COLUMN_AVERAGE, COLUMN_P99 };
	struct change_list changes = query_changes(before, after);
	enum column column = query_view(after)->sort;
	g_autoptr(TextTable) table = text_table_new();
	size_t changed = 0;

	text_figure_columns(table, "CHANGE BEFORE AFTER CALLS AVG P99");
	text_key_columns(table, after);
	if (with_file)
		text_column(table, "FILE", TEXT_PATH);
	for_each_item(change, changes) {
		/* Idle rows come last, and show only where there are no others. */
		if (!change->size || change_row(change)->idle != change_row(changes.items)->idle ||
		    changed++ >= top)
			continue;
		add_difference(table, column, figure_of(change->before, column),
			       figure_of(change->after, column));
		for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
			add_ratio(table, change, ratios[i]);
		text_key_cells(table, after, change_row(change));
		if (with_file)
			add_file(table, before, after, change);
		text_key_note(table, after, change_row(change));
	}
	text_table_print(table, page);
	if (changed > top)
		say(page, "      and %s more; --top N shows them",
		    format_count(changed - top).text);
	if (!changed)
		say(page, "No row changed.");
}

static void print_hot_functions(struct text_page *page, struct query *before, struct query *after,
				size_t top)
{
	struct hot_change_list changes = query_hot_changes(before, after);
	g_autoptr(TextTable) table = text_table_new();

	text_figure_columns(table, "CHANGE BEFORE AFTER");
	text_column(table, "HOT FUNCTION", TEXT_NAME);
	text_column(table, "MODULE", TEXT_PATH);
	for_each_item(change, changes) {
		if (!top-- || change->before_ns == change->after_ns)
			break;
		add_difference(table, COLUMN_CPU, change->before_ns, change->after_ns);
		text_cell(table, change->function);
		text_cell(table, change->module);
	}
	text_table_print(table, page);
}

void render_diff_text(FILE *out, struct query *before, struct query *after, size_t top)
{
	static const enum dimension caller[] = { DIMENSION_FUNCTION, DIMENSION_SYSCALL };
	struct text_page page = text_page_begin(out, after);

	print_side(&page, "Before:", before);
	print_side(&page, "After:", after);
	page.gap_due = true;
	if (query_view(after)->by_default) {
		/* Files come and go between runs, and would scatter a caller's change. */
		g_autoptr(Query) old_callers = query_regroup(before, caller, G_N_ELEMENTS(caller));
		g_autoptr(Query) new_callers = query_regroup(after, caller, G_N_ELEMENTS(caller));

		print_rows(&page, old_callers, new_callers, top ?: USUAL_ROWS, true);
	} else {
		print_rows(&page, before, after, top ?: USUAL_ROWS, false);
	}
	page.gap_due = true;
	print_hot_functions(&page, before, after, top ?: 5);
}
