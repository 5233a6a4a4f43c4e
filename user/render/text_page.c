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

void put_line(struct text_page *page, const char *safe)
{
	fprintf(page->out, "%s%s\n", page->gap_due ? "\n" : "", safe);
	page->gap_due = false;
}

/* The space to break @text at: after a clause if that fills half of the line. Null for none. */
static char *break_point(char *text, size_t width)
{
	char *word = nullptr, *clause = nullptr;
	size_t column = 0;

	for (char *next = text + strspn(text, " ↳"), *start = text; *next;) {
		char *end = next + strcspn(next, " ");
		g_autofree char *piece = g_strndup(start, (size_t)(end - start));

		column += text_width(piece);
		if (column > width && word)
			return clause ? clause : word;
		word = start = end;
		if (*end && column > width / 2 && (strchr(",;:", end[-1]) || end[1] == ' '))
			clause = end;
		next = end + strspn(end, " ");
	}
	return nullptr;
}

void say(struct text_page *page, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *raw = g_strdup_vprintf(format, arguments);
	g_autofree char *safe = text_for_terminal(raw);
	size_t hanging = strspn(safe, " ") + 2, indent = 0;

	va_end(arguments);
	for (char *rest = safe; rest; indent = hanging) {
		char *end = break_point(rest, less(page->width, indent));
		g_autofree char *line = g_strdup_printf("%*s%.*s", (int)indent, "",
							end ? (int)(end - rest) : INT_MAX, rest);

		put_line(page, line);
		rest = end ? end + strspn(end, " ") : nullptr;
	}
}

void say_briefly(struct text_page *page, const char *raw)
{
	g_autofree char *safe = text_for_terminal(raw);
	g_autofree char *cut = text_fit(safe, page->width, CUT_END);

	put_line(page, cut);
}

size_t text_limit(const struct text_page *page, size_t usual)
{
	return query_view(page->query)->top ?: usual;
}

/* The program's own frames, with no runtime and nothing outside main. */
static GPtrArray *telling_frames(const struct stack *stack)
{
	GPtrArray *frames = g_ptr_array_new();
	size_t i = 0;

	g_ptr_array_add(frames, (void *)stack->caller);
	while (stack->frames[i++] != stack->caller)
		continue;
	for (; i < stack->count; i++) {
		const struct frame *frame = stack->frames[i];
		bool skipped = frame->flags & FRAME_UNNAMED && stack->named_ancestor;

		if (!skipped && !(frame->flags & FRAME_RUNTIME) &&
		    !g_str_equal(frame->function, "_start"))
			g_ptr_array_add(frames, (void *)frame);
	}
	/* The chain ends at a name, if it has any. */
	for (guint end = frames->len; end > 1; end--) {
		if (!(((const struct frame *)frames->pdata[end - 1])->flags & FRAME_UNNAMED)) {
			g_ptr_array_set_size(frames, (gint)end);
			break;
		}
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
