// SPDX-License-Identifier: GPL-2.0-only
#include "screen/passage.h"

#include "base/units.h"

static constexpr int FACT_NAME_WIDTH = 11;

struct piece {
	int line;
	enum style style;
	char *text;
};

static void piece_clear(void *piece)
{
	g_free(((struct piece *)piece)->text);
}

void passage_init(struct passage *passage, int width)
{
	*passage = (struct passage){ .pieces = g_array_new(false, false, sizeof(struct piece)),
				     .width = width };
	g_array_set_clear_func(passage->pieces, piece_clear);
}

void passage_clear(struct passage *passage)
{
	g_clear_pointer(&passage->pieces, g_array_unref);
}

void passage_line(struct passage *passage)
{
	passage->lines++;
	passage->column = 0;
}

/* Takes @safe over. */
static void append(struct passage *passage, enum style style, char *safe)
{
	struct piece piece = { passage->lines - 1, style, safe };

	g_array_append_val(passage->pieces, piece);
	passage->column += text_width(safe);
}

/* Where the line should end: after the last word that fits, or inside a word too long for any. */
static const char *line_end(const char *text, int room)
{
	const char *at = text, *after_space = nullptr;

	for (; *at; at = g_utf8_next_char(at)) {
		room -= g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
		if (room < 0 && at > text)
			return after_space ? after_space : at;
		if (*at == ' ')
			after_space = at + 1;
	}
	return at;
}

void passage_add(struct passage *passage, enum style style, const char *format, ...)
{
	va_list arguments;

	va_start(arguments);
	g_autofree char *raw = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *safe = text_for_terminal(raw);
	int indent = MIN(passage->column, passage->width / 2);

	for (const char *start = safe, *end; *start; start = end) {
		if (start > safe) {
			passage_line(passage);
			append(passage, STYLE_PLAIN, g_strnfill(indent, ' '));
		}
		end = line_end(start, passage->width - passage->column);
		append(passage, style, g_strndup(start, end - start));
	}
}

void passage_cell(struct passage *passage, enum style style, int width, enum cut cut,
		  const char *raw)
{
	append(passage, style, canvas_cell(raw, ABS(width), cut, width < 0));
}

void passage_bar(struct passage *passage, enum style style, int width, uint64_t part,
		 uint64_t whole)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	uint64_t length = MAX(scale(MIN(part, whole), 8 * MAX(width, 0), whole), part > 0);
	g_autoptr(GString) bar = g_string_new(eighths[length % 8]);

	for (; length >= 8; length -= 8)
		g_string_prepend(bar, "█");
	passage_cell(passage, style, MAX(width, 1), CUT_END, bar->str);
}

void passage_heading(struct passage *passage, const char *title)
{
	if (passage->lines)
		passage_line(passage);
	passage_line(passage);
	passage_add(passage, STYLE_HEADING, "%s", title);
}

void passage_fact(struct passage *passage, const char *name, const char *raw)
{
	if (!raw)
		return;
	passage_line(passage);
	passage_cell(passage, STYLE_FAINT, FACT_NAME_WIDTH, CUT_END, name);
	passage_add(passage, STYLE_PLAIN, "%s", raw);
}

void passage_draw(const struct passage *passage, struct area area, int *scroll)
{
	int line = -1;

	*scroll = CLAMP(*scroll, 0, MAX(0, passage->lines - area.height));
	for (size_t i = 0; i < passage->pieces->len; i++) {
		const struct piece *piece = &g_array_index(passage->pieces, struct piece, i);

		if (piece->line < *scroll || piece->line >= *scroll + area.height)
			continue;
		if (piece->line != line)
			move(area.top + (line = piece->line) - *scroll, 0);
		canvas_write(piece->style, piece->text);
	}
}
