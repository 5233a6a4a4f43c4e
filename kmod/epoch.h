/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that one interval gathers: rows, and the stacks, files and actors that they point at.
 *
 * Probes only ever add to the live epoch, with no lock. A drain makes the other epoch live, waits
 * for running probes, reads the sealed one and frees it whole. So nothing in an epoch needs a
 * reference count, and a watch's tenth day starts as empty as its first.
 */
#ifndef IOLAT_KMOD_EPOCH_H
#define IOLAT_KMOD_EPOCH_H

#include <linux/llist.h>
#include <linux/sizes.h>

#include "iolat_records.h"
#include "pool.h"

#define IOLAT_CHUNK_SIZE SZ_16K
#define IOLAT_LARGEST_ALLOCATION (IOLAT_CHUNK_SIZE - L1_CACHE_BYTES)

struct iolat_watch;
struct iolat_slowest;
struct iolat_row;

/* How many eighths of the watch's memory may be in use for an allocation to succeed. */
enum iolat_need {
	IOLAT_NEED_SPEED = 4, /* caches, and slow calls that only wait */
	IOLAT_NEED_DETAIL = 6,
	IOLAT_NEED_RESERVE = 8, /* what a slow call points at, and rows with their detail folded */
};

enum iolat_item_type {
	/* A key alone, in the form that a drain hands out. */
	IOLAT_ITEM_ACTOR,
	IOLAT_ITEM_FILE,
	IOLAT_ITEM_STACK,
	/* A key alone, which a drain converts. */
	IOLAT_ITEM_STACK_COPY,
	IOLAT_ITEM_KERNEL_STACK,
	/* A key, then counters. */
	IOLAT_ITEM_CALLS,
	IOLAT_ITEM_SAMPLES,
	IOLAT_ITEM_REQUESTS,
};

/* Epochs' serials are neither of these. */
#define IOLAT_EPOCH_NONE 0  /* the item lasts as long as the watch */
#define IOLAT_EPOCH_CLONE 1 /* it was moved out of a sealed epoch, or made by a drain */

struct iolat_item {
	struct iolat_item *next;
	u32 hash;
	u16 size; /* of the key, which zeros pad to a multiple of 8 bytes */
	u8 type;
	u32 epoch;
	u32 id_epoch; /* the drain in which it has @id */
	u32 id;
	u64 key[];
};

struct iolat_arena {
	void *next, *end;
};

struct iolat_epoch {
	struct iolat_watch *watch;
	u32 serial;
	u32 bucket_shift;
	struct iolat_item **buckets;
	unsigned long *used_buckets; /* so that a quiet interval costs a drain next to nothing */
	struct iolat_arena __percpu *arenas;
	struct iolat_row **last_resort; /* by call, under watch->rows_lock */
	bool has_last_resort;
	struct iolat_slowest *slowest;
	struct iolat_item *spent_clones; /* that its drain found nobody holding */

	struct llist_head chunks ____cacheline_aligned;
	atomic_long_t bytes;
	struct llist_head events;
	u64 start;
};

/* A pointer to an item that may have to outlive its epoch, such as a blocked call's file. */
struct iolat_held {
	struct iolat_item *item;
	struct iolat_item *clone; /* the drain's own */
};

int iolat_epoch_init(struct iolat_epoch *epoch, struct iolat_watch *watch);
void iolat_epoch_destroy(struct iolat_epoch *epoch);
/* Frees all that the epoch gathered. No probe may still see it. */
void iolat_epoch_empty(struct iolat_epoch *epoch);

/* Whole cache lines, not zeroed. */
void *iolat_epoch_alloc(struct iolat_epoch *epoch, size_t size, enum iolat_need need);

struct iolat_key {
	void *bytes; /* aligned, with room for the padding, which interning writes */
	size_t size;
	enum iolat_item_type type;
	size_t counters_size; /* these follow the key, and start at zero */
};

/* Finds or adds an item. Two CPUs may each add the same one, which costs only memory. */
struct iolat_item *iolat_intern(struct iolat_epoch *epoch, const struct iolat_key *key,
				enum iolat_need need);

/* @item itself if it lasts as long as @epoch, or else its equal there, or what stands for it. */
struct iolat_item *iolat_adopt(struct iolat_epoch *epoch, struct iolat_item *item,
			       enum iolat_need need);

/* Items outside any epoch. Both take the key only. */
struct iolat_item *iolat_item_lasting(struct iolat_watch *watch, const struct iolat_key *key);
struct iolat_item *iolat_item_clone(const struct iolat_key *key);
/* No probe may still see it. */
void iolat_item_free_clone(struct iolat_item *clone);

/* For a drain: moves the item out of @sealed, if it is there. */
void iolat_held_keep(struct iolat_held *held, struct iolat_epoch *sealed);

static inline void *iolat_key_of(const struct iolat_item *item)
{
	return (void *)item->key;
}

static inline size_t iolat_epoch_buckets(const struct iolat_epoch *epoch)
{
	return 1UL << (32 - epoch->bucket_shift);
}

/* Stops at the first error. Safe on the live epoch too, under the watch's mutex. */
int iolat_epoch_visit(struct iolat_epoch *epoch, int (*visit)(struct iolat_item *item, void *data),
		      void *data);

#endif
