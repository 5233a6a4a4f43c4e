// SPDX-License-Identifier: GPL-2.0-only

#include "mapping_locks.h"
#include "spaces.h"
#include "watch.h"

#define MOST_RANGES \
	((IOLAT_HEAP_LARGEST - sizeof(struct iolat_ranges)) / sizeof(struct iolat_range))

static void free_ranges(struct rcu_head *rcu)
{
	struct iolat_ranges *ranges = container_of(rcu, struct iolat_ranges, rcu);

	for (u32 i = 0; i < ranges->count; i++) {
		if (ranges->ranges[i].binary)
			iolat_binary_put(ranges->watch, ranges->ranges[i].binary);
	}
	iolat_heap_free(ranges->watch, ranges, struct_size(ranges, ranges, ranges->capacity));
}

void iolat_ranges_put(struct iolat_ranges *ranges)
{
	if (ranges && refcount_dec_and_test(&ranges->users))
		call_rcu(&ranges->rcu, free_ranges);
}

struct iolat_ranges *iolat_ranges_get(struct iolat_space *space)
{
	struct iolat_ranges *ranges;

	rcu_read_lock();
	do
		ranges = READ_ONCE(space->ranges);
	while (ranges && !refcount_inc_not_zero(&ranges->users));
	rcu_read_unlock();
	return ranges;
}

struct iolat_space *iolat_space_new(struct iolat_watch *watch, struct iolat_space *parent,
				    pid_t pid)
{
	struct iolat_space *space = iolat_heap_alloc(watch, sizeof(*space));

	if (!space)
		return NULL;
	raw_spin_lock_init(&space->lock);
	refcount_set(&space->users, 1);
	space->watch = watch;
	space->pid = pid;
	if (parent && !READ_ONCE(parent->unread_end))
		space->ranges = iolat_ranges_get(parent);
	else if (watch->flags & IOLAT_COLLECT_STACKS)
		space->unread_end = ULONG_MAX;
	return space;
}

void iolat_space_put(struct iolat_space *space)
{
	if (!space || !refcount_dec_and_test(&space->users))
		return;
	iolat_ranges_put(space->ranges);
	iolat_heap_free(space->watch, space, sizeof(*space));
}

void iolat_space_flush_caches(struct iolat_space *space)
{
	raw_spin_lock(&space->lock);
	WRITE_ONCE(space->generation, space->generation + 1);
	raw_spin_unlock(&space->lock);
}

static void append_part(struct iolat_ranges *ranges, const struct iolat_range *whole, u64 start,
			u64 end)
{
	struct iolat_range part = *whole;

	part.start = max(start, whole->start);
	part.end = min(end, whole->end);
	part.frame += part.start - whole->start;
	if (part.start >= part.end || ranges->count == ranges->capacity)
		return;
	if (part.binary)
		atomic_inc(&part.binary->users);
	ranges->ranges[ranges->count++] = part;
}

static void append_old(struct iolat_ranges *ranges, const struct iolat_ranges *old, u64 start,
		       u64 end)
{
	for (u32 i = 0; old && i < old->count; i++)
		append_part(ranges, &old->ranges[i], start, end);
}

static void append_vma(struct iolat_space *space, struct iolat_ranges *ranges,
		       struct vm_area_struct *vma, u64 start, u64 end)
{
	struct iolat_range range = { .start = vma->vm_start, .end = vma->vm_end };
	u64 offset = vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0;

	range.binary = iolat_binary_of(space->watch, vma, space->pid);
	if (IS_ERR(range.binary))
		return;
	if (!range.binary)
		offset = range.start;
	range.frame = range.binary ? range.binary->frame_base :
				     (u64)IOLAT_BINARY_JIT << IOLAT_OFFSET_BITS;
	range.frame += offset;
	if (offset <= IOLAT_OFFSET_MASK && range.end - range.start <= IOLAT_OFFSET_MASK - offset)
		append_part(ranges, &range, start, end);
	if (range.binary)
		iolat_binary_put(space->watch, range.binary);
}

/* With @ranges NULL, only counts them. */
static u32 append_vmas(struct iolat_space *space, struct iolat_ranges *ranges, struct mm_struct *mm,
		       u64 start, u64 end)
{
	struct vm_area_struct *vma;
	u32 count = 0;

	VMA_ITERATOR(iterator, mm, start);

	for_each_vma_range(iterator, vma, end) {
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		if (ranges)
			append_vma(space, ranges, vma, start, end);
		if (++count == MOST_RANGES)
			break;
	}
	return count;
}

static void mark_unread(struct iolat_space *space, u64 start, u64 end)
{
	raw_spin_lock(&space->lock);
	WRITE_ONCE(space->unread_start,
		   space->unread_end ? min(space->unread_start, start) : start);
	WRITE_ONCE(space->unread_end, max(space->unread_end, end));
	raw_spin_unlock(&space->lock);
}

static bool overlaps(const struct iolat_ranges *ranges, u64 start, u64 end)
{
	const struct iolat_range *range = iolat_range_after(ranges, start);

	return range && range->start < end;
}

/* Replaces the ranges between @start and @end with those of @mm, or else with @told, if any. */
static void replace(struct iolat_space *space, struct mm_struct *mm, struct vm_area_struct *told,
		    u64 start, u64 end)
{
	struct iolat_ranges *old = space->ranges, *kept = old, *ranges;
	u32 added = mm ? append_vmas(space, NULL, mm, start, end) : !!told;
	bool removed = overlaps(old, start, end);
	/* One old range may be cut in two. */
	u32 capacity = added + (old ? old->count + 1 : 0);

	if (mm && start <= space->unread_start && end >= space->unread_end)
		WRITE_ONCE(space->unread_end, 0);
	if (!added && !removed)
		return;
	if (capacity > MOST_RANGES) {
		kept = NULL;
		capacity = added;
	}
	ranges = iolat_heap_alloc(space->watch, struct_size(ranges, ranges, capacity));
	if (ranges) {
		refcount_set(&ranges->users, 1);
		ranges->capacity = capacity;
		ranges->watch = space->watch;
		append_old(ranges, kept, 0, start);
		if (told)
			append_vma(space, ranges, told, start, end);
		else if (added)
			append_vmas(space, ranges, mm, start, end);
		append_old(ranges, kept, end, ULONG_MAX);
	}
	/* Walks read the ranges with no lock, and must see them before the new generation. */
	smp_store_release(&space->ranges, ranges);
	if (removed || !ranges || kept != old) /* as above */
		smp_store_release(&space->generation, space->generation + 1);
	iolat_ranges_put(old);
}

void iolat_space_read(struct iolat_space *space, struct mm_struct *mm, u64 start, u64 end)
{
	if (start >= end)
		return;
	raw_spin_lock(&space->lock);
	replace(space, mm, NULL, start, end);
	raw_spin_unlock(&space->lock);
}

void iolat_space_tell(struct iolat_space *space, struct vm_area_struct *vma)
{
	if (vma->vm_start >= vma->vm_end)
		return;
	raw_spin_lock(&space->lock);
	replace(space, NULL, vma, vma->vm_start, vma->vm_end);
	raw_spin_unlock(&space->lock);
}

bool iolat_space_learn(struct iolat_space *space, u64 start, u64 end)
{
	struct mm_struct *mm = current->mm;

	if (!iolat_try_lock_mappings(mm)) {
		mark_unread(space, start, end);
		return false;
	}
	iolat_space_read(space, mm, start, end);
	up_read(&mm->mmap_lock);
	return true;
}

void iolat_space_forget(struct iolat_space *space, u64 start, u64 end)
{
	if (overlaps(READ_ONCE(space->ranges), start, end))
		iolat_space_read(space, NULL, start, end);
}

bool iolat_space_ask(struct iolat_space *space, u64 address)
{
	struct iolat_mapping mapping = iolat_mapping_try_lock(address);

	if (mapping.vma && (mapping.vma->vm_flags & VM_EXEC))
		iolat_space_tell(space, mapping.vma);
	iolat_mapping_unlock(mapping);
	return iolat_range_of(READ_ONCE(space->ranges), address);
}
