// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mutex.h>

#include "clock.h"

DEFINE_STATIC_KEY_TRUE(iolat_clock_counts);
u64 iolat_clock_scale __read_mostly, iolat_clock_offset __read_mostly;

static DEFINE_MUTEX(clock_mutex);

void iolat_clock_choose(bool counter_is_clock)
{
	u32 khz = counter_is_clock ? iolat_arch_counter_khz() : 0;

	mutex_lock(&clock_mutex);
	iolat_clock_offset = 0;
	if (khz) {
		iolat_clock_scale = div_u64((u64)NSEC_PER_MSEC << 32, khz);
		static_branch_enable(&iolat_clock_counts);
	} else {
		static_branch_disable(&iolat_clock_counts);
	}
	mutex_unlock(&clock_mutex);
}

void iolat_clock_check(void)
{
	mutex_lock(&clock_mutex);
	if (static_key_enabled(&iolat_clock_counts) && !iolat_arch_counter_khz()) {
		iolat_clock_offset = iolat_now() - ktime_get_mono_fast_ns();
		static_branch_disable(&iolat_clock_counts);
	}
	mutex_unlock(&clock_mutex);
}
