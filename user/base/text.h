/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes any bytes safe to show. Every function here that returns a char * allocates it. */
#pragma once

#include <glib.h>

/* Valid UTF-8: each stray byte becomes \xNN, so that different names stay different. */
char *text_utf8(const char *raw);

/* As text_utf8(), with control and direction-changing characters escaped too: \n, \x1b, \u202e. */
char *text_for_terminal(const char *raw);

/* The columns that valid UTF-8 takes on a terminal. */
size_t text_width(const char *safe);

enum cut {
	CUT_END,
	CUT_START
};

/* Cuts valid UTF-8 down to @width columns, with an ellipsis where it was cut. */
char *text_fit(const char *safe, size_t width, enum cut cut);

/* Splits at commas and white space, in lower case, with no empty item. */
char **text_split_names(const char *list);

/* The "s" of a plural. */
static inline const char *plural(guint64 count)
{
	return count == 1 ? "" : "s";
}
