/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics, in tables whose members share their labels. docs/serve.md lists them for users. */
#pragma once

#include "serve/family.h"

struct call_totals {
	struct histogram durations;
	uint64_t errors, bytes, slow, cpu_ns, wait_ns[IOLAT_WAITS];
};

enum thread_state {
	STATE_USER,
	STATE_SYSCALL,
	STATE_FAULT,
	STATE_RUNQUEUE,
	STATE_OTHER,
	STATES
};

struct thread_totals {
	uint64_t state_ns[STATES], cpu_ns, context_switches, oldest_call_ns;
};

struct device_totals {
	struct histogram durations;
	uint64_t bytes, watched_bytes;
};

struct watch_totals {
	uint64_t watched_ns, label_sets, label_set_limit;
};

enum metric_table {
	OF_CALLS,
	OF_THREADS,
	OF_DEVICES,
	OF_LOSSES,
	OF_WATCH,
	OF_BUILD,
	METRIC_TABLES
};

extern const struct metric_layout {
	const struct family *families;
	size_t totals_size;
} metric_tables[METRIC_TABLES];
