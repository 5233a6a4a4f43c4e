/* SPDX-License-Identifier: GPL-2.0-only */
/* Walking user stacks: the current thread's, a copy made earlier, or a blocked thread's. */
#ifndef IOLAT_KMOD_STACKS_H
#define IOLAT_KMOD_STACKS_H

#include "scratch.h"
#include "threads.h"

/*
 * What a walk needs of a stack whose unwind tables have not all arrived: the words that point at
 * code or into the stack. It never leaves the kernel.
 */
struct iolat_stack_copy {
	struct iolat_ranges *ranges;
	u64 process;
	u64 ip, sp;
	u64 start;
	u64 home_start, home_end; /* the stack that a signal left, or zero */
	u32 is_32bit, count;
	u64 registers[IOLAT_ARCH_REGISTERS];
	/* By rising address: the distance from the start in 4-byte units, above the value. */
	u64 words[];
};

struct iolat_walk {
	struct pt_regs *regs;
	bool in_call;  /* the instruction pointer is just after a system call */
	bool may_lock; /* interrupts are on */
	enum iolat_need need;
	/* Out: the reads in the scratch buffer decide the stack, or with -1, nothing does. */
	int reads;
};

/* The current thread's. NULL if it has none; the folded stack if memory is short. */
struct iolat_item *iolat_stack_walk(struct iolat_thread *thread, struct iolat_epoch *epoch,
				    struct iolat_walk *walk);

/* For a thread in a call. It may sleep. NULL while a table is missing. */
struct iolat_stack *iolat_stack_walk_remote(struct iolat_space *space, u64 process,
					    struct mm_struct *mm, struct pt_regs *regs,
					    struct iolat_scratch *scratch);

/* The frames of a stack, or of a copy as far as today's tables go. */
const struct iolat_stack *iolat_stack_frames(const struct iolat_item *item,
					     struct iolat_scratch *scratch);

/* Copies the current thread's stack into the scratch buffer. Page faults are disabled. */
struct iolat_key iolat_copy_make(struct iolat_thread *thread, struct iolat_ranges *ranges,
				 struct pt_regs *regs, u64 ip, struct iolat_scratch *scratch);
u64 iolat_copy_read(const struct iolat_stack_copy *copy, u64 address);

static inline bool iolat_copy_retain(struct iolat_stack_copy *copy)
{
	return copy->ranges && refcount_inc_not_zero(&copy->ranges->users);
}

static inline void iolat_copy_release(struct iolat_stack_copy *copy)
{
	iolat_ranges_put(copy->ranges);
}

static inline u64 iolat_register(const struct pt_regs *regs, unsigned int offset)
{
	return *(const u64 *)((const void *)regs + offset);
}

#endif
