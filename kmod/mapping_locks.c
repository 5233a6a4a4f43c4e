// SPDX-License-Identifier: GPL-2.0-only

#include "compat.h"
#include "mapping_locks.h"

/* Another thread's mmap() holds the lock for a few microseconds. */
#define LOCK_ATTEMPTS 256

/* Not mmap_read_trylock(): its tracepoint takes a lock that sleeps on PREEMPT_RT. */
bool iolat_try_lock_mappings(struct mm_struct *mm)
{
	for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
		if (down_read_trylock(&mm->mmap_lock))
			return true;
		cpu_relax();
	}
	return false;
}

/* The mapping's own lock is free while other threads change other mappings. */
struct iolat_mapping iolat_mapping_try_lock(u64 address)
{
	struct mm_struct *mm = current->mm;
	struct iolat_mapping mapping = { .vma = iolat_vma_try_lock(mm, address) };

	if (!mapping.vma && iolat_try_lock_mappings(mm)) {
		mapping.vma = vma_lookup(mm, address);
		mapping.all_locked = true;
	}
	return mapping;
}

void iolat_mapping_unlock(struct iolat_mapping mapping)
{
	if (mapping.all_locked)
		up_read(&current->mm->mmap_lock);
	else if (mapping.vma)
		iolat_vma_unlock(mapping.vma);
}
