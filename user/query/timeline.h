/* SPDX-License-Identifier: GPL-2.0-only */
/* What happened, in the order of time. */
#pragma once

#include "query/events.h"

struct placed_event {
	const struct slow_event *slow;
	/* It cannot lie in its thread's lane, where two events are either apart or nested. */
	bool overlaps;
};

struct placed_list LIST_OF(struct placed_event);

/* Slow events and calls in progress, by thread and then by start. */
struct placed_list query_placed_events(struct query *query);

struct load {
	struct interval interval;
	double calls[CLASS_COUNT]; /* the time in calls that returned in it, over its length */
};

struct load_list LIST_OF(struct load);

/* One for each of query_intervals(). */
struct load_list query_loads(struct query *query);
