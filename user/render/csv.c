// SPDX-License-Identifier: GPL-2.0-only
/* The rows as RFC 4180 CSV, under the names that JSON gives their fields. */
#include "base/dictionary.h"
#include "base/text.h"
#include "query/rows.h"
#include "render/render.h"

/* Spreadsheets skip spaces and quotes before a formula's sign, and some take its wide form. */
static bool starts_formula(const char *text)
{
	constexpr gunichar wide_forms = U'＝' - '=';
	gunichar c;

	while ((c = g_utf8_get_char(text)) == '"' || g_unichar_isspace(c))
		text = g_utf8_next_char(text);
	if (c > wide_forms)
		c -= wide_forms;
	return c == '=' || c == '+' || c == '-' || c == '@';
}

/*
 * All text is quoted, or a reader that guesses the separator may take a path's slash for it. Where
 * the separator is a semicolon, a cell starts after each one, whatever the quotes.
 */
static char *make_cell(const char *raw)
{
	g_autofree char *safe = text_for_terminal(raw);
	GString *cell = g_string_new("\"");

	for (const char *c = safe; *c; c++) {
		if ((c == safe || c[-1] == ';') && starts_formula(c))
			g_string_append_c(cell, '\'');
		if (*c == '"')
			g_string_append_c(cell, '"');
		g_string_append_c(cell, *c);
	}
	return g_string_free(g_string_append_c(cell, '"'), false);
}

static char *make_stack_cell(const struct stack *stack)
{
	g_autoptr(GString) text = g_string_new(nullptr);

	for (size_t i = 0; i < stack->count; i++)
		g_string_append(g_string_append(text, i ? " < " : ""), stack->frames[i]->function);
	return make_cell(text->str);
}

static const char *cell_of(struct dictionary *cells, const struct value *value)
{
	if (!value->text && !value->stack)
		return "";

	char **cell = dictionary_at(cells, &value, sizeof(const struct value *));

	if (!*cell)
		*cell = arena_adopt(&cells->arena, value->stack ? make_stack_cell(value->stack) :
								  make_cell(value->text));
	return *cell;
}

/* Several times as fast as printf(), which would take most of the time here. */
static void add_number(GString *line, uint64_t number)
{
	char digits[21], *first = digits + sizeof(digits);

	*--first = ',';
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	g_string_append_len(line, first, digits + sizeof(digits) - first);
}

/* Every cell comes with a comma after it, which the last must lose. */
static void put_line(FILE *out, GString *line)
{
	g_string_append(g_string_truncate(line, line->len - 1), "\r\n");
	fwrite(line->str, 1, line->len, out);
	g_string_truncate(line, 0);
}

static void add_headings(GString *line, const struct view *view)
{
	for (size_t i = 0; i < view->by_count; i++) {
		g_string_append_printf(line, "%s,", dimension_names[view->by[i]]);
		if (view->by[i] == DIMENSION_STACK)
			g_string_append(line, "stack_complete,");
	}
	for (int column = 0; column < COLUMN_COUNT; column++)
		g_string_append_printf(line, "%s,", column_names[column]);
	for (int wait = 0; wait < IOLAT_WAITS; wait++)
		g_string_append_printf(line, "waited_for_%s_ns,", wait_names[wait]);
}

static void add_row(GString *line, struct query *query, const struct group *group,
		    struct dictionary *cells)
{
	const struct view *view = query_view(query);

	for (size_t i = 0; i < view->by_count; i++) {
		const struct value *value = group->key[i];

		if (view->by[i] == DIMENSION_INTERVAL)
			add_number(line, query_intervals(query).items[value->number].start_ns);
		else if (value->number)
			add_number(line, (uint32_t)value->number);
		else
			g_string_append_c(g_string_append(line, cell_of(cells, value)), ',');
		if (view->by[i] == DIMENSION_STACK)
			g_string_append(line, value->stack && value->stack->complete ? "true," :
										       "false,");
	}
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		add_number(line, group_figure(group, column));
	for (int wait = 0; wait < IOLAT_WAITS; wait++)
		add_number(line, group->wait_ns[wait]);
}

bool render_csv(FILE *out, struct query *query, GError **error)
{
	g_autoptr(Dictionary) cells = dictionary_new(sizeof(char *));
	g_autoptr(GString) line = g_string_new(nullptr);
	struct group_list rows = query_rows(query);

	add_headings(line, query_view(query));
	put_line(out, line);
	for_each_item(group, rows) {
		add_row(line, query, group, cells);
		put_line(out, line);
	}
	return true;
}
