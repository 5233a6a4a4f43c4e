/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples of where watched threads compute. */
#ifndef IOLAT_KMOD_SAMPLER_H
#define IOLAT_KMOD_SAMPLER_H

#include "threads.h"

struct iolat_sample_key {
	struct iolat_item *actor, *stack, *kernel_stack;
	u64 call;
};

struct iolat_sample_row {
	struct iolat_sample_key key;
	u64 cpu_ns;
};

int iolat_sampler_start(void);
void iolat_sampler_stop(void);

/* These need interrupts off. @first is what this CPU runs from now on, or NULL. */
void iolat_sampler_follow(struct iolat_thread *first, u64 now);
/* Notes a wait in the thread's stretch as soon as it runs again, when its stack can be read. */
void iolat_sampler_place_wait(struct iolat_thread *thread, u64 ns);

#endif
