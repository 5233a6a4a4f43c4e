/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks in the kernel. Each set is registered only while a watch needs it. */
#ifndef IOLAT_KMOD_PROBES_H
#define IOLAT_KMOD_PROBES_H

#include <linux/tracepoint.h>

struct iolat_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

#define __IOLAT_PROBE(event, probe) \
	{ #event, (void *)(probe) + 0 * sizeof(check_trace_callback_type_##event(probe), 0) }
/* A tracepoint takes its probe as void *, so the compiler is made to check the signature here. */
#define IOLAT_PROBE(event, probe) __IOLAT_PROBE(event, probe)

struct iolat_hooks {
	u32 flag;		    /* the IOLAT_COLLECT_* that needs them, or 0 for every watch */
	struct iolat_probe *probes; /* ends with an empty one */
	int (*start)(void);
	void (*stop)(void); /* after the probes have all returned */
	unsigned int users;
};

extern struct iolat_hooks iolat_scratch_hooks, iolat_scheduler_hooks, iolat_lifecycle_hooks,
	iolat_syscall_hooks, iolat_uring_hooks, iolat_fault_hooks, iolat_block_hooks;

/* Both need iolat_watches_mutex. */
int iolat_hooks_get(u32 flags);
void iolat_hooks_put(u32 flags);

#endif
