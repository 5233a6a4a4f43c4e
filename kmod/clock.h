/* SPDX-License-Identifier: GPL-2.0-only */
/* One clock for all CPUs, in nanoseconds. */
#ifndef IOLAT_KMOD_CLOCK_H
#define IOLAT_KMOD_CLOCK_H

#include <linux/jump_label.h>
#include <linux/math64.h>
#include <linux/ktime.h>

#include "arch.h"

DECLARE_STATIC_KEY_TRUE(iolat_clock_counts);
extern u64 iolat_clock_scale, iolat_clock_offset;

static __always_inline u64 iolat_now_by_counter(void)
{
	return mul_u64_u64_shr(iolat_arch_counter(), iolat_clock_scale, 32);
}

static __always_inline u64 iolat_now_by_kernel(void)
{
	return ktime_get_mono_fast_ns() + iolat_clock_offset;
}

static __always_inline u64 iolat_now(void)
{
	if (static_branch_likely(&iolat_clock_counts))
		return iolat_now_by_counter();
	return iolat_now_by_kernel();
}

/* Two CPUs' readings may be a little out of order. */
static __always_inline u64 iolat_elapsed(u64 from, u64 to)
{
	return max_t(s64, to - from, 0);
}

/* Only while nothing is watched. */
void iolat_clock_choose(bool counter_is_clock);
/* Leaves the counter, with no jump, if the kernel has lost trust in it. */
void iolat_clock_check(void);

#endif
