// SPDX-License-Identifier: GPL-2.0-only

#include <linux/poison.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "pool.h"

#define SLAB_SIZE SZ_1M
/* A large pool grows by this much, and a small one doubles. */
#define MOST_GROWTH SZ_256M

struct pool_slab {
	struct list_head link;
	void *memory;
};

void iolat_pool_init(struct iolat_pool *pool, size_t chunk_size, size_t limit)
{
	raw_spin_lock_init(&pool->lock);
	pool->chunk_size = chunk_size;
	pool->limit = round_down(limit, chunk_size);
	INIT_LIST_HEAD(&pool->slabs);
}

void iolat_pool_destroy(struct iolat_pool *pool)
{
	struct pool_slab *slab, *next;

	list_for_each_entry_safe(slab, next, &pool->slabs, link) {
		kvfree(slab->memory);
		kfree(slab);
	}
}

static void push_chunk(struct iolat_pool *pool, struct iolat_chunk *chunk, size_t *counter,
		       long change)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	chunk->next = pool->free;
	pool->free = chunk;
	WRITE_ONCE(*counter, *counter + change);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
}

static int add_slab(struct iolat_pool *pool, size_t size)
{
	struct pool_slab *slab = kmalloc(sizeof(*slab), GFP_KERNEL);

	if (!slab)
		return -ENOMEM;
	/* A watch that cannot grow folds its detail. That is no reason to kill a process. */
	slab->memory = kvmalloc(size, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!slab->memory) {
		kfree(slab);
		return -ENOMEM;
	}
	list_add(&slab->link, &pool->slabs);
	for (size_t offset = 0; offset < size; offset += pool->chunk_size)
		push_chunk(pool, slab->memory + offset, &pool->size, pool->chunk_size);
	return 0;
}

int iolat_pool_grow(struct iolat_pool *pool, size_t size)
{
	int error = 0;

	size = min(round_up(size, pool->chunk_size), pool->limit);
	while (!error && pool->size < size)
		error = add_slab(pool, min_t(size_t, size - pool->size, SLAB_SIZE));
	return error;
}

int iolat_pool_top_up(struct iolat_pool *pool)
{
	if (!iolat_pool_is_low(pool))
		return 0;
	return iolat_pool_grow(pool, pool->size + min_t(size_t, pool->size, MOST_GROWTH));
}

void iolat_poison(void *memory, size_t size)
{
	if (IS_ENABLED(CONFIG_KASAN))
		memset(memory, POISON_FREE, size);
}

void *iolat_pool_take(struct iolat_pool *pool, size_t share)
{
	struct iolat_chunk *chunk;
	unsigned long flags;

	/* A full pool is asked at every call, and must not make every CPU take its lock. */
	if (READ_ONCE(pool->used) + pool->chunk_size > share)
		return NULL;
	raw_spin_lock_irqsave(&pool->lock, flags);
	chunk = pool->free;
	if (chunk) {
		pool->free = chunk->next;
		WRITE_ONCE(pool->used, pool->used + pool->chunk_size);
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return chunk;
}

void iolat_pool_give(struct iolat_pool *pool, struct iolat_chunk *chunk)
{
	iolat_poison(chunk, pool->chunk_size);
	push_chunk(pool, chunk, &pool->used, -pool->chunk_size);
}
