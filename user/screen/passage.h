/* SPDX-License-Identifier: GPL-2.0-only */
/* Styled lines of text that scroll: a pane, a row's details or the help. */
#pragma once

#include <stdint.h>

#include "screen/canvas.h"

struct passage {
	GArray *pieces;
	int width, lines;
	int column; /* of the line being built */
};

void passage_init(struct passage *passage, int width);
void passage_clear(struct passage *passage);

/* Starts a line. */
void passage_line(struct passage *passage);
/* Adds raw bytes to the line, and wraps them under where they began. */
[[gnu::format(printf, 3, 4)]] void passage_add(struct passage *passage, enum style style,
					       const char *format, ...);
/* Adds raw bytes, cut or padded to @width. A negative one sets them to the right. */
void passage_cell(struct passage *passage, enum style style, int width, enum cut cut,
		  const char *raw);
/* Adds a bar that is @part of @whole of @width long, and never nothing for something. */
void passage_bar(struct passage *passage, enum style style, int width, uint64_t part,
		 uint64_t whole);

void passage_heading(struct passage *passage, const char *title);
/* A line with a name and a value, unless the value is null. */
void passage_fact(struct passage *passage, const char *name, const char *raw);

/* Brings @scroll, the first line shown, within bounds. */
void passage_draw(const struct passage *passage, struct area area, int *scroll);
