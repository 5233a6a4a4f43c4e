// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hrtimer.h>

void *feature = hrtimer_setup;
