// SPDX-License-Identifier: GPL-2.0-only
#include "screen/table.h"

#include <stdlib.h>

struct entry {
	const void *row;
	union {
		uint64_t figure;
		const char *name;
	};
	uint32_t place; /* in the owner's order, which settles ties */
	bool idle;
};

void table_init(struct table *table)
{
	*table = (struct table){
		.rows = g_ptr_array_new(),
		.search = g_string_new(nullptr),
		.shown = g_array_new(false, false, sizeof(struct entry)),
		.scratch = g_string_new(nullptr),
	};
}

void table_clear(struct table *table)
{
	g_ptr_array_unref(table->rows);
	g_string_free(table->search, true);
	g_array_unref(table->shown);
	g_string_free(table->scratch, true);
}

void table_empty(struct table *table)
{
	table->column_count = 0;
	g_ptr_array_set_size(table->rows, 0);
	g_array_set_size(table->shown, 0);
	memset(table->wanted, 0, sizeof(table->wanted));
}

void table_add_columns(struct table *table, const struct table_column *columns, size_t count)
{
	g_assert(table->column_count + count <= MOST_COLUMNS);
	memcpy(table->columns + table->column_count, columns, count * sizeof(*columns));
	table->column_count += count;
}

uint64_t column_figure(const struct table_column *column, const void *row)
{
	if (column->figure)
		return column->figure(row, column->argument);
	return G_STRUCT_MEMBER(const uint64_t, row, column->argument);
}

static const char *whole_name(struct table *table, const struct table_column *column,
			      const void *row)
{
	const char *name =
		column->name(row, column->argument, g_string_truncate(table->scratch, 0));

	return name ? name : "";
}

const char *column_name(struct table *table, const struct table_column *column, const void *row)
{
	const char *name = whole_name(table, column, row);

	return column->look == LOOK_BASE_NAME && strchr(name, '/') ? strrchr(name, '/') + 1 : name;
}

static bool matches_search(struct table *table, const void *row)
{
	if (!table->search->len)
		return true;
	for (auto column = table->columns; column < table->columns + table->column_count;
	     column++) {
		if (column->name && !column->remark &&
		    strcasestr(whole_name(table, column, row), table->search->str))
			return true;
	}
	return false;
}

/* If a regrouping took the chosen column away, the first one of figures. */
static const struct table_column *sort_column(struct table *table)
{
	const struct table_column *chosen = nullptr;

	for (auto column = table->columns; column < table->columns + table->column_count;
	     column++) {
		if (!g_strcmp0(column->title, table->sort_title))
			return column;
		if (!chosen && !column_is_name(column) && column->look != LOOK_NUMBER)
			chosen = column;
	}
	g_assert(chosen);
	table->sort_title = chosen->title;
	return chosen;
}

struct order {
	bool by_name, reversed;
};

static int compare_entries(const void *first, const void *second, void *data)
{
	const struct entry *a = first, *b = second;
	const struct order *order = data;

	if (a->idle != b->idle)
		return a->idle - b->idle;

	int result = order->by_name ? strcmp(a->name, b->name) :
				      (a->figure < b->figure) - (a->figure > b->figure);

	if (!result)
		return (a->place > b->place) - (a->place < b->place);
	return order->reversed ? -result : result;
}

void table_arrange(struct table *table)
{
	const struct table_column *column = sort_column(table);
	struct order order = { column_is_name(column), table->reversed };
	g_autoptr(GStringChunk) built_names = g_string_chunk_new(1 << 16);

	g_array_set_size(table->shown, 0);
	for (uint32_t place = 0; place < table->rows->len; place++) {
		const void *row = table->rows->pdata[place];
		struct entry entry = { row, .place = place,
				       .idle = table->is_idle && table->is_idle(row) };

		if (!matches_search(table, row))
			continue;
		if (order.by_name)
			entry.name =
				g_string_chunk_insert(built_names, column_name(table, column, row));
		else
			entry.figure = column_figure(column, row);
		g_array_append_val(table->shown, entry);
	}
	g_array_sort_with_data(table->shown, compare_entries, &order);
	table_move(table, 0);
}

void table_step_sort(struct table *table, int step)
{
	size_t index = sort_column(table) - table->columns;

	for (size_t tries = 0; tries < table->column_count; tries++) {
		index = (index + table->column_count + step) % table->column_count;
		if (table->widths[index])
			break;
	}
	table->sort_title = table->columns[index].title;
	table->reversed = false;
}

void table_move(struct table *table, int64_t lines)
{
	int64_t last = (int64_t)table->shown->len - 1;

	table->selected = MAX(0, MIN(last, (int64_t)table->selected + lines));
}

const void *table_row(const struct table *table, size_t position)
{
	if (position >= table->shown->len)
		return nullptr;
	return g_array_index(table->shown, struct entry, position).row;
}

uint64_t table_identity(struct table *table, const void *row)
{
	constexpr uint64_t ODD_MULTIPLIER = 0x9e3779b97f4a7c15;
	uint64_t identity = 0;

	for (auto column = table->columns; column < table->columns + table->column_count;
	     column++) {
		if (column->name && !column->remark)
			identity = (identity + g_str_hash(whole_name(table, column, row))) *
				   ODD_MULTIPLIER;
		else if (column->look == LOOK_NUMBER || column->look == LOOK_INSTANT)
			identity = (identity + column_figure(column, row)) * ODD_MULTIPLIER;
	}
	return identity;
}
