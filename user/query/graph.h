/* SPDX-License-Identifier: GPL-2.0-only */
/* Who calls whom, and at what cost. */
#pragma once

#include "query/paths.h"

/* A function's own cost at one line or, with a callee, the cost of what that line calls. */
struct graph_arc {
	const struct graph_function *callee;
	uint32_t line;
	uint64_t costs[COSTS];
	const struct graph_arc *next;
};

struct graph_function {
	const char *name, *module, *source_file; /* the last may be null */
	const struct graph_arc *arcs;
	const struct graph_function *next;
};

struct graph {
	const struct graph_function *root; /* calls every outermost function, and heads the list */
	uint64_t totals[COSTS];
};

/*
 * System calls are functions too. Only the outermost call of a recursive function bears a cost,
 * so the arcs into a function add up to what was spent under it.
 */
struct graph query_graph(struct query *query);
