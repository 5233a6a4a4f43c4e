// SPDX-License-Identifier: GPL-2.0-only
#include "render/text_page.h"

constexpr size_t MAX_COLUMNS = 32;
constexpr size_t NARROWEST_CUT = 8;

struct text_table {
	enum text_column_kind kinds[MAX_COLUMNS];
	size_t widths[MAX_COLUMNS], columns;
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

static size_t gap_before(const struct text_table *table, size_t column)
{
	if (!column)
		return table->kinds[0] == TEXT_FIGURE;
	return table->kinds[column] == TEXT_FIGURE && table->kinds[column - 1] == TEXT_FIGURE ? 1 :
												2;
}

/* What a column loses least by: a path's folders go before any name does. */
static size_t width_worth_keeping(const struct text_table *table, size_t column)
{
	size_t width = NARROWEST_CUT;

	if (table->kinds[column] != TEXT_PATH)
		return table->widths[column];
	for (size_t i = column; i < table->cells->len; i += table->columns) {
		const char *cell = table->cells->pdata[i];

		width = MAX(width, text_width(*cell == '/' ? strrchr(cell, '/') + 1 : cell));
	}
	return MIN(width, table->widths[column]);
}

static void narrow_to(struct text_table *table, size_t page_width)
{
	size_t total = 0;

	for (size_t column = 0; column < table->columns; column++) {
		table->widths[column] = table->kinds[column] < TEXT_NAME ?
						table->widths[column] :
						MIN(table->widths[column], page_width);
		total += gap_before(table, column) + table->widths[column];
	}
	for (size_t column = 0; column < table->columns; column++) {
		size_t spare = MIN(less(total, page_width),
				   table->widths[column] - width_worth_keeping(table, column));

		table->widths[column] -= spare;
		total -= spare;
	}
	for (; total > page_width; total--) {
		size_t *widest = nullptr;

		for (size_t column = 0; column < table->columns; column++)
			if (table->kinds[column] >= TEXT_NAME &&
			    (!widest || table->widths[column] >= *widest))
				widest = &table->widths[column];
		if (!widest || *widest <= NARROWEST_CUT)
			return;
		--*widest;
	}
}

/* Sets @hides if the cut takes away what identifies the cell. */
static char *fit_cell(const char *cell, enum text_column_kind kind, size_t width, bool *hides)
{
	const char *last = *cell == '/' ? strrchr(cell, '/') + 1 : cell;

	*hides = false;
	if (text_width(cell) <= width)
		return g_strdup(cell);
	if (kind != TEXT_PATH) {
		*hides = kind == TEXT_NAME;
		return text_fit(cell, width, CUT_END);
	}
	*hides = text_width(last) > width;
	if (last == cell)
		return text_fit(cell, width, CUT_END);
	for (const char *tail = cell; tail; tail = strchr(tail + 1, '/'))
		if (text_width(tail) < width)
			return g_strconcat("…", tail, nullptr);
	return text_fit(last, width, CUT_START);
}

static void print_row(struct text_table *table, struct text_page *page, size_t row)
{
	g_autoptr(GString) line = g_string_new(nullptr);
	g_autoptr(GString) hidden = g_string_new(nullptr);
	const char *note = g_hash_table_lookup(table->notes, GSIZE_TO_POINTER(row));

	for (size_t column = 0; column < table->columns; column++) {
		const char *cell = table->cells->pdata[row * table->columns + column];
		bool hides, right = table->kinds[column] == TEXT_FIGURE;
		g_autofree char *shown =
			fit_cell(cell, table->kinds[column], table->widths[column], &hides);
		int padding = (int)less(table->widths[column], text_width(shown));

		g_string_append_printf(line, "%*s%s%*s",
				       (int)gap_before(table, column) + (right ? padding : 0), "",
				       shown, right ? 0 : padding, "");
		if (hides && !(note && g_str_has_prefix(note, cell)))
			g_string_append_printf(hidden, "%s%s", hidden->len ? "  " : "", cell);
	}
	if (page->gap_due)
		fputc('\n', page->out);
	page->gap_due = false;
	fprintf(page->out, "%s\n", g_strchomp(line->str));
	if (note || hidden->len)
		say(page, "        ↳ %s%s%s", note ? note : "", note && hidden->len ? "  " : "",
		    hidden->str);
}

void text_table_print(struct text_table *table, struct text_page *page)
{
	size_t rows = table->cells->len / table->columns;

	narrow_to(table, page->width);
	for (size_t row = 0; rows > 1 && row < rows; row++)
		print_row(table, page, row);
}
