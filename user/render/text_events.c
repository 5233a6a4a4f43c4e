// SPDX-License-Identifier: GPL-2.0-only
/* Single calls and stretches. */
#include <inttypes.h>

#include "query/events.h"
#include "query/verdict.h"
#include "render/text_sections.h"

static void append_call(GString *line, const struct event *event)
{
	const struct call *call = &event->call;

	g_string_append(line, call->syscall ? call->syscall : "between calls");
	if (call->request)
		g_string_append_printf(line, " %s", call->request);
}

static void print_event(struct text_page *page, const char *title, const struct event_kind *kind)
{
	const struct slow_event *slow = kind->longest;
	const struct event *event = &slow->event;
	g_autofree char *reason = event_reason(slow);
	g_autoptr(GString) line = g_string_new(title);
	g_autoptr(GString) where = g_string_new(nullptr);

	append_call(line, event);
	g_string_append_printf(line, " %s%s", event->began_before_watch ? "over " : "",
			       format_duration_spaced(event->duration_ns).text);
	if (!slow->in_progress)
		g_string_append_printf(line, " at %s", format_instant(event->start_ns).text);
	say(page, "%s in thread %d: %s", line->str, event->actor.tid, reason);

	if (event->call.file)
		g_string_append_printf(where, "  on %s", event->call.file);
	if (event->size > 0)
		g_string_append_printf(where, "%s%s", where->len ? ", " : "  ",
				       format_size((uint64_t)event->size).text);
	if (event->size > 0 && event->offset >= 0)
		g_string_append_printf(where, " at %" PRId64, event->offset);
	if (event->call.error)
		g_string_append_printf(where, "  %s", event->call.error);
	if (kind->count > 1)
		g_string_append_printf(where, "  (1 of %s)", format_count(kind->count).text);

	g_autofree char *stack =
		slow->stack ? text_stack(slow->stack, less(page->width, where->len + 2)) : nullptr;

	if (stack || where->len)
		say(page, "%s%s%s", stack ? "  " : "", stack ? stack : "", where->str);
}

/* Idling is listed only where there is little else to explain the time. */
static void print_kinds(struct text_page *page, struct event_list events, const char *title,
			size_t usual, size_t idle_limit)
{
	struct event_kind_list kinds = query_event_kinds(page->query, events);
	size_t shown = 0, limit = text_limit(page, usual);

	for_each_item(kind, kinds) {
		if (shown == limit || (event_is_idle(&kind->longest->event) && !idle_limit--))
			break;
		print_event(page, shown++ ? "Then: " : title, kind);
	}
}

static bool is_waiting(struct text_page *page)
{
	return query_verdict(page->query)->kind == VERDICT_WAITING;
}

void text_slowest(struct text_page *page)
{
	print_kinds(page, query_slow_events(page->query), "Slowest: ", 6, is_waiting(page));
}

void text_in_progress(struct text_page *page)
{
	struct event_kind_list kinds =
		query_event_kinds(page->query, query_in_progress(page->query));
	size_t count = MIN(kinds.count, text_limit(page, 4));

	for (size_t i = 0; i < count; i++)
		print_event(page, "In progress: ", &kinds.items[i]);
	if (kinds.count > count)
		say(page, "In progress: %zu more kind%s of call", kinds.count - count,
		    plural(kinds.count - count));
}

static int by_start(const void *a, const void *b)
{
	return compare((*(struct event *const *)a)->start_ns,
		       (*(struct event *const *)b)->start_ns);
}

/* In the order they were made, and streamed, since there can be a million. */
void text_every_call(struct text_page *page)
{
	struct event_list events = query_slow_events(page->query);
	g_autoptr(GPtrArray) calls = g_ptr_array_new();
	g_autoptr(GString) line = g_string_new(nullptr);

	for_each_item(slow, events)
		if (slow->event.call.syscall && calls->len < text_limit(page, SIZE_MAX))
			g_ptr_array_add(calls, (void *)slow);
	g_ptr_array_sort(calls, by_start);
	if (calls->len)
		say(page, "%11s %7s %7s  %s", "START", "THREAD", "TIME",
		    "CALL FILE = RESULT < CALLER");
	for (guint i = 0; i < calls->len; i++) {
		const struct slow_event *slow = calls->pdata[i];
		const struct event *event = &slow->event;

		g_string_printf(line, "%11.6f %7d %7s  ", (double)event->start_ns / NS_PER_S,
				event->actor.tid, format_duration(event->duration_ns).text);
		append_call(line, event);
		if (event->call.file)
			g_string_append_printf(line, " %s", event->call.file);
		if (event->call.error)
			g_string_append_printf(line, " = %s", event->call.error);
		else
			g_string_append_printf(line, " = %" PRId64, event->result);
		if (slow->stack)
			g_string_append_printf(line, " < %s", slow->stack->caller->function);

		g_autofree char *safe = text_for_terminal(line->str);

		put_line(page, safe);
	}
}
