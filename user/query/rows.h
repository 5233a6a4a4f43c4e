/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls and CPU samples, grouped by the view's dimensions. */
#pragma once

#include "query/query.h"

/* One value of one dimension. Equal values are one object within a query. */
struct value {
	uint32_t id;	  /* small and dense within a dimension */
	const char *text; /* null for none, and for a stack; OTHER if folded */
	int64_t number;	  /* pid and tid; for an interval, its index in query_intervals() */
	const struct stack *stack; /* only for the stack dimension; null for none */
};

/* total_ns in four parts, which add up to it. */
struct split {
	uint64_t cpu_ns, runqueue_ns, io_wait_ns, sleep_ns;
};

/* The largest part of some time, for "journal 88%". */
struct cause {
	const char *words;    /* one of wait_words, or "on CPU" */
	enum iolat_wait wait; /* IOLAT_WAITS: on a CPU */
	uint64_t ns;
};

struct split split_of(uint64_t total_ns, const uint64_t wait_ns[IOLAT_WAITS]);
struct cause cause_of(uint64_t total_ns, const uint64_t wait_ns[IOLAT_WAITS]);
/* In thousandths: 500 is the median. */
uint64_t percentile_of(const struct latencies *latencies, uint32_t permille);

struct bands {
	uint64_t fast, good, slow;
};

/* Counts below @fast_ns, between, and from @slow_ns up. A bucket goes where its middle lies. */
struct bands bands_of(const struct latencies *latencies, uint64_t fast_ns, uint64_t slow_ns);

enum band : uint8_t {
	BAND_FAST,
	BAND_GOOD,
	BAND_SLOW
};

struct bar {
	uint64_t from_ns, to_ns, count;
	enum band band;
};

/* An array of struct bar, from the least value to the greatest: a power of two, within a band. */
GArray *bars_of(const struct latencies *latencies, uint64_t fast_ns, uint64_t slow_ns);

struct group {
	const struct value *const *key; /* in the order of the view's by */
	struct latencies latencies;
	uint64_t errors, slow_count;
	const uint64_t *wait_ns; /* IOLAT_WAITS of them */

	/* Of the part of the group that took the most time. Any of the pointers may be null. */
	const struct stack *top_stack;
	const char *top_comm;
	enum call_class class;
	enum activity activity;

	const char *request, *error; /* null unless all its calls share one */
	bool idle;		     /* all its calls are of class wait: list it apart */
};

struct group_list LIST_OF(struct group);

uint64_t group_figure(const struct group *group, enum column column);
/* Null if the view does not group by @dimension. */
const struct value *group_value(const struct query *query, const struct group *group,
				enum dimension dimension);

/* In the view's order with the idle ones last, and cut to its top if it has one. */
struct group_list query_rows(struct query *query);

/*
 * Call it before query_rows(), on a query that groups by file. Files that each hold a small part of
 * their caller's time become one row, "N files", so that work spread over many still ranks. There
 * is nothing to find within such a row.
 */
void query_pool_files(struct query *query);
/* How many rows there are before that cut. */
size_t query_row_count(struct query *query);

struct totals {
	struct group all, busy, idle; /* with no key; shares are of busy, or for idle rows idle */
	struct group classes[CLASS_COUNT];
};

/* Of everything that passes the filters, whatever the top. */
const struct totals *query_totals(struct query *query);

/*
 * As query_regroup(), but only what lies in @group, a row of @query: its files or stacks, and
 * through the other headers its slow calls and the like.
 */
struct query *query_within(struct query *query, const struct group *group, const enum dimension *by,
			   size_t by_count);

/* As query_regroup(), but only the calls of class wait, or only the rest, and cut to @top. */
struct query *query_apart(struct query *query, bool idle, size_t top, const enum dimension *by,
			  size_t by_count);

/* Sampled CPU time. Dimensions that a sample lacks, such as file, have no value. */
struct sample_group {
	const struct value *const *key;
	const struct stack *user_stack, *kernel_stack; /* either may be null */
	const char *syscall; /* null outside calls; time inside them is in the rows too */
	uint64_t cpu_ns;
};

struct sample_list LIST_OF(struct sample_group);

/* Grouped by the view's dimensions and the three fields above, in no order. */
struct sample_list query_samples(struct query *query);
