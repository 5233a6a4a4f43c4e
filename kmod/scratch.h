/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffers too large for a kernel stack. */
#ifndef IOLAT_KMOD_SCRATCH_H
#define IOLAT_KMOD_SCRATCH_H

#include <linux/percpu.h>
#include <linux/preempt.h>

#include "iolat_records.h"

#define IOLAT_STACK_FRAMES 256
#define IOLAT_KERNEL_FRAMES 48
/* As many as one allocation in an epoch holds. */
#define IOLAT_MOST_READS 1000
#define IOLAT_COPY_WORDS 2000
/* A directory and a path below it. */
#define IOLAT_LONGEST_NAME (2 * IOLAT_PATH_SIZE)

/* A value that a walk read, and where. An address below PAGE_SIZE is an offset in the registers. */
struct iolat_slot {
	u64 address, value;
};

struct iolat_scratch {
	u64 stack[sizeof(struct iolat_stack) / sizeof(u64) + IOLAT_STACK_FRAMES];
	union {
		struct iolat_slot reads[IOLAT_MOST_READS];
		u64 copy[IOLAT_COPY_WORDS];
		unsigned long kernel_stack[2 * IOLAT_KERNEL_FRAMES];
		struct {
			u64 file[(sizeof(struct iolat_file) + IOLAT_LONGEST_NAME) / sizeof(u64) +
				 2];
			char text[IOLAT_PATH_SIZE];
		};
	};
};

extern struct iolat_scratch __percpu *iolat_scratches[2];

/* A task's probe has preemption off. Any other context has interrupts off. */
static inline struct iolat_scratch *iolat_scratch(void)
{
	return this_cpu_ptr(iolat_scratches[!in_task()]);
}

#endif
