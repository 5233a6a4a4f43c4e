/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls and CPU samples as one list of stacks with costs, and as a graph of functions. */
#pragma once

#include "query/rows.h"

enum cost : uint8_t {
	COST_WALL, /* in calls, plus sampled outside them */
	COST_IN_CALLS,
	COST_SAMPLED, /* on a CPU, in calls and out of them */
	COST_RUNQUEUE,
	COST_IO_WAIT,
	COST_SLEEP,
	COST_CALLS,
	COST_ERRORS,
	COST_SLOW,
	COST_BYTES,
	COSTS,
};

struct cost_kind {
	const char *name, *unit, *meaning;
};

extern const struct cost_kind cost_kinds[COSTS];

/* From the outside in: the user's stack, the call and the kernel's stack. Any may be null. */
struct path {
	const struct value *const *labels; /* as many as the walk was given dimensions */
	const struct stack *user_stack;
	const char *syscall;
	const struct stack *kernel_stack;
	uint64_t costs[COSTS];
};

typedef void path_visitor(const struct path *path, void *data);

/* Visits each path, split by the values of @labels. Equal names are one string throughout. */
void query_paths(struct query *query, const enum dimension *labels, size_t label_count,
		 path_visitor *visit, void *data);

/* What stands for a missing user stack. */
extern const struct frame no_stack_frame;
constexpr char CALLS_MODULE[] = "[calls]";
/* The name of a call among functions, where write() and the call that it makes must differ. */
char *call_label(const char *syscall);

static inline bool is_part_of_stack(enum dimension dimension)
{
	return dimension >= DIMENSION_FUNCTION && dimension <= DIMENSION_STACK;
}
