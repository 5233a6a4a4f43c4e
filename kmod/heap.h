/* SPDX-License-Identifier: GPL-2.0-only */
/* What outlives an interval, such as threads and mappings. Any context may allocate and free. */
#ifndef IOLAT_KMOD_HEAP_H
#define IOLAT_KMOD_HEAP_H

#include <linux/sizes.h>

#include "pool.h"

#define IOLAT_HEAP_SMALLEST_BITS 6
#define IOLAT_HEAP_LARGEST_BITS 16
#define IOLAT_HEAP_LARGEST BIT(IOLAT_HEAP_LARGEST_BITS)

struct iolat_watch;

struct iolat_heap {
	struct iolat_pool pool;
	raw_spinlock_t lock;
	/* By power of two. A block shares no cache line with another. */
	struct iolat_chunk *free[IOLAT_HEAP_LARGEST_BITS - IOLAT_HEAP_SMALLEST_BITS + 1];
};

void iolat_heap_init(struct iolat_heap *heap);
/* Zeroed. The watch's end frees all. */
void *iolat_heap_alloc(struct iolat_watch *watch, size_t size);
void iolat_heap_free(struct iolat_watch *watch, void *block, size_t size);

#endif
