/* SPDX-License-Identifier: GPL-2.0-only */
/* Histograms by process and call over a whole watch, for /proc. They are kept under a cap. */
#ifndef IOLAT_KMOD_SUMMARY_H
#define IOLAT_KMOD_SUMMARY_H

#include <linux/rbtree.h>

#include "binaries.h"
#include "scratch.h"
#include "watch.h"

struct iolat_summary_frame {
	struct iolat_binary_name *binary; /* NULL for JIT code or an unknown address */
	u64 offset;
};

struct iolat_summary_stack {
	struct rb_node node;
	u64 id;
	u32 users; /* tallies */
	u32 depth;
	bool complete;
	struct iolat_summary_frame frames[];
};

/* One process's calls of one kind. In this and the next two, the key follows the node. */
struct iolat_line {
	struct rb_node node;
	u64 call;
	char name[IOLAT_NAME_SIZE];
	u64 errors;
	struct iolat_latencies latencies;
	struct iolat_bucket *buckets;
	u32 bucket_count;
	struct rb_root tallies; /* the time under each stack */
	struct iolat_tally *top;
};

struct iolat_tally {
	struct rb_node node;
	u64 stack_id;
	struct iolat_summary_stack *stack;
	u64 ns;
};

/* Serial 0 holds what was folded. */
struct iolat_summary_process {
	struct rb_node node;
	u64 serial;
	struct list_head by_age;
	pid_t pid;
	char comm[IOLAT_COMM_SIZE];
	struct rb_root lines;
};

struct iolat_summary_stacks {
	struct rb_root root;
	u64 last_id;
	size_t bytes, unused;
};

struct iolat_summary {
	struct rb_root processes;
	struct list_head by_age; /* those that called longest ago come first */
	size_t bytes;
	/* A view shares these with the summary that it shows, so their IDs agree. */
	struct iolat_summary_stacks *stacks, own_stacks;
};

#define iolat_for_each_node(entry, root)                                         \
	for (entry = rb_entry_safe(rb_first(root), typeof(*entry), node); entry; \
	     entry = rb_entry_safe(rb_next(&entry->node), typeof(*entry), node))

/* A running watch's summary needs the watch's mutex. */
struct iolat_summary *iolat_summary_new(void);
void iolat_summary_free(struct iolat_summary *summary);
size_t iolat_summary_bytes(const struct iolat_summary *summary);

void iolat_summary_name_process(struct iolat_summary *summary, u64 serial, pid_t pid,
				const char *comm);
/* These fail, with some calls left out, only if the kernel has no memory. */
int iolat_summary_add_epoch(struct iolat_summary *summary, struct iolat_epoch *epoch);
/* The watch's summary with the epochs that it lacks. Free it before the mutex is released. */
struct iolat_summary *iolat_summary_view(struct iolat_watch *watch);

/* Keeps a running watch's summary under its cap. */
void iolat_summary_tidy(struct iolat_summary *summary);
/* Keeps only each line's top stack, and folds processes until at most @bytes are left. */
void iolat_summary_shrink(struct iolat_summary *summary, size_t bytes);

/* With no users yet, so that the next sweep frees it. */
struct iolat_summary_stack *iolat_summary_stack(struct iolat_summary_stacks *stacks,
						struct iolat_watch *watch,
						const struct iolat_stack *stack,
						struct iolat_summary_stack *buffer);
void iolat_summary_stack_get(struct iolat_summary_stacks *stacks,
			     struct iolat_summary_stack *stack);
void iolat_summary_stack_put(struct iolat_summary_stacks *stacks,
			     struct iolat_summary_stack *stack);
void iolat_summary_stacks_sweep(struct iolat_summary_stacks *stacks);

#endif
