/* SPDX-License-Identifier: GPL-2.0-only */
/* Lines and tables for a terminal. All text that goes through here is escaped. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "base/units.h"
#include "query/rows.h"

struct text_page {
	FILE *out;
	struct query *query;
	size_t width;
	bool gap_due; /* a blank line goes before whatever is written next */
};

/* As wide as the terminal, or 100 columns if @out is none. */
struct text_page text_page_begin(FILE *out, struct query *query);

/* Wraps at spaces, and indents what follows. */
[[gnu::format(printf, 2, 3)]] void say(struct text_page *page, const char *format, ...);
/* Cuts the line's end off if it is too long. */
void say_briefly(struct text_page *page, const char *raw);
/* For text that is escaped already. */
void put_line(struct text_page *page, const char *safe);

/* How many entries a list shows: the view's top, or else @usual. */
size_t text_limit(const struct text_page *page, size_t usual);
/* "inner (file.c:12) < … < main", in at most @width columns if that can be done. Allocated. */
char *text_stack(const struct stack *stack, size_t width);

enum text_column_kind : uint8_t {
	TEXT_FIGURE, /* to the right */
	TEXT_WORD,   /* to the left, and never cut */
	TEXT_NAME,   /* cut at its end, and then given whole under the row */
	TEXT_PATH,   /* cut at its start, and given whole under the row if its last part is cut */
	TEXT_FILLER, /* cut at its end */
};

typedef struct text_table TextTable;

struct text_table *text_table_new(void);
void text_table_free(struct text_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextTable, text_table_free)

void text_column(struct text_table *table, const char *title, enum text_column_kind kind);
/* Adds a column of figures for each word. */
void text_figure_columns(struct text_table *table, const char *titles);

/* Cells fill the table row by row. Null is an empty one. */
void text_cell(struct text_table *table, const char *raw);
[[gnu::format(printf, 2, 3)]] void text_cellf(struct text_table *table, const char *format, ...);
void text_duration_cell(struct text_table *table, uint64_t ns);
void text_count_cell(struct text_table *table, uint64_t count);
void text_share_cell(struct text_table *table, uint64_t part, uint64_t whole);
/* A line under the row that was last finished, unless an earlier row has the same. */
void text_note(struct text_table *table, const char *raw);

/* An empty table prints nothing. */
void text_table_print(struct text_table *table, struct text_page *page);

/* A column, and a cell, for each of the dimensions that @query groups by. */
void text_key_columns(struct text_table *table, const struct query *query);
void text_key_cells(struct text_table *table, const struct query *query, const struct group *group);
/* The stack, or an unnamed caller's ancestor, under a finished row. */
void text_key_note(struct text_table *table, const struct query *query, const struct group *group);
/* In the column's unit. */
struct figure text_figure(enum column column, uint64_t value);
