/* SPDX-License-Identifier: GPL-2.0-only */
/* Single calls and stretches. */
#pragma once

#include "query/rows.h"

struct slow_event {
	struct event event; /* its two stack IDs mean nothing here: use the pointers */
	const char *host;
	const struct stack *stack, *blocked_in; /* either may be null */
	bool in_progress;
};

struct event_list LIST_OF(struct slow_event);

/* Slow calls and stretches that overlap the time range: longest first, but class wait last. */
struct event_list query_slow_events(struct query *query);
/* Calls that had not returned at the end, in the same order. */
struct event_list query_in_progress(struct query *query);

/* Events that have the same call and caller. */
struct event_kind {
	const struct slow_event *longest;
	uint64_t count;
};

struct event_kind_list LIST_OF(struct event_kind);

/* Sorts one of the two lists into kinds, in the order of their longest events. */
struct event_kind_list query_event_kinds(struct query *query, struct event_list events);

static inline bool event_is_idle(const struct event *event)
{
	return event->call.class == CLASS_WAIT && event->call.activity != ACTIVITY_STRETCH;
}

/* "69 ms in jbd2_log_wait_commit (journal), woken by jbd2/vda-8", raw. Allocated. */
char *event_reason(const struct slow_event *slow);
