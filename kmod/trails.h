/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A thread's earlier walks, kept so that a repeated one only compares.
 *
 * A walk depends on nothing but its first ip and sp and the values that it reads, and each value
 * decides where it reads next. So the walks from one place form a tree. A trail is a run of reads
 * in it with the values once found. Where a value differs, or a register is read, a hash of that
 * spot and the value leads to the next trail. The last one has the stack, which is therefore exact.
 */
#ifndef IOLAT_KMOD_TRAILS_H
#define IOLAT_KMOD_TRAILS_H

#include <linux/hash.h>

#include "stacks.h"
#include "user_memory.h"

/* Slots are compared this many at a time. The last one is repeated to fill its group. */
#define IOLAT_SLOT_GROUP 4

struct iolat_trail {
	struct iolat_trail *next;
	u64 spot, value; /* the ip and sp, or the address of an earlier slot or trail and a value */
	struct iolat_slot *end;
	struct iolat_item *stack; /* NULL if a register is read next */
	struct iolat_row *row;	  /* of the last call made from here */
	u16 register_offset;
	u16 earlier_reads, count;
	struct iolat_slot slots[] __aligned(16);
};

/* Where the trails end for a stack that they do not hold. */
struct iolat_fork {
	u64 spot, value;
	const struct iolat_trail *trail; /* the last that was followed, or NULL */
};

static __always_inline struct iolat_trail **iolat_trail_bucket(const struct iolat_thread *thread,
							       u64 spot, u64 value)
{
	return thread->trails + (((spot + value) * GOLDEN_RATIO_64 >> 48) & thread->trail_mask);
}

#define IOLAT_COMPARE_SLOT(i)                                                            \
	do {                                                                             \
		unsafe_get_user(value, (const u64 __user *)slot[i].address, unreadable); \
		if (unlikely(value != slot[i].value)) {                                  \
			spot = (u64)(slot + (i));                                        \
			goto next_trail;                                                 \
		}                                                                        \
	} while (0)

/* Each slot's address passed access_ok() when it was first read. @fork may be NULL. */
static __always_inline struct iolat_trail *iolat_trail_follow(struct iolat_thread *thread,
							      struct pt_regs *regs,
							      struct iolat_fork *fork)
{
	u64 spot = instruction_pointer(regs), value = user_stack_pointer(regs);
	const struct iolat_slot *slot, *end;
	struct iolat_trail *trail = NULL;

	pagefault_disable();
	if (!user_access_begin((const u64 __user *)PAGE_SIZE, sizeof(u64)))
		goto out;
next_trail:
	if (fork)
		*fork = (struct iolat_fork){ spot, value, trail };
	trail = *iolat_trail_bucket(thread, spot, value);
	while (trail && unlikely(trail->spot != spot || trail->value != value))
		trail = trail->next;
	if (unlikely(!trail))
		goto done;
	for (slot = trail->slots, end = trail->end; slot < end; slot += IOLAT_SLOT_GROUP) {
		IOLAT_COMPARE_SLOT(0);
		IOLAT_COMPARE_SLOT(1);
		IOLAT_COMPARE_SLOT(2);
		IOLAT_COMPARE_SLOT(3);
	}
	if (likely(trail->stack))
		goto done;
	spot = (u64)trail;
	value = *(const u64 *)((const void *)regs + trail->register_offset);
	goto next_trail;
unreadable:
	trail = NULL;
	if (fork)
		fork->spot = 0;
done:
	user_access_end();
out:
	pagefault_enable();
	return trail;
}

/*
 * The stack of the current thread, which is in a system call, after iolat_thread_epoch().
 * Sets @trail to its last trail, or to NULL.
 */
struct iolat_item *iolat_stack_of_call(struct iolat_thread *thread, struct pt_regs *regs,
				       enum iolat_need need, struct iolat_trail **trail);

#endif
