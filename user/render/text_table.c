// SPDX-License-Identifier: GPL-2.0-only
#include "render/text_page.h"

constexpr size_t MAX_COLUMNS = 32;
constexpr size_t NARROWEST_CUT = 9;
constexpr size_t RECOGNISABLE = 14;
constexpr size_t SAMPLED_ROWS = 20;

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

static size_t excess(const struct text_table *table, size_t gap, size_t page_width)
{
	size_t total = 0;

	for (size_t column = 0; column < table->columns; column++)
		total += table->widths[column] + gap;
	return less(total, page_width + gap);
}

/* Each cut cell counts, more so near the top, and more once it is hard to recognise. */
static double harm_at(const struct text_table *table, size_t column, size_t width)
{
	double harm = 0;

	for (size_t row = 1; row < MIN(row_count(table), SAMPLED_ROWS); row++) {
		size_t needed =
			text_width(essence(cell_at(table, row, column), table->kinds[column]));

		if (needed > width)
			harm += (1 + 3.0 / (double)row) *
				(double)(3 + less(MIN(needed, RECOGNISABLE), width));
	}
	return harm;
}

/* Takes the cut that does the least harm for each column that it gains, until the table fits. */
static void narrow(struct text_table *table, size_t page_width)
{
	for (size_t missing; (missing = excess(table, 1, page_width));) {
		size_t *best = nullptr, best_gain = 0;
		double least = 0;

		for (size_t column = 0; column < table->columns; column++) {
			size_t *width = &table->widths[column];
			size_t most = can_be_cut(table, column) ?
					      MIN(missing, less(*width, NARROWEST_CUT)) :
					      0;
			double now = most ? harm_at(table, column, *width) : 0;

			for (size_t gain = most; gain; gain--) {
				double harm = (harm_at(table, column, *width - gain) - now) /
					      (double)gain;

				if (!best || harm < least) {
					best = width;
					best_gain = gain;
					least = harm;
				}
			}
		}
		if (!best)
			return;
		*best -= best_gain;
	}
}

/* Folders go first, then the wider gaps, and only then any part of a name. */
static void lay_out(struct text_table *table, size_t page_width)
{
	for (size_t column = 0; column < table->columns; column++) {
		size_t *width = &table->widths[column], needed = 0;

		for (size_t row = 0; row < row_count(table); row++)
			needed = MAX(needed, text_width(essence(cell_at(table, row, column),
								table->kinds[column])));
		*width = MIN(MAX(less(*width, excess(table, 2, page_width)), needed), page_width);
	}
	narrow(table, page_width);
	table->gap = excess(table, 2, page_width) ? 1 : 2;
}

/* An unnamed function keeps its address, which is what tells it from the others. */
static char *fit_name(const char *cell, size_t width)
{
	const char *address = g_strrstr(cell, "+0x");

	if (!address || text_width(cell) <= width || text_width(address) >= width)
		return text_fit(cell, width, CUT_END);

	g_autofree char *binary = g_strndup(cell, (size_t)(address - cell));
	g_autofree char *cut = text_fit(binary, width - text_width(address), CUT_END);

	return g_strconcat(cut, address, nullptr);
}

static char *fit_cell(const char *cell, enum text_column_kind kind, size_t width)
{
	const char *last = essence(cell, kind);

	if (last == cell || text_width(cell) <= width)
		return fit_name(cell, width);
	for (const char *tail = strchr(cell, '/'); tail < last - 1; tail = strchr(tail + 1, '/'))
		if (text_width(tail) < width)
			return g_strconcat("…", tail, nullptr);
	return text_fit(last, width, CUT_START);
}

/* A name is spelled out under the first row that needs it. */
static void add_to_note(GString *note, GHashTable *spelled_out, const char *text)
{
	if (g_hash_table_add(spelled_out, (void *)text))
		g_string_append_printf(note, "%s%s", note->len ? "  " : "", text);
}

static void print_row(struct text_table *table, struct text_page *page, size_t row,
		      GHashTable *spelled_out)
{
	const char *given = g_hash_table_lookup(table->notes, GSIZE_TO_POINTER(row));
	g_autoptr(GString) line = g_string_new(nullptr);
	g_autoptr(GString) note = g_string_new(nullptr);

	if (given)
		add_to_note(note, spelled_out, given);
	for (size_t column = 0; column < table->columns; column++) {
		enum text_column_kind kind = table->kinds[column];
		const char *cell = cell_at(table, row, column);
		g_autofree char *shown = fit_cell(cell, kind, table->widths[column]);
		int padding = (int)less(table->widths[column], text_width(shown));
		int before = kind == TEXT_FIGURE ? padding : 0;

		g_string_append_printf(line, "%*s%s%*s", before, "", shown,
				       padding - before + (int)table->gap, "");
		if (row && is_cut(table, row, column) && !(given && g_str_has_prefix(given, cell)))
			add_to_note(note, spelled_out, cell);
	}
	put_line(page, g_strchomp(line->str));
	if (note->len)
		say(page, "      ↳ %s", note->str);
}

void text_table_print(struct text_table *table, struct text_page *page)
{
	g_autoptr(GHashTable) spelled_out = g_hash_table_new(g_str_hash, g_str_equal);

	lay_out(table, page->width);
	for (size_t row = 0; row_count(table) > 1 && row < row_count(table); row++)
		print_row(table, page, row, spelled_out);
}
