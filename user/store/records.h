/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The store's records, which are also the rows of a recording's tables: see schema.c. Fields of
 * type ref number an entry of the catalog, or are zero for none. Keys have no padding.
 */
#pragma once

#include "base/model.h"

typedef uint32_t ref;

struct frame_record {
	ref function, module, build_id, source_file;
	uint32_t source_line, flags;
	uint64_t offset;
};

constexpr size_t MAX_STACK_FRAMES = 4096;

struct stack_record {
	uint32_t complete;
	ref frames[]; /* innermost first */
};

struct actor_record {
	uint64_t process_serial, thread_serial;
	int32_t pid, tid;
	ref comm, cgroup;
	uint64_t part; /* which of the merged recordings; not saved */
};

struct call_key {
	ref actor, stack, file, device, syscall, request, error;
	uint16_t activity, class;
};

struct latency_record {
	uint64_t count, bytes, total_ns, min_ns, max_ns;
	const char *histogram; /* packed */
};

struct call_record {
	struct call_key key;
	struct latency_record latencies;
	uint64_t errors, slow_count;
	const char *waits; /* packed */
};

struct sample_record {
	struct sample_key {
		ref actor, user_stack, kernel_stack, syscall;
	} key;
	uint64_t cpu_ns;
};

struct span_record {
	ref actor;
	uint64_t start_ns, end_ns; /* for folded threads, wall_ns is more than lies between */
	uint64_t wall_ns, user_ns, syscall_ns, fault_ns, runqueue_ns, other_ns;
	uint64_t cpu_ns, context_switches;
};

struct device_key {
	ref device, disk;
	uint32_t operation;
};

struct device_record {
	struct device_key key;
	uint32_t max_queue_depth;
	struct latency_record latencies;
	uint64_t watched_bytes;
};

struct event_record {
	struct call_key key;
	uint64_t start_ns, duration_ns, blocked_ns;
	int64_t result, size, offset;
	const char *waits; /* packed */
	ref blocked_in, waker_comm, preemptor_comm;
	int32_t waker_tid, preemptor_tid;
	uint16_t began_before_watch;
	uint16_t waiting_for; /* in progress: the wait that goes on after duration_ns */
};

struct request_record {
	struct device_key key;
	uint32_t watched;
	uint64_t start_ns, duration_ns, bytes, sector;
};

struct process_record {
	uint64_t serial, parent_serial, start_ns, end_ns;
	int32_t pid;
	ref comm, command_line;
};

struct lost_record {
	ref kind;
	uint64_t count;
};

struct interval_record {
	uint64_t id, start_ns, end_ns;
};

struct watch_record {
	ref target, host, kernel, machine, system, tool_version;
	uint32_t cpus;
	uint16_t stacks, files, cpu, faults, devices, finished;
	int64_t started_unix_ns;
	uint64_t slow_ns, interval_ns, memory_bytes, duration_ns;
};

/* Room for a record of any table. */
union any_record {
	struct call_record call;
	struct event_record event;
	struct watch_record watch;
	struct interval_record interval;
};

/* Adds all but the histogram. */
static inline void latency_add(struct latency_record *sum, const struct latency_record *more)
{
	if (more->count && (!sum->count || more->min_ns < sum->min_ns))
		sum->min_ns = more->min_ns;
	if (more->max_ns > sum->max_ns)
		sum->max_ns = more->max_ns;
	sum->count += more->count;
	sum->bytes += more->bytes;
	sum->total_ns += more->total_ns;
}

void span_add(struct span_record *sum, const struct span_record *more);
