/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Memory that probes can take: chunks of one size, allocated ahead of need. The kernel's own
 * allocators may sleep on PREEMPT_RT, and take locks that the scheduler's tracepoints run under.
 */
#ifndef IOLAT_KMOD_POOL_H
#define IOLAT_KMOD_POOL_H

#include <linux/list.h>
#include <linux/spinlock.h>

struct iolat_chunk {
	struct iolat_chunk *next;
};

struct iolat_pool {
	raw_spinlock_t lock;
	struct iolat_chunk *free;
	size_t chunk_size;
	size_t used, size, limit;
	struct list_head slabs;
};

void iolat_pool_init(struct iolat_pool *pool, size_t chunk_size, size_t limit);
void iolat_pool_destroy(struct iolat_pool *pool);

/* Sleeps, one caller at a time. Grows the pool to @size, or as far as its limit allows. */
int iolat_pool_grow(struct iolat_pool *pool, size_t size);
int iolat_pool_top_up(struct iolat_pool *pool);

/* Fails if more than @share of the pool would then be in use. */
void *iolat_pool_take(struct iolat_pool *pool, size_t share);
void iolat_pool_give(struct iolat_pool *pool, struct iolat_chunk *chunk);

/* KASAN cannot see inside a pool, so on its kernels freed memory is filled with bad pointers. */
void iolat_poison(void *memory, size_t size);

static inline bool iolat_pool_is_low(const struct iolat_pool *pool)
{
	size_t size = READ_ONCE(pool->size);

	return READ_ONCE(pool->used) > size / 2 && size < pool->limit;
}

#endif
