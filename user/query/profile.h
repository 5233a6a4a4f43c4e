/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the time went, function by function. */
#pragma once

#include "query/query.h"

struct hot_function {
	const struct frame *frame; /* one of its frames */
	bool kernel;
	uint64_t self_ns, total_ns; /* recursion counts once */
};

struct hot_list LIST_OF(struct hot_function);

/* Sampled CPU time, by self_ns and then total_ns. */
struct hot_list query_hot_functions(struct query *query);

enum node_kind : uint8_t {
	NODE_ROOT,
	NODE_USER,   /* a function, or [no stack] */
	NODE_CALL,   /* a system call, major_fault or io_uring request */
	NODE_KERNEL, /* a kernel function: under the call that ran it, if any */
	NODE_WAIT,   /* under a call: "[waiting for journal]" */
};

struct tree_node {
	enum node_kind kind;
	const char *name;
	const struct frame *frame;  /* for NODE_USER and NODE_KERNEL, or null */
	enum call_class class;	    /* for NODE_CALL */
	uint64_t total_ns, self_ns; /* total_ns is self_ns plus the children's totals */
	uint64_t calls;		    /* made here or below */
	const struct tree_node *first_child, *next_sibling; /* by falling total_ns */
};

enum tree_option : uint8_t {
	TREE_CALLS = 1 << 0,	    /* each call's exact time, but for class wait */
	TREE_IDLE = 1 << 1,	    /* calls of class wait */
	TREE_COMPUTING = 1 << 2,    /* sampled time outside calls */
	TREE_INSIDE_CALLS = 1 << 3, /* kernel functions and waits, which share out a call's time */
	TREE_BY_LINE = 1 << 4,	    /* a node for each source line of a function */
	TREE_BOTTOM_UP = 1 << 5,    /* innermost first: a node's children are its callers */

	TREE_DEFAULT = TREE_CALLS | TREE_COMPUTING | TREE_INSIDE_CALLS,
};

/* The one tree of computing and calls, in wall-clock time. It is at most 1,100 deep. */
const struct tree_node *query_tree(struct query *query, unsigned int options);
