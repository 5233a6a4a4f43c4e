// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/mman.h>

#include "calls.h"

static bool may_execute(u64 protection)
{
	return (protection & PROT_EXEC) ||
	       ((protection & PROT_READ) && (current->personality & READ_IMPLIES_EXEC));
}

/* mprotect() never changes what backs an address, so a JIT's flips change nothing here. */
static bool is_known(struct iolat_space *space, u64 start, u64 end)
{
	const struct iolat_range *range = iolat_range_of(READ_ONCE(space->ranges), start);

	return range && range->end >= end;
}

static bool is_32bit_call(const struct iolat_call *call)
{
	return call->index / IOLAT_ABI_CALLS == IOLAT_ABI_32BIT;
}

/* A library's code may run at once, and be gone before the kernel's mappings can be read. */
static noinline void tell_from_arguments(struct iolat_space *space, const struct iolat_call *call,
					 struct pt_regs *regs, u64 start, u64 end)
{
	u64 flags = iolat_argument(call, regs, 4), offset = iolat_argument(call, regs, 6);
	struct file *file = flags & MAP_ANONYMOUS ? NULL : fget(iolat_argument(call, regs, 5));
	bool writes_file = file && (flags & MAP_SHARED) && (file->f_mode & FMODE_WRITE);
	struct vm_area_struct vma = {
		.vm_mm = current->mm,
		.vm_start = start,
		.vm_end = end,
		.vm_flags = writes_file ? VM_SHARED : 0,
		.vm_file = file,
		/* mmap2() counts in units of 4 KiB, whatever the size of a page. */
		.vm_pgoff = (is_32bit_call(call) ? offset * SZ_4K : offset) >> PAGE_SHIFT,
	};

	if (file || (flags & MAP_ANONYMOUS))
		iolat_space_tell(space, &vma);
	else
		iolat_space_forget(space, start, end);
	if (file)
		fput(file);
}

void iolat_mappings_changed(struct iolat_thread *thread, const struct iolat_call *call,
			    struct pt_regs *regs, long result)
{
	struct iolat_space *space = thread->space;
	u64 start, length, placed, third;

	if (call->role == IOLAT_ROLE_CHROOT)
		iolat_space_flush_caches(space);
	if (call->role < IOLAT_ROLE_MMAP || !(thread->watch->flags & IOLAT_COLLECT_STACKS))
		return;
	start = iolat_arch_data_address(iolat_argument(call, regs, 1));
	length = PAGE_ALIGN(iolat_argument(call, regs, 2));
	third = iolat_argument(call, regs, 3);
	placed = is_32bit_call(call) ? (u32)result : result;

	switch (call->role) {
	case IOLAT_ROLE_MMAP:
		if (!may_execute(third))
			iolat_space_forget(space, placed, placed + length);
		else if (!iolat_space_learn(space, placed, placed + length))
			tell_from_arguments(space, call, regs, placed, placed + length);
		break;
	case IOLAT_ROLE_MUNMAP:
		iolat_space_forget(space, start, start + length);
		break;
	case IOLAT_ROLE_MPROTECT:
		if (may_execute(third) && !is_known(space, start, start + length))
			iolat_space_learn(space, start, start + length);
		break;
	case IOLAT_ROLE_MREMAP:
		iolat_space_forget(space, start, start + length);
		iolat_space_forget(space, placed, placed + PAGE_ALIGN(third));
		break;
	default:
		iolat_space_learn(space, 0, ULONG_MAX);
	}
}
