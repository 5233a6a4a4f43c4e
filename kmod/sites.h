/* SPDX-License-Identifier: GPL-2.0-only */
/* Where in the kernel a thread blocks, and what it waits for there. */
#ifndef IOLAT_KMOD_SITES_H
#define IOLAT_KMOD_SITES_H

#include "threads.h"

/* For the current task as it leaves its CPU: sets waiting_for and blocked_in. */
void iolat_site_find(struct iolat_thread *thread, unsigned int state);

/* By the functions on a kernel stack. */
enum iolat_wait iolat_wait_of(const unsigned long *addresses, unsigned int depth,
			      unsigned int state, bool in_iowait);

/* How many of the outermost frames belong to the entry into the kernel. */
u32 iolat_entry_frames(const unsigned long *addresses, unsigned int depth);

#endif
