/* SPDX-License-Identifier: GPL-2.0-only */
/* What the screen shows, and what keys do to it. */
#pragma once

#include "screen/tab.h"

/* A key is a character, or this of one of ncurses' KEY_ codes. */
#define SPECIAL(code) (-(int)(code))

constexpr size_t KINDS = 5;
constexpr size_t TABS = KINDS + GROUPINGS - 1;

enum mode : uint8_t {
	MODE_TABLE,
	MODE_SEARCH,
	MODE_DETAILS,
	MODE_HELP
};

struct browser {
	struct store *store;
	struct view view; /* a shallow copy */
	struct query *query;
	bool live;

	struct tab tabs[TABS], *tab;
	struct tab *numbered[KINDS]; /* what the number keys lead to */
	enum mode mode, mode_under_help;
	bool pane_focused, folded;

	struct passage page; /* the details or the help, kept while it scrolls */
	int page_scroll, pane_scroll;
	int page_step; /* the lines that a page key moves */
};

void browser_init(struct browser *browser, struct store *store, const struct view *view, bool live);
void browser_clear(struct browser *browser);

/* Takes in what the store has gained, and keeps the selection. */
void browser_reload(struct browser *browser);
/* Works out one more answer that a key may ask for. False once there is none left. */
bool browser_prepare(struct browser *browser);
/* False if the key leaves the screen. */
bool browser_press(struct browser *browser, int key);

/* In browser_draw.c. */
void browser_draw(struct browser *browser);
