/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The executable mappings of an address space, where an interrupt can read them.
 *
 * The ranges are a cache of the kernel's VMAs. The calls that change mappings keep it up to date,
 * and a system call's walk asks the kernel about any address that it lacks.
 */
#ifndef IOLAT_KMOD_SPACES_H
#define IOLAT_KMOD_SPACES_H

#include <linux/refcount.h>
#include <linux/spinlock.h>

#include "binaries.h"

struct mm_struct;
struct vm_area_struct;

struct iolat_range {
	u64 start, end;
	u64 frame;		     /* the frame of the address @start */
	struct iolat_binary *binary; /* NULL for JIT code */
};

/* Never changed, so children and stack copies share it. Freed after an RCU grace period. */
struct iolat_ranges {
	refcount_t users;
	u32 count;
	u32 capacity;
	struct iolat_watch *watch;
	struct rcu_head rcu;
	struct iolat_range ranges[];
};

struct iolat_space {
	struct iolat_ranges *ranges; /* or NULL */
	/* Changes when an address or a descriptor may mean something else than it did. */
	u32 generation;
	/* Addresses that changed while the kernel's mappings could not be read. */
	u64 unread_start, unread_end;
	raw_spinlock_t lock;
	refcount_t users;
	struct iolat_watch *watch;
	pid_t pid;
};

/* With the ranges of @parent, or with none read yet. */
struct iolat_space *iolat_space_new(struct iolat_watch *watch, struct iolat_space *parent,
				    pid_t pid);
void iolat_space_put(struct iolat_space *space);
void iolat_space_flush_caches(struct iolat_space *space);

/* The caller holds the lock of @mm. */
void iolat_space_read(struct iolat_space *space, struct mm_struct *mm, u64 start, u64 end);

/* These are for the current task's own space, in a probe with interrupts on. */
void iolat_space_forget(struct iolat_space *space, u64 start, u64 end);
/* Fails while another thread has the kernel's mappings locked. A later walk then tries again. */
bool iolat_space_learn(struct iolat_space *space, u64 start, u64 end);
/* Takes a mapping of code on the caller's word. */
void iolat_space_tell(struct iolat_space *space, struct vm_area_struct *vma);
/* Returns whether the ranges now hold the address. */
bool iolat_space_ask(struct iolat_space *space, u64 address);

static inline void iolat_space_catch_up(struct iolat_space *space)
{
	if (unlikely(READ_ONCE(space->unread_end)))
		iolat_space_learn(space, READ_ONCE(space->unread_start),
				  READ_ONCE(space->unread_end));
}

/* The first range that ends after @address, or NULL. */
static inline const struct iolat_range *iolat_range_after(const struct iolat_ranges *ranges,
							  u64 address)
{
	u32 low = 0, high = ranges ? ranges->count : 0;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (ranges->ranges[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return ranges && low < ranges->count ? &ranges->ranges[low] : NULL;
}

static inline const struct iolat_range *iolat_range_of(const struct iolat_ranges *ranges,
						       u64 address)
{
	const struct iolat_range *range = iolat_range_after(ranges, address);

	return range && range->start <= address ? range : NULL;
}

/* Adds a user to the space's ranges. NULL if it has none. */
struct iolat_ranges *iolat_ranges_get(struct iolat_space *space);
void iolat_ranges_put(struct iolat_ranges *ranges);

#endif
