// SPDX-License-Identifier: GPL-2.0-only

#include "watch.h"

/* Twice what IOLAT_MAX_THREADS take, each a process of its own. */
#define HEAP_LIMIT SZ_1G

void iolat_heap_init(struct iolat_heap *heap)
{
	iolat_pool_init(&heap->pool, IOLAT_HEAP_LARGEST, HEAP_LIMIT);
	raw_spin_lock_init(&heap->lock);
}

static unsigned int bits_of(size_t size)
{
	return max_t(unsigned int, order_base_2(size), IOLAT_HEAP_SMALLEST_BITS);
}

static void push_block(struct iolat_chunk **list, struct iolat_chunk *block)
{
	block->next = *list;
	*list = block;
}

static void refill(struct iolat_pool *pool, struct iolat_chunk **list, size_t block_size)
{
	void *chunk = iolat_pool_take(pool, pool->limit);

	for (size_t offset = 0; chunk && offset < IOLAT_HEAP_LARGEST; offset += block_size)
		push_block(list, chunk + offset);
}

void *iolat_heap_alloc(struct iolat_watch *watch, size_t size)
{
	struct iolat_heap *heap = &watch->heap;
	struct iolat_chunk **list, *block;
	unsigned long flags;

	if (size > IOLAT_HEAP_LARGEST)
		return NULL;
	list = &heap->free[bits_of(size) - IOLAT_HEAP_SMALLEST_BITS];
	raw_spin_lock_irqsave(&heap->lock, flags);
	if (!*list)
		refill(&heap->pool, list, BIT(bits_of(size)));
	block = *list;
	if (block)
		*list = block->next;
	raw_spin_unlock_irqrestore(&heap->lock, flags);

	if (iolat_pool_is_low(&heap->pool))
		iolat_worker_wake(&watch->worker);
	return block ? memset((void *)block, 0, size) : NULL;
}

void iolat_heap_free(struct iolat_watch *watch, void *block, size_t size)
{
	struct iolat_heap *heap = &watch->heap;
	unsigned long flags;

	if (!block)
		return;
	iolat_poison(block, size);
	raw_spin_lock_irqsave(&heap->lock, flags);
	push_block(&heap->free[bits_of(size) - IOLAT_HEAP_SMALLEST_BITS], block);
	raw_spin_unlock_irqrestore(&heap->lock, flags);
}
