// SPDX-License-Identifier: GPL-2.0-only
#include "render/text_page.h"

#include <sys/ioctl.h>

constexpr size_t USUAL_WIDTH = 100;
constexpr size_t NARROWEST = 80;

struct text_page text_page_begin(FILE *out, struct query *query)
{
	struct winsize window = {};

	ioctl(fileno(out), TIOCGWINSZ, &window);
	return (struct text_page){ out, query,
				   window.ws_col ? MAX(window.ws_col, NARROWEST) : USUAL_WIDTH };
}

static char *start_line(struct text_page *page, const char *format, va_list arguments)
{
	g_autofree char *raw = g_strdup_vprintf(format, arguments);

	if (page->gap_due)
		fputc('\n', page->out);
	page->gap_due = false;
	return text_for_terminal(raw);
}

void say(struct text_page *page, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *line = start_line(page, format, arguments);
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	size_t indent = strspn(line, " ") + 2, column = 0;

	va_end(arguments);
	for (char **word = words; *word; word++) {
		size_t width = text_width(*word);

		if (word != words && column > indent && column + 1 + width > page->width) {
			fprintf(page->out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (word != words) {
			fputc(' ', page->out);
			column++;
		}
		fputs(*word, page->out);
		column += width;
	}
	fputc('\n', page->out);
}

void say_briefly(struct text_page *page, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *line = start_line(page, format, arguments);
	g_autofree char *cut = text_fit(line, page->width, CUT_END);

	va_end(arguments);
	fprintf(page->out, "%s\n", cut);
}

size_t text_limit(const struct text_page *page, size_t usual)
{
	return query_view(page->query)->top ?: usual;
}

/* The program's own frames, with no runtime and nothing outside main. */
static GPtrArray *telling_frames(const struct stack *stack)
{
	GPtrArray *frames = g_ptr_array_new();

	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = stack->frames[i];
		bool unnamed = frame->flags & FRAME_UNNAMED;

		if (frame == stack->caller || (frames->len && !(frame->flags & FRAME_RUNTIME) &&
					       !(unnamed && stack->named_ancestor) &&
					       !g_str_equal(frame->function, "_start")))
			g_ptr_array_add(frames, (void *)frame);
	}
	return frames;
}

char *text_stack(const struct stack *stack, size_t width)
{
	g_autoptr(GPtrArray) list = telling_frames(stack);
	const struct frame **frames = (const struct frame **)list->pdata;
	const char *last = frames[list->len - 1]->function;
	GString *text = g_string_new(frames[0]->function);

	if (frames[0]->source_file) {
		g_autofree char *file = g_path_get_basename(frames[0]->source_file);

		g_string_append_printf(text, " (%s:%u)", file, frames[0]->source_line);
	}
	for (guint i = 1; i < list->len; i++) {
		bool needed = i + 1 == list->len || frames[i] == stack->named_ancestor;

		if (!needed &&
		    text->len + strlen(frames[i]->function) + strlen(" <  < . < ") + strlen(last) >
			    width) {
			g_string_append_printf(text, " < … < %s", last);
			break;
		}
		g_string_append_printf(text, " < %s", frames[i]->function);
	}
	return g_string_free(text, false);
}
