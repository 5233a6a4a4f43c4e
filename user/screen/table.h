/* SPDX-License-Identifier: GPL-2.0-only */
/* Rows of any type, in columns that can be sorted, searched and fitted to the screen. */
#pragma once

#include <stdint.h>

#include "screen/canvas.h"

enum look : uint8_t {
	LOOK_NAME,
	LOOK_PATH,	/* cut at its start */
	LOOK_BASE_NAME, /* a path, of which only the end shows */
	LOOK_NUMBER,
	LOOK_COUNT,
	LOOK_DURATION,
	LOOK_INSTANT,
	LOOK_SIZE,
	LOOK_HUNDREDTHS,
	LOOK_SHARE, /* of the table's whole */
};

struct table_column {
	const char *title;
	enum look look;
	uint8_t luxury;	 /* in a narrow terminal the highest goes first; zero always stays */
	size_t argument; /* for either function; with neither, the offset of a uint64_t in the row
			  */
	uint64_t (*figure)(const void *row, size_t argument);
	/* Raw bytes or null. The text may be built in @scratch, which starts empty. */
	const char *(*name)(const void *row, size_t argument, GString *scratch);
	bool remark; /* a name that changes as the row grows, and that a search skips */
};

constexpr size_t MOST_COLUMNS = 40;

struct table {
	/* Set by the owner before table_arrange(). */
	struct table_column columns[MOST_COLUMNS];
	size_t column_count;
	GPtrArray *rows;
	uint64_t whole;
	bool (*is_idle)(const void *row); /* such rows come last; may be null */
	const char *sort_title;
	bool reversed;
	GString *search;

	/* The rows that match the search. table_row() puts them in order. */
	GArray *shown;
	bool sorted_by_name;
	GStringChunk *built_names;
	GString *all_names; /* a string for each row, side by side so that a search is quick */
	size_t selected, first;

	int wanted[MOST_COLUMNS], widths[MOST_COLUMNS]; /* a hidden column has no width */
	GString *scratch;
};

void table_init(struct table *table);
void table_clear(struct table *table);

/* Forgets the columns and rows, but not the order, the search or the place. */
void table_empty(struct table *table);
void table_add_columns(struct table *table, const struct table_column *columns, size_t count);

/* Does now the slow part of the first search. */
void table_prepare_search(struct table *table);
/* Searches and sorts. */
void table_arrange(struct table *table);
/* Sorts by the column so many to the right of the present one, among those that show. */
void table_step_sort(struct table *table, int step);
void table_move(struct table *table, int64_t lines);

/* Null past the end. */
const void *table_row(struct table *table, size_t position);
/* What a row's names add up to, which tells it among the rows of a later query. */
uint64_t table_identity(struct table *table, const void *row);

/* Only straight after table_arrange(). If no row has @identity, the place stays. */
void table_select(struct table *table, uint64_t identity);

uint64_t column_figure(const struct table_column *column, const void *row);
/* Never null. It lasts until the next call. */
const char *column_name(struct table *table, const struct table_column *column, const void *row);

static inline bool column_is_name(const struct table_column *column)
{
	return column->look <= LOOK_BASE_NAME;
}

/* In table_draw.c. The area's first line takes the titles. */
void table_draw(struct table *table, struct area area, bool focused);
