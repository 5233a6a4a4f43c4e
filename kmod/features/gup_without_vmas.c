// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

long (*feature)(struct mm_struct *mm, unsigned long start, unsigned long count, unsigned int flags,
		struct page **pages, int *locked) = get_user_pages_remote;
