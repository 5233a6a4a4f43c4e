// SPDX-License-Identifier: GPL-2.0-only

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
	placed = call->index / IOLAT_ABI_CALLS == IOLAT_ABI_32BIT ? (u32)result : result;

	switch (call->role) {
	case IOLAT_ROLE_MMAP:
		if (may_execute(third))
			iolat_space_learn(space, placed, placed + length);
		else
			iolat_space_forget(space, placed, placed + length);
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
