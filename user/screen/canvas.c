// SPDX-License-Identifier: GPL-2.0-only
#include "screen/canvas.h"

static const struct {
	attr_t attributes;
	short colour; /* black: the terminal's own */
} looks[STYLE_COUNT] = {
	[STYLE_FAINT] = { A_DIM },
	[STYLE_STRONG] = { A_BOLD },
	[STYLE_HEADING] = { A_BOLD, COLOR_CYAN },
	[STYLE_BAR] = { A_REVERSE, COLOR_CYAN },
	[STYLE_MARKED] = { A_BOLD | A_UNDERLINE },
	[STYLE_FAST] = { A_NORMAL, COLOR_GREEN },
	[STYLE_GOOD] = { A_NORMAL, COLOR_YELLOW },
	[STYLE_SLOW] = { A_BOLD, COLOR_RED },
};

static bool coloured;

void canvas_start_colours(void)
{
	const char *no_colour = g_getenv("NO_COLOR");

	coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (short colour = COLOR_RED; coloured && colour <= COLOR_WHITE; colour++)
		init_pair(colour, colour, -1);
}

/* The last column stays empty: writing there would move the cursor to the next line. */
static int room(void)
{
	return COLS - 1 - getcurx(stdscr);
}

void canvas_write(enum style style, const char *raw)
{
	if (room() <= 0)
		return;

	g_autofree char *safe = text_for_terminal(raw);
	g_autofree char *fitted = text_fit(safe, room(), CUT_END);

	attr_set(looks[style].attributes, coloured ? looks[style].colour : 0, nullptr);
	/* One character at a time, since the C library may give it another width than GLib does. */
	for (const char *at = fitted; *at && room() > 0; at = g_utf8_next_char(at))
		addnstr(at, g_utf8_next_char(at) - at);
}

void canvas_fill(enum style style, const char *character)
{
	for (int left = room(); left > 0; left--)
		canvas_write(style, character);
}

char *canvas_cell(const char *raw, int width, enum cut cut, bool to_right)
{
	g_autofree char *safe = text_for_terminal(raw ? raw : "");
	g_autofree char *fitted = text_fit(safe, MAX(width, 1), cut);
	int gap = MAX(0, width - (int)text_width(fitted));

	return g_strdup_printf("%*s%s%*s", to_right ? gap : 0, "", fitted, to_right ? 0 : gap, "");
}
