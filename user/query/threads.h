/* SPDX-License-Identifier: GPL-2.0-only */
/* Threads and processes. Only filters on who called apply to them. */
#pragma once

#include "query/query.h"

struct span_list LIST_OF(struct thread_span);

struct thread {
	const char *host;
	struct thread_span total; /* under the thread's last name */
	struct span_list spans;	  /* by start, cut to the time range */
};

struct thread_list LIST_OF(struct thread);

/* Those with the most CPU time first. Serials are unique across merged recordings. */
struct thread_list query_threads(struct query *query);

struct process_node {
	struct process process; /* its command line is null only if it was never known */
	const char *host;
	uint32_t depth;
	uint64_t calls, busy_ns, cpu_ns; /* its own; busy_ns is in calls not of class wait */
};

struct process_list LIST_OF(struct process_node);

/* The tree, flattened: each process is followed by its descendants. */
struct process_list query_processes(struct query *query);
/* Only the @count that took the most time, with their ancestors. */
struct process_list query_busiest_processes(struct query *query, size_t count);
