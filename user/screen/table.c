// SPDX-License-Identifier: GPL-2.0-only
#include "screen/table.h"

struct entry {
	const void *row;
	union {
		uint64_t figure;
		const char *name;
	};
	uint32_t place; /* in the owner's order, which settles ties */
	bool idle;
	bool settled; /* it is where a whole sort would put it */
};

void table_init(struct table *table)
{
	*table = (struct table){
		.rows = g_ptr_array_new(),
		.search = g_string_new(nullptr),
		.shown = g_array_new(false, false, sizeof(struct entry)),
		.built_names = g_string_chunk_new(1 << 16),
		.all_names = g_string_new(nullptr),
		.scratch = g_string_new(nullptr),
	};
}

void table_clear(struct table *table)
{
	g_ptr_array_unref(table->rows);
	g_string_free(table->search, true);
	g_array_unref(table->shown);
	g_string_chunk_free(table->built_names);
	g_string_free(table->all_names, true);
	g_string_free(table->scratch, true);
}

void table_empty(struct table *table)
{
	table->column_count = 0;
	g_ptr_array_set_size(table->rows, 0);
	g_array_set_size(table->shown, 0);
	g_string_truncate(table->all_names, 0);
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

void table_prepare_search(struct table *table)
{
	GString *names = table->all_names;

	if (names->len)
		return;
	for (size_t place = 0; place < table->rows->len; place++) {
		for (auto column = table->columns; column < table->columns + table->column_count;
		     column++) {
			if (!column->name || column->remark)
				continue;
			g_string_append(names,
					whole_name(table, column, table->rows->pdata[place]));
			g_string_append_c(names, '\n');
		}
		g_string_append_c(names, '\0');
	}
	g_string_ascii_down(names);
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
	table->reversed = false;
	return chosen;
}

static bool comes_before(const struct table *table, const struct entry *a, const struct entry *b)
{
	if (a->idle != b->idle)
		return b->idle;

	int order = table->sorted_by_name ? strcmp(a->name, b->name) :
					    (a->figure < b->figure) - (a->figure > b->figure);

	return order ? (order < 0) != table->reversed : a->place < b->place;
}

static void swap(struct entry *a, struct entry *b)
{
	struct entry kept = *a;

	*a = *b;
	*b = kept;
}

/* Settles the entry at @pivot among those from @low up to @high, and returns its position. */
static size_t partition(struct table *table, size_t low, size_t high, size_t pivot)
{
	struct entry *entries = (struct entry *)table->shown->data, *last = &entries[high - 1];

	swap(&entries[pivot], last);
	for (struct entry *entry = &entries[low]; entry < last; entry++) {
		if (comes_before(table, entry, last))
			swap(entry, &entries[low++]);
	}
	swap(&entries[low], last);
	entries[low].settled = true;
	return low;
}

/* A quicksort that goes only as far as the rows that are asked for: a screenful of very many. */
const void *table_row(struct table *table, size_t position)
{
	struct entry *entries = (struct entry *)table->shown->data;
	size_t low = position, high = position;

	if (position >= table->shown->len)
		return nullptr;
	if (entries[position].settled)
		return entries[position].row;
	while (low && !entries[low - 1].settled)
		low--;
	while (high < table->shown->len && !entries[high].settled)
		high++;
	while (!entries[position].settled) {
		size_t pivot = partition(table, low, high, g_random_int_range(low, high));

		if (pivot < position)
			low = pivot + 1;
		else
			high = pivot;
	}
	return entries[position].row;
}

void table_arrange(struct table *table)
{
	const struct table_column *column = sort_column(table);
	struct entry *entries =
		(struct entry *)g_array_set_size(table->shown, table->rows->len)->data;
	g_autofree char *wanted = g_ascii_strdown(table->search->str, -1);
	size_t count = 0, names_at = 0;

	table->sorted_by_name = column_is_name(column);
	g_string_chunk_clear(table->built_names);
	if (*wanted)
		table_prepare_search(table);
	for (uint32_t place = 0; place < table->rows->len; place++) {
		const char *names = table->all_names->str + names_at;

		names_at += *wanted ? strlen(names) + 1 : 0;
		if (*wanted && !strstr(names, wanted))
			continue;

		const void *row = table->rows->pdata[place];
		struct entry entry = { row, .place = place,
				       .idle = table->is_idle && table->is_idle(row) };

		if (table->sorted_by_name)
			entry.name = column_name(table, column, row);
		else
			entry.figure = column_figure(column, row);
		if (table->sorted_by_name && table->scratch->len)
			entry.name = g_string_chunk_insert(table->built_names, entry.name);
		entries[count++] = entry;
	}
	g_array_set_size(table->shown, count);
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

void table_select(struct table *table, uint64_t identity)
{
	for (size_t at = 0; at < table->shown->len; at++) {
		if (table_identity(table, g_array_index(table->shown, struct entry, at).row) ==
		    identity) {
			table->selected = partition(table, 0, table->shown->len, at);
			return;
		}
	}
}
