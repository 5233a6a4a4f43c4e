/* SPDX-License-Identifier: GPL-2.0-only */
/* The time between two calls of a thread. */
#ifndef IOLAT_KMOD_STRETCHES_H
#define IOLAT_KMOD_STRETCHES_H

#include "threads.h"

/* The stretch under way spent @ns at this stack. Safe in an interrupt. */
void iolat_stretch_note(struct iolat_thread *thread, struct iolat_item *stack, u64 ns);

/* Lists the stretch if it was slow, and forgets it. After iolat_thread_epoch(). */
void iolat_stretch_end(struct iolat_thread *thread, u64 now);

#endif
