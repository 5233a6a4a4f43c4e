/* SPDX-License-Identifier: GPL-2.0-only */
/* A tab is a table of one kind of row. Each kind is a file that defines its operations. */
#pragma once

#include "query/rows.h"
#include "screen/passage.h"
#include "screen/table.h"

/* The calls have a tab for each way to group them, of which one shows at a time. */
constexpr size_t GROUPINGS = 7;

struct tab {
	const struct tab_operations *operations;
	struct table table;
	struct query *query;	 /* the browser's, or null while the table is not loaded */
	struct query *regrouped; /* its own, freed with the rows */
	size_t grouping;
	uint64_t identity; /* of the selected row while the table is not loaded, or zero */
};

struct tab_operations {
	const char *name;
	const char *empty; /* what to say when there is no row */
	const char *pane_title;

	/* Fills the empty table with columns and rows. */
	void (*load)(struct tab *tab);

	/* The pane under the table shows the row's stack, or for rows that have none, a picture. */
	const struct stack *(*stack)(struct tab *tab, const void *row);
	void (*picture)(struct tab *tab, const void *row, struct passage *out);

	/* What the row means and what to try, in raw bytes. Allocated. */
	char *(*hint)(struct tab *tab, const void *row);
	void (*details)(struct tab *tab, const void *row, struct passage *out);
};

extern const struct tab_operations calls_tab, hot_tab, slow_tab, threads_tab, devices_tab;

/* Gives a view that names no dimensions those that the screen starts with. */
void calls_tab_default_grouping(struct view *view);

/* Adds each item of a query's list to a tab's table. */
#define tab_add_rows(tab, list)                                                       \
	do {                                                                          \
		auto rows_ = (list);                                                  \
		for (size_t i_ = 0; i_ < rows_.count; i_++)                           \
			g_ptr_array_add((tab)->table.rows, (void *)&rows_.items[i_]); \
	} while (0)

/* For columns whose argument is the offset of a field in the row. */
static inline const char *string_at(const void *row, size_t offset, GString *scratch)
{
	return G_STRUCT_MEMBER(const char *, row, offset);
}

static inline uint64_t int32_at(const void *row, size_t offset)
{
	return G_STRUCT_MEMBER(const uint32_t, row, offset);
}
