// SPDX-License-Identifier: GPL-2.0-only
#include "render/text_page.h"

constexpr size_t MAX_COLUMNS = 32;
constexpr size_t NARROWEST_CUT = 8;

struct text_table {
	enum text_column_kind kinds[MAX_COLUMNS];
	size_t widths[MAX_COLUMNS], columns, gap;
	GPtrArray *cells;  /* escaped, and starting with the titles */
	GHashTable *notes; /* by row */
};

struct text_table *text_table_new(void)
{
	struct text_table *table = g_new0(struct text_table, 1);

	table->cells = g_ptr_array_new_with_free_func(g_free);
	table->notes = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
	return table;
}

void text_table_free(struct text_table *table)
{
	g_ptr_array_unref(table->cells);
	g_hash_table_unref(table->notes);
	g_free(table);
}

void text_cell(struct text_table *table, const char *raw)
{
	char *safe = text_for_terminal(raw ? raw : "");
	size_t *width = &table->widths[table->cells->len % table->columns];

	*width = MAX(*width, text_width(safe));
	g_ptr_array_add(table->cells, safe);
}

void text_column(struct text_table *table, const char *title, enum text_column_kind kind)
{
	table->kinds[table->columns++] = kind;
	text_cell(table, title);
}

void text_figure_columns(struct text_table *table, const char *titles)
{
	g_auto(GStrv) words = g_strsplit(titles, " ", -1);

	for (char **word = words; *word; word++)
		text_column(table, *word, TEXT_FIGURE);
}

void text_cellf(struct text_table *table, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *raw = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	text_cell(table, raw);
}

void text_duration_cell(struct text_table *table, uint64_t ns)
{
	text_cell(table, format_duration(ns).text);
}

void text_count_cell(struct text_table *table, uint64_t count)
{
	text_cell(table, format_count(count).text);
}

void text_share_cell(struct text_table *table, uint64_t part, uint64_t whole)
{
	text_cellf(table, "%.0f", percent(part, whole));
}

void text_note(struct text_table *table, const char *raw)
{
	g_hash_table_insert(table->notes, GSIZE_TO_POINTER(table->cells->len / table->columns - 1),
			    g_strdup(raw));
}

static bool can_be_cut(const struct text_table *table, size_t column)
{
	return table->kinds[column] >= TEXT_NAME;
}

static const char *cell_at(const struct text_table *table, size_t row, size_t column)
{
	return table->cells->pdata[row * table->columns + column];
}

/* What identifies a cell: of a path, the last part. */
static const char *essence(const char *cell, enum text_column_kind kind)
{
	const char *slash = kind == TEXT_PATH && !strstr(cell, ":[") ? strrchr(cell, '/') : nullptr;

	return slash && slash[1] && !g_str_has_prefix(cell, "unix:") ? slash + 1 : cell;
}

static size_t row_count(const struct text_table *table)
{
	return table->cells->len / table->columns;
}

static bool is_cut(const struct text_table *table, size_t row, size_t column)
{
	enum text_column_kind kind = table->kinds[column];

	return kind != TEXT_FILLER &&
	       text_width(essence(cell_at(table, row, column), kind)) > table->widths[column];
}

/* A column of no width is left out. */
static size_t excess(const struct text_table *table, size_t gap, size_t page_width)
{
	size_t total = 0;

	for (size_t column = 0; column < table->columns; column++)
		total += table->widths[column] ? table->widths[column] + gap : 0;
	return less(total, page_width + gap);
}

static void narrow(struct text_table *table, size_t page_width)
{
	while (excess(table, 1, page_width)) {
		size_t *widest = nullptr;

		for (size_t column = 0; column < table->columns; column++)
			if (can_be_cut(table, column) &&
			    (!widest || table->widths[column] >= *widest))
				widest = &table->widths[column];
		if (!widest || *widest <= NARROWEST_CUT)
			return;
		--*widest;
	}
}

static bool is_crowded(const struct text_table *table)
{
	size_t cut = 0, names = 0;

	for (size_t column = 0; column < table->columns; column++) {
		names += table->kinds[column] == TEXT_NAME;
		for (size_t row = 1; row < row_count(table); row++)
			cut += is_cut(table, row, column);
	}
	return names > 1 && cut > row_count(table) / 3;
}

/*
 * Folders go first, then the wider gaps, and then the ends of the longest names. If that cuts too
 * many, the paths move to a line of their own under each row.
 */
static void lay_out(struct text_table *table, size_t page_width)
{
	size_t *widths = table->widths, uncut[MAX_COLUMNS];

	for (size_t column = 0; column < table->columns; column++) {
		size_t needed = 0;

		for (size_t row = 0; row < row_count(table); row++)
			needed = MAX(needed, text_width(essence(cell_at(table, row, column),
								table->kinds[column])));
		uncut[column] = widths[column] =
			MIN(MAX(less(widths[column], excess(table, 2, page_width)), needed),
			    page_width);
	}
	narrow(table, page_width);
	if (is_crowded(table)) {
		for (size_t column = 0; column < table->columns; column++)
			widths[column] = table->kinds[column] == TEXT_PATH ? 0 : uncut[column];
		narrow(table, page_width);
	}
	table->gap = excess(table, 2, page_width) ? 1 : 2;
}

static char *fit_cell(const char *cell, enum text_column_kind kind, size_t width)
{
	const char *last = essence(cell, kind);

	if (last == cell || text_width(cell) <= width)
		return text_fit(cell, width, CUT_END);
	for (const char *tail = strchr(cell, '/'); tail < last - 1; tail = strchr(tail + 1, '/'))
		if (text_width(tail) < width)
			return g_strconcat("…", tail, nullptr);
	return text_fit(last, width, CUT_START);
}

static void print_row(struct text_table *table, struct text_page *page, size_t row)
{
	g_autoptr(GString) line = g_string_new(nullptr);
	g_autoptr(GString) note =
		g_string_new(g_hash_table_lookup(table->notes, GSIZE_TO_POINTER(row)));

	for (size_t column = 0; column < table->columns; column++) {
		enum text_column_kind kind = table->kinds[column];
		const char *cell = cell_at(table, row, column);
		g_autofree char *shown = fit_cell(cell, kind, table->widths[column]);
		int padding = (int)less(table->widths[column], text_width(shown));
		int before = kind == TEXT_FIGURE ? padding : 0;

		if (table->widths[column])
			g_string_append_printf(line, "%*s%s%*s", before, "", shown,
					       padding - before + (int)table->gap, "");
		if (row && is_cut(table, row, column) && !g_str_equal(cell, "-") &&
		    !g_str_has_prefix(note->str, cell))
			g_string_append_printf(note, "%s%s", note->len ? "  " : "", cell);
	}
	put_line(page, g_strchomp(line->str));
	if (note->len)
		say(page, "      ↳ %s", note->str);
}

void text_table_print(struct text_table *table, struct text_page *page)
{
	lay_out(table, page->width);
	for (size_t row = 0; row_count(table) > 1 && row < row_count(table); row++)
		print_row(table, page, row);
}
