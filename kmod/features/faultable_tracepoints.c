// SPDX-License-Identifier: GPL-2.0-only
#include <linux/tracepoint.h>

void *feature = tracepoint_is_faultable;
