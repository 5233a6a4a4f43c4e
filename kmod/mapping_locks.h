/* SPDX-License-Identifier: GPL-2.0-only */
/* Locking the current task's mappings with no wait, in a probe with interrupts on. */
#ifndef IOLAT_KMOD_MAPPING_LOCKS_H
#define IOLAT_KMOD_MAPPING_LOCKS_H

#include <linux/mm.h>

struct iolat_mapping {
	/* NULL if nothing is mapped there, or if another thread has it locked. */
	struct vm_area_struct *vma;
	bool all_locked;
};

/* up_read() releases it. */
bool iolat_try_lock_mappings(struct mm_struct *mm);

struct iolat_mapping iolat_mapping_try_lock(u64 address);
void iolat_mapping_unlock(struct iolat_mapping mapping);

#endif
