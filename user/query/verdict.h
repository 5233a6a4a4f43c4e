/* SPDX-License-Identifier: GPL-2.0-only */
/* What bounds the program, and what to try. */
#pragma once

#include "query/rows.h"

enum verdict_kind : uint8_t {
	VERDICT_IO,
	VERDICT_CPU,
	VERDICT_STARVED,
	VERDICT_WAITING
};

extern const char *const verdict_names[];  /* io-bound */
extern const char *const verdict_titles[]; /* I/O-bound */

struct verdict {
	enum verdict_kind kind;
	/* Summed over threads, with nothing in two of them. */
	uint64_t io_ns, cpu_ns, runqueue_ns, blocked_ns, idle_ns;
	uint64_t elapsed_ns; /* from the first thread's start to the last one's end */
	const char *figures; /* "2.37 s flush, 0.85 s other calls, 0.80 s computing" */
};

/* It judges whole threads, so only the time range and filters on who called apply. */
const struct verdict *query_verdict(struct query *query);

/* All the time that was not idle, in calls or out of them: what a share in a report is of. */
uint64_t query_busy_ns(struct query *query);

struct hint {
	const char *kind; /* tiny_reads and the like */
	const char *text; /* what was measured and what to try, in raw bytes */
	uint64_t ns;	  /* the time at stake */
};

struct hint_list LIST_OF(struct hint);

/* By falling time at stake. */
struct hint_list query_hints(struct query *query);

/* What a row means and what to try, in one line of raw bytes. Allocated. */
char *group_advice(const struct query *query, const struct group *group);
