/* SPDX-License-Identifier: GPL-2.0-only */
/* Drawing. All text reaches the terminal through here, escaped. */
#pragma once

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "base/text.h"

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_HEADING,
	STYLE_BAR,    /* the title bar, the current tab and the selected row */
	STYLE_MARKED, /* the selected row, when the keys go elsewhere */
	STYLE_FAST,
	STYLE_GOOD,
	STYLE_SLOW,
	STYLE_COUNT,
};

/* Some whole lines of the screen. */
struct area {
	int top, height;
};

/* Styles use no colour under NO_COLOR. */
void canvas_start_colours(void);

/* Writes raw bytes at the cursor, cut at the right edge. */
void canvas_write(enum style style, const char *raw);
/* Fills the rest of the cursor's line. */
void canvas_fill(enum style style, const char *character);

/* Raw bytes, escaped and then cut or padded to @width columns. Allocated. */
char *canvas_cell(const char *raw, int width, enum cut cut, bool to_right);
