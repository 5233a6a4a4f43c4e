/* SPDX-License-Identifier: GPL-2.0-only */
/* What the eBPF peer shares with its loader. */
#pragma once

#include <linux/types.h>

#define BUCKETS 160

/* Each of these adds work. The verifier removes the code of those that are off. */
struct settings {
	int only_tgid; /* 0 follows descendants, which costs other tasks a lookup */
	int stacks;    /* key by stack */
	int paths;     /* and by the path in the second argument */
	int files;     /* and by the open file in the first argument */
	int waits;     /* and keep the time off the CPU apart */
};

struct thread {
	__u64 start, argument, switched_out, off_cpu;
	__u32 syscall, watched;
};

struct histogram {
	__u64 count, total, min, max, off_cpu;
	__u32 syscall;
	__u32 bucket[BUCKETS];
};
