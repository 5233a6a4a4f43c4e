// SPDX-License-Identifier: GPL-2.0-only
/* The screen's layout: two bars, and between them a table and a pane, or a page. */
#include "base/units.h"
#include "query/verdict.h"
#include "screen/browser.h"
#include "screen/parts.h"

static constexpr int TOP_LINES = 3;
static constexpr int HINT_LINES = 2;
static constexpr int LEAST_COLUMNS = 40;
static constexpr int LEAST_LINES = 12;

static const char *const help[][2] = {
	{ "1 to 5", "Show calls, hot functions, slow calls, threads or devices" },
	{ "↑ ↓ j k", "Move by a line" },
	{ "PgUp PgDn", "Move by a page; Home and End go all the way" },
	{ "← → < >", "Sort by the column to the left or right" },
	{ "r", "Reverse the order" },
	{ "g", "Regroup calls: by caller, file, call, device, process or thread" },
	{ "/", "Keep the rows with a name that holds some text" },
	{ "Enter", "Open the row's details" },
	{ "Tab", "Move between the table and the pane under it" },
	{ "e", "Fold the stack into a line, or unfold it" },
	{ "h", "Show or hide this help" },
	{ "q Esc", "Go back; from the table, leave" },
	{ "Ctrl+C", "Leave" },
};

/* Sets @safe at the right of line @y, and leaves the cursor at its left. */
static void write_at_right(int y, enum style style, const char *safe)
{
	int x = COLS - 1 - (int)text_width(safe);

	if (x > getcurx(stdscr)) {
		move(y, x);
		canvas_write(style, safe);
	}
}

static void draw_title(struct browser *browser)
{
	struct recording_list recordings = query_recordings(browser->query);
	struct loss_list losses = query_lost(browser->query);
	struct interval range = query_range(browser->query);
	const struct verdict *verdict = query_verdict(browser->query);
	uint64_t calls = query_totals(browser->query)->all.latencies.count, lost = 0;

	for_each_item(loss, losses)
		lost += loss->count;

	g_autofree char *figures =
		g_strdup_printf("  %s%s  %s call%s  %s%s ", browser->live ? "live  " : "",
				format_duration_spaced(range.end_ns - range.start_ns).text,
				format_count(calls).text, plural(calls),
				browser->view.where_count ? "filtered  " : "",
				lost ? "some detail lost" : "nothing lost");
	g_autofree char *title =
		recordings.count == 1 ?
			g_strconcat(" ", recordings.items[0].watch.target, nullptr) :
			g_strdup_printf(" %zu recordings", recordings.count);
	g_autofree char *cell = canvas_cell(title, COLS - 1 - strlen(figures), CUT_END, false);

	move(0, 0);
	canvas_write(STYLE_BAR, cell);
	canvas_write(STYLE_BAR, figures);
	move(1, 0);
	if (range.end_ns == range.start_ns) {
		canvas_write(STYLE_FAINT, browser->live ? "Waiting for the first interval" : "");
		return;
	}
	canvas_write(STYLE_STRONG, verdict_titles[verdict->kind]);
	canvas_write(STYLE_PLAIN, ": ");

	g_autofree char *shares = g_strdup(verdict->figures);

	/* The smallest shares come last, and go first. */
	while ((int)strlen(shares) >= COLS - getcurx(stdscr) && strchr(shares, ','))
		*strrchr(shares, ',') = '\0';
	canvas_write(STYLE_PLAIN, shares);
}

static void draw_tabs(struct browser *browser)
{
	move(2, 0);
	for (size_t i = 0; i < KINDS; i++) {
		const struct tab *tab = browser->numbered[i];
		g_autofree char *label = g_strdup_printf(" %zu %s ", i + 1, tab->operations->name);

		canvas_write(tab == browser->tab ? STYLE_BAR : STYLE_PLAIN, label);
	}
}

static void draw_position(int y, size_t at, size_t count)
{
	g_autofree char *text =
		g_strdup_printf(" %s/%s ", format_count(at).text, format_count(count).text);

	write_at_right(y, STYLE_FAINT, text);
}

static void draw_hint(struct tab *tab, const void *row, struct area area)
{
	[[gnu::cleanup(passage_clear)]] struct passage hint;
	g_autofree char *text = tab->operations->hint(tab, row);

	passage_init(&hint, COLS - 1);
	passage_line(&hint);
	passage_add(&hint, STYLE_GOOD, "%s", text);
	passage_draw(&hint, area, &(int){ 0 });
}

static void draw_pane(struct browser *browser, const void *row, struct area area)
{
	[[gnu::cleanup(passage_clear)]] struct passage pane;
	struct tab *tab = browser->tab;

	passage_init(&pane, COLS - 1);
	if (!tab->operations->stack)
		tab->operations->picture(tab, row, &pane);
	else if (browser->folded)
		part_folded_stack(&pane, tab->operations->stack(tab, row));
	else
		part_stack(&pane, tab->operations->stack(tab, row));
	passage_draw(&pane, (struct area){ area.top + 1, area.height - 1 }, &browser->pane_scroll);

	g_autofree char *title = g_strdup_printf(" %s ", tab->operations->pane_title);

	move(area.top, 0);
	canvas_fill(STYLE_FAINT, "─");
	move(area.top, 2);
	canvas_write(browser->pane_focused ? STYLE_BAR : STYLE_HEADING, title);
	if (pane.lines >= area.height)
		draw_position(area.top, browser->pane_scroll + area.height - 1, pane.lines);
}

static void draw_table(struct browser *browser, struct area area)
{
	struct tab *tab = browser->tab;
	struct table *table = &tab->table;
	const void *row = table_row(table, table->selected);
	int pane_height = browser->folded && tab->operations->stack ? 3 : area.height * 2 / 5;
	int table_height = area.height - pane_height - HINT_LINES;

	browser->page_step = MAX(1, (browser->pane_focused ? pane_height : table_height) - 1);
	draw_position(TOP_LINES - 1, table->selected + (row != nullptr), table->shown->len);
	table_draw(table, (struct area){ area.top, table_height }, !browser->pane_focused);
	if (!row) {
		move(area.top + 2, 2);
		canvas_write(STYLE_PLAIN, table->rows->len ? "No row matches the search." :
							     tab->operations->empty);
		return;
	}
	draw_pane(browser, row, (struct area){ area.top + table_height, pane_height });
	draw_hint(tab, row, (struct area){ area.top + area.height - HINT_LINES, HINT_LINES });
}

static void write_help(struct browser *browser, struct passage *page)
{
	struct hint_list hints = query_hints(browser->query);
	struct loss_list losses = query_lost(browser->query);

	passage_heading(page, "Keys");
	for (size_t i = 0; i < G_N_ELEMENTS(help); i++)
		passage_fact(page, help[i][0], help[i][1]);
	passage_heading(page, "This run");
	passage_fact(page, "Verdict", query_verdict(browser->query)->figures);
	for_each_item(hint, hints)
		passage_fact(page, "Hint", hint->text);
	for_each_item(loss, losses) {
		g_autofree char *text =
			g_strdup_printf("%s: %s", loss->kind, format_count(loss->count).text);

		passage_fact(page, "Lost", loss->count ? text : nullptr);
	}
}

static void draw_page(struct browser *browser, struct area area)
{
	struct passage *page = &browser->page;
	struct tab *tab = browser->tab;
	const void *row = table_row(&tab->table, tab->table.selected);

	if (!page->pieces || page->width != COLS - 1) {
		passage_clear(page);
		passage_init(page, COLS - 1);
		if (browser->mode == MODE_HELP)
			write_help(browser, page);
		else if (row)
			tab->operations->details(tab, row, page);
	}
	browser->page_step = area.height - 1;
	passage_draw(page, area, &browser->page_scroll);
	move(TOP_LINES - 1, 0);
	if (page->lines > area.height)
		draw_position(TOP_LINES - 1, browser->page_scroll + area.height, page->lines);
}

static void write_key(const char *key, const char *action)
{
	g_autofree char *text = g_strdup_printf(" %s  ", action);

	canvas_write(STYLE_HEADING, key);
	canvas_write(STYLE_PLAIN, text);
}

static void draw_keys(struct browser *browser)
{
	const struct tab_operations *operations = browser->tab->operations;
	const GString *search = browser->tab->table.search;

	move(LINES - 1, 0);
	if (browser->mode >= MODE_DETAILS) {
		write_key("↑↓ PgUp PgDn", "scroll");
		write_key("q", "back");
		write_key("Ctrl+C", "leave");
	} else if (browser->mode == MODE_SEARCH || search->len) {
		g_autofree char *text = g_strconcat(
			"/", search->str, browser->mode == MODE_SEARCH ? "▏  " : "  ", nullptr);

		canvas_write(STYLE_STRONG, text);
		write_key("Enter", browser->mode == MODE_SEARCH ? "keep" : "details");
		write_key("Esc", "show all");
	} else {
		write_key("Enter", "details");
		write_key("Tab", "pane");
		write_key("/", "search");
		write_key("←→", "sort");
		if (operations == &calls_tab)
			write_key("g", "group");
		if (operations->stack)
			write_key("e", "fold");
		write_key("h", "help");
		canvas_write(STYLE_HEADING, "q");
		canvas_write(STYLE_PLAIN, browser->pane_focused ? " back" :
					  browser->live		? " stop" :
								  " quit");
	}
}

void browser_draw(struct browser *browser)
{
	struct area middle = { TOP_LINES, LINES - TOP_LINES - 1 };

	erase();
	if (COLS < LEAST_COLUMNS || LINES < LEAST_LINES) {
		canvas_write(STYLE_PLAIN, "Too small; q leaves");
		return;
	}
	draw_title(browser);
	draw_tabs(browser);
	if (browser->mode >= MODE_DETAILS)
		draw_page(browser, middle);
	else
		draw_table(browser, middle);
	draw_keys(browser);
}
