// SPDX-License-Identifier: GPL-2.0-only
#include "screen/browser.h"

#include <wctype.h>

#include "query/verdict.h"

static constexpr int ESCAPE = 0x1b;
static constexpr int DELETE = 0x7f;
static constexpr int CONTROL_L = 0x0c;
static constexpr int CONTROL_U = 0x15;
static constexpr int FAR = INT_MAX / 2;

static const struct tab_operations *const tab_kinds[KINDS] = {
	&calls_tab, &hot_tab, &slow_tab, &threads_tab, &devices_tab,
};

/* A selection on the first row stays there, to follow whatever is worst. */
static void unload(struct tab *tab, bool hold_first_row)
{
	const void *row = table_row(&tab->table, tab->table.selected);

	if (!tab->query)
		return;
	tab->identity = row && (tab->table.selected || hold_first_row) ?
				table_identity(&tab->table, row) :
				0;
	table_empty(&tab->table);
	g_clear_pointer(&tab->regrouped, query_free);
	tab->query = nullptr;
}

static void load(struct browser *browser, struct tab *tab)
{
	if (tab->query)
		return;
	tab->query = browser->query;
	tab->operations->load(tab);
	table_arrange(&tab->table);
	if (tab->identity)
		table_select(&tab->table, tab->identity);
}

bool browser_prepare(struct browser *browser)
{
	for (struct tab *tab = browser->tabs; tab < browser->tabs + TABS; tab++) {
		if (!tab->query) {
			load(browser, tab);
			return true;
		}
		table_prepare_search(&tab->table);
	}
	query_hints(browser->query);
	return false;
}

void browser_reload(struct browser *browser)
{
	for (struct tab *tab = browser->tabs; tab < browser->tabs + TABS; tab++)
		unload(tab, tab == browser->tab &&
				    (browser->mode == MODE_DETAILS || browser->pane_focused));
	passage_clear(&browser->page);
	g_clear_pointer(&browser->query, query_free);
	browser->query = query_new(browser->store, &browser->view);
	load(browser, browser->tab);
}

void browser_init(struct browser *browser, struct store *store, const struct view *view, bool live)
{
	*browser = (struct browser){
		.store = store, .view = *view, .live = live, .tab = browser->tabs
	};
	browser->view.top = 0;
	calls_tab_default_grouping(&browser->view);
	for (size_t i = 0; i < TABS; i++) {
		struct tab *tab = &browser->tabs[i];

		tab->operations = tab_kinds[i < KINDS ? i : 0];
		tab->grouping = i < KINDS ? 0 : i - KINDS + 1;
		table_init(&tab->table);
		if (i < KINDS)
			browser->numbered[i] = tab;
	}
	browser_reload(browser);
}

void browser_clear(struct browser *browser)
{
	for (struct tab *tab = browser->tabs; tab < browser->tabs + TABS; tab++) {
		unload(tab, false);
		table_clear(&tab->table);
	}
	passage_clear(&browser->page);
	query_free(browser->query);
}

static void set_mode(struct browser *browser, enum mode mode)
{
	browser->mode = mode;
	browser->page_scroll = 0;
	passage_clear(&browser->page);
}

static void rearrange(struct browser *browser)
{
	browser->tab->table.selected = browser->pane_scroll = 0;
	table_arrange(&browser->tab->table);
}

static int lines_for_key(const struct browser *browser, int key)
{
	switch (key) {
	case SPECIAL(KEY_DOWN):
	case 'j':
		return 1;
	case SPECIAL(KEY_UP):
	case 'k':
		return -1;
	case SPECIAL(KEY_NPAGE):
	case ' ':
		return browser->page_step;
	case SPECIAL(KEY_PPAGE):
		return -browser->page_step;
	case SPECIAL(KEY_END):
		return FAR;
	case SPECIAL(KEY_HOME):
		return -FAR;
	default:
		return 0;
	}
}

static void move_by(struct browser *browser, int lines)
{
	if (browser->mode >= MODE_DETAILS) {
		browser->page_scroll = CLAMP(browser->page_scroll + lines, 0, FAR);
	} else if (browser->pane_focused) {
		browser->pane_scroll = CLAMP(browser->pane_scroll + lines, 0, FAR);
	} else {
		table_move(&browser->tab->table, lines);
		browser->pane_scroll = 0;
	}
}

static void edit_search(struct browser *browser, int key)
{
	GString *search = browser->tab->table.search;

	if (key == '\n' || key == ESCAPE || (key == DELETE && !search->len))
		browser->mode = MODE_TABLE;
	if (key == ESCAPE || key == CONTROL_U) {
		g_string_truncate(search, 0);
	} else if (key == DELETE && search->len) {
		g_string_truncate(search,
				  g_utf8_prev_char(search->str + search->len) - search->str);
	} else if (key > 0 && iswprint(key)) {
		g_string_append_unichar(search, key);
	} else {
		move_by(browser, lines_for_key(browser, key));
		return;
	}
	rearrange(browser);
}

/* False if there is nowhere to go back to. */
static bool go_back(struct browser *browser)
{
	GString *search = browser->tab->table.search;

	if (browser->mode != MODE_TABLE) {
		set_mode(browser,
			 browser->mode == MODE_HELP ? browser->mode_under_help : MODE_TABLE);
	} else if (browser->pane_focused) {
		browser->pane_focused = false;
	} else if (search->len) {
		g_string_truncate(search, 0);
		rearrange(browser);
	} else {
		return false;
	}
	return true;
}

/* The order and the search go along. */
static void regroup(struct browser *browser)
{
	struct tab *from = browser->tab;

	if (from->operations != &calls_tab)
		return;

	size_t grouping = (from->grouping + 1) % GROUPINGS;
	struct tab *to = &browser->tabs[grouping ? KINDS + grouping - 1 : 0];

	to->table.sort_title = from->table.sort_title;
	to->table.reversed = from->table.reversed;
	g_string_assign(to->table.search, from->table.search->str);
	browser->tab = browser->numbered[0] = to;
	load(browser, to);
	rearrange(browser);
}

static void press_on_table(struct browser *browser, int key)
{
	struct table *table = &browser->tab->table;

	switch (key) {
	case '\n':
		if (table_row(table, table->selected))
			set_mode(browser, MODE_DETAILS);
		break;
	case '\t':
	case SPECIAL(KEY_BTAB):
		browser->pane_focused = !browser->pane_focused;
		break;
	case '/':
		browser->mode = MODE_SEARCH;
		browser->pane_focused = false;
		break;
	case 'e':
		browser->folded = !browser->folded;
		break;
	case 'g':
		regroup(browser);
		break;
	case SPECIAL(KEY_LEFT):
	case '<':
		table_step_sort(table, -1);
		rearrange(browser);
		break;
	case SPECIAL(KEY_RIGHT):
	case '>':
		table_step_sort(table, 1);
		rearrange(browser);
		break;
	case 'r':
		table->reversed = !table->reversed;
		rearrange(browser);
		break;
	}
}

/* Terminals disagree on what these keys send. */
static int usual_key(int key)
{
	if (key == '\r' || key == SPECIAL(KEY_ENTER))
		return '\n';
	return key == '\b' || key == SPECIAL(KEY_BACKSPACE) ? DELETE : key;
}

bool browser_press(struct browser *browser, int key)
{
	key = usual_key(key);
	if (key == CONTROL_L) {
		clearok(stdscr, true);
		return true;
	}
	if (browser->mode == MODE_SEARCH) {
		edit_search(browser, key);
		return true;
	}
	key = key > 0 ? (int)towlower(key) : key;
	if (key == 'q' || key == ESCAPE)
		return go_back(browser);

	if (lines_for_key(browser, key)) {
		move_by(browser, lines_for_key(browser, key));
	} else if (key >= '1' && key < '1' + (int)KINDS) {
		browser->tab = browser->numbered[key - '1'];
		browser->pane_focused = false;
		browser->pane_scroll = 0;
		set_mode(browser, MODE_TABLE);
		load(browser, browser->tab);
	} else if (key == 'h' || key == '?' || key == SPECIAL(KEY_F(1))) {
		bool open = browser->mode == MODE_HELP;

		if (!open)
			browser->mode_under_help = browser->mode;
		set_mode(browser, open ? browser->mode_under_help : MODE_HELP);
	} else if (browser->mode == MODE_TABLE) {
		press_on_table(browser, key);
	}
	return true;
}
