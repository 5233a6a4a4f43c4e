// SPDX-License-Identifier: GPL-2.0-only

#include "probes.h"
#include "scratch.h"

struct iolat_scratch __percpu *iolat_scratches[2] __read_mostly;

static void free_scratches(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(iolat_scratches); i++)
		free_percpu(iolat_scratches[i]);
}

static int allocate_scratches(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(iolat_scratches); i++)
		iolat_scratches[i] = alloc_percpu(struct iolat_scratch);
	if (iolat_scratches[0] && iolat_scratches[1])
		return 0;
	free_scratches();
	return -ENOMEM;
}

struct iolat_hooks iolat_scratch_hooks = { .start = allocate_scratches, .stop = free_scratches };
