// SPDX-License-Identifier: GPL-2.0-only
/* Fits a table's columns to the screen, and draws it. */
#include <inttypes.h>

#include "base/units.h"
#include "screen/table.h"

/* A column is a luxury that cannot be afforded if it leaves a name less than this. */
static constexpr int FAIR_NAME_WIDTH = 22;
static constexpr size_t ROWS_MEASURED = 100;

static bool is_idle(const struct table *table, const void *row)
{
	return table->is_idle && table->is_idle(row);
}

static struct figure format_figure(const struct table *table, const struct table_column *column,
				   const void *row)
{
	uint64_t value = column_figure(column, row);
	struct figure figure = { "idle" };

	switch (column->look) {
	case LOOK_COUNT:
		return format_count(value);
	case LOOK_DURATION:
		return format_duration(value);
	case LOOK_INSTANT:
		return format_instant(value);
	case LOOK_SIZE:
		return format_size(value);
	case LOOK_HUNDREDTHS:
		g_snprintf(figure.text, sizeof(figure.text), "%.2f", value / 100.0);
		return figure;
	case LOOK_SHARE:
		if (!is_idle(table, row))
			g_snprintf(figure.text, sizeof(figure.text), "%.1f",
				   percent(value, table->whole));
		return figure;
	default:
		g_snprintf(figure.text, sizeof(figure.text), "%" PRIu64, value);
		return figure;
	}
}

/* Raw bytes. Allocated. */
static char *cell_text(struct table *table, const struct table_column *column, const void *row)
{
	if (column_is_name(column))
		return g_strdup(column_name(table, column, row));
	return g_strdup(format_figure(table, column, row).text);
}

/* Wanted widths only grow, so that scrolling does not shake the columns. */
static void measure(struct table *table, size_t first, size_t count)
{
	const void *row;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct table_column *column = &table->columns[i];
		size_t widest = strlen(column->title) + 1;

		for (size_t at = first; at < first + count && (row = table_row(table, at)); at++) {
			g_autofree char *raw = cell_text(table, column, row);
			g_autofree char *safe = text_for_terminal(raw);
			size_t width = text_width(safe);

			widest = MAX(widest, width);
		}
		table->wanted[i] = MAX(table->wanted[i], (int)widest);
	}
}

/* Sets the widths with names cut to @name_width, and says whether they fit. */
static bool try_widths(struct table *table, int most_luxury, int name_width)
{
	int total = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct table_column *column = &table->columns[i];
		int most = column->look == LOOK_PATH ? name_width * 3 / 2 : name_width;
		int width = column_is_name(column) ? MIN(table->wanted[i], most) : table->wanted[i];
		bool shows = column->luxury <= most_luxury ||
			     g_str_equal(column->title, table->sort_title);

		table->widths[i] = shows ? width : 0;
		total += shows ? width + 1 : 0;
	}
	return total <= COLS;
}

static void fit(struct table *table)
{
	int luxury = MOST_COLUMNS, name_width = COLS;

	while (luxury > 0 && !try_widths(table, luxury, FAIR_NAME_WIDTH))
		luxury--;
	while (!try_widths(table, luxury, name_width) && name_width > 1)
		name_width--;
}

/* A path's last part and a source's line say the most, but a library's version says the least. */
static bool keeps_its_end(const struct table_column *column, const char *text)
{
	return column->look == LOOK_PATH || (column->look == LOOK_BASE_NAME && strchr(text, ':'));
}

/* With no @row, the titles. */
static void draw_line(struct table *table, const void *row, enum style style)
{
	for (size_t i = 0; i < table->column_count; i++) {
		const struct table_column *column = &table->columns[i];
		bool name = column_is_name(column),
		     sorted = g_str_equal(column->title, table->sort_title);

		if (!table->widths[i])
			continue;

		const char *arrow = !sorted ? "" : name == table->reversed ? "↓" : "↑";
		g_autofree char *raw = row ? cell_text(table, column, row) :
					     g_strconcat(column->title, arrow, nullptr);
		g_autofree char *cell =
			canvas_cell(*raw ? raw : "-", table->widths[i],
				    row && keeps_its_end(column, raw) ? CUT_START : CUT_END, !name);

		canvas_write(!row && sorted ? STYLE_HEADING : style, cell);
		canvas_write(style, " ");
	}
	canvas_fill(style, " ");
}

void table_draw(struct table *table, struct area area, bool focused)
{
	size_t room = area.height - 1;

	table->first = MIN(table->first, less(table->shown->len, room));
	table->first = CLAMP(table->first, less(table->selected + 1, room), table->selected);
	if (!table->wanted[0])
		measure(table, 0, ROWS_MEASURED);
	measure(table, table->first, room);
	fit(table);

	move(area.top, 0);
	draw_line(table, nullptr, STYLE_STRONG);
	for (size_t at = table->first; at < MIN(table->first + room, table->shown->len); at++) {
		const void *row = table_row(table, at);
		enum style style = is_idle(table, row) ? STYLE_FAINT : STYLE_PLAIN;

		if (at == table->selected)
			style = focused ? STYLE_BAR : STYLE_MARKED;
		move(area.top + 1 + at - table->first, 0);
		draw_line(table, row, style);
	}
}
