// SPDX-License-Identifier: GPL-2.0-only
/* Single slow calls and stretches, and the calls that have not returned. */
#include <inttypes.h>

#include "base/units.h"
#include "screen/parts.h"
#include "screen/tab.h"

static const char *call(const void *row, size_t unused, GString *scratch)
{
	const struct call *call = &((const struct slow_event *)row)->event.call;

	return call_name(call->syscall, call->request, scratch);
}

static const char *caller(const void *row, size_t unused, GString *scratch)
{
	return caller_name(((const struct slow_event *)row)->stack, scratch);
}

static const char *mostly(const void *row, size_t unused, GString *scratch)
{
	const struct slow_event *slow = row;

	struct cause cause = cause_of(slow->event.duration_ns, slow->event.wait_ns);

	if (slow->in_progress)
		return "in progress";
	return cause_words(cause);
}

static const struct table_column columns[] = {
	{ "TOOK", LOOK_DURATION, 0, offsetof(struct slow_event, event.duration_ns) },
	{ "AT", LOOK_INSTANT, 0, offsetof(struct slow_event, event.start_ns) },
	{ "CALL", LOOK_NAME, .name = call },
	{ "FUNCTION", LOOK_NAME, .name = caller },
	{ "FILE", LOOK_PATH, 0, offsetof(struct slow_event, event.call.file), .name = string_at },
	{ "TID", LOOK_NUMBER, 1, offsetof(struct slow_event, event.actor.tid), int32_at },
	{ "COMMAND", LOOK_NAME, 2, offsetof(struct slow_event, event.actor.comm),
	  .name = string_at },
	{ "MOSTLY", LOOK_NAME, .name = mostly },
};

static bool is_idle(const void *row)
{
	return event_is_idle(&((const struct slow_event *)row)->event);
}

static void load(struct tab *tab)
{
	table_add_columns(&tab->table, columns, G_N_ELEMENTS(columns));
	tab->table.is_idle = is_idle;
	tab_add_rows(tab, query_in_progress(tab->query));
	tab_add_rows(tab, query_slow_events(tab->query));
}

static const struct stack *stack(struct tab *tab, const void *row)
{
	return ((const struct slow_event *)row)->stack;
}

static char *hint(struct tab *tab, const void *row)
{
	const struct slow_event *slow = row;
	g_autofree char *reason = event_reason(slow);

	return g_strdup_printf("%s%s in thread %d (%s): %s",
			       format_duration_spaced(slow->event.duration_ns).text,
			       slow->in_progress ? " so far" : "", slow->event.actor.tid,
			       slow->event.actor.comm, reason);
}

static void details(struct tab *tab, const void *row, struct passage *out)
{
	const struct slow_event *slow = row;
	const struct event *event = &slow->event;
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autofree char *story = hint(tab, row);

	passage_fact(out, "call", call(row, 0, text));
	passage_fact(out, "took", story);
	passage_fact(out, "at",
		     event->began_before_watch ? "before the watch began" :
						 format_instant(event->start_ns).text);
	passage_fact(out, "file", event->call.file);
	passage_fact(out, "size", event->size >= 0 ? format_size(event->size).text : nullptr);
	passage_fact(out, "offset",
		     event->offset >= 0 ? format_count(event->offset).text : nullptr);
	g_string_printf(text, "%" PRId64, event->result);
	if (event->call.syscall && !slow->in_progress)
		passage_fact(out, "result", event->call.error ? event->call.error : text->str);
	part_causes(out, event->duration_ns, event->wait_ns);
	part_titled_stack(out, "Blocked longest in", slow->blocked_in);
	part_source(out, tab->query, slow->stack ? slow->stack->caller : nullptr);
	part_titled_stack(out, "Stack", slow->stack);
}

const struct tab_operations slow_tab = {
	.name = "Slow calls",
	.empty = "No call was slow. A watch with a lower --slow lists more.",
	.pane_title = "Stack",
	.load = load,
	.stack = stack,
	.hint = hint,
	.details = details,
};
