/* SPDX-License-Identifier: GPL-2.0-only */
/* What a watch measures. Times are nanoseconds, and instants count from the start of the watch. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "iolat_histogram.h"
#include "iolat_waits.h"

/* The value that stands for detail that did not fit in memory. */
constexpr char OTHER[] = "(other)";

enum call_class : uint8_t {
	CLASS_READ,
	CLASS_WRITE,
	CLASS_FLUSH,
	CLASS_METADATA,
	CLASS_NETWORK,
	CLASS_MEMORY,
	CLASS_PROCESS,
	CLASS_WAIT,
	CLASS_OTHER,
	CLASS_COUNT,
};

/* The names that users see and type. */
extern const char *const class_names[CLASS_COUNT];
extern const char *const wait_names[IOLAT_WAITS];
/* The same waits as a report words them, such as "file lock". */
extern const char *const wait_words[IOLAT_WAITS];

enum activity : uint8_t {
	ACTIVITY_SYSCALL,
	ACTIVITY_FAULT,	  /* major_fault, outside any call */
	ACTIVITY_ASYNC,	  /* an io_uring request: it overlaps its thread's other time */
	ACTIVITY_STRETCH, /* between two calls; only ever a slow event */
};

/* Zero is no stack. */
typedef int64_t stack_id;

/* Who. Serials are unique in a watch, where PIDs are not. All zero, with comm OTHER, if folded. */
struct actor {
	uint64_t process_serial, thread_serial;
	int32_t pid, tid;
	const char *comm;
	const char *cgroup;
};

/* What, where from and on what. Strings may be null, and need not be UTF-8. */
struct call {
	enum activity activity;
	enum call_class class;
	const char *syscall; /* null for a stretch */
	const char *request;
	const char *error;
	const char *file;
	const char *device;
	stack_id stack;
};

struct latencies {
	uint64_t count, bytes, total_ns, min_ns, max_ns;
	const struct iolat_bucket *buckets;
	size_t bucket_count;
};

/* Calls that returned in one interval. The same key may come more than once. */
struct call_row {
	struct actor actor;
	struct call call; /* with an error, all of the row's calls failed with it... */
	uint64_t errors;  /* ...except in a folded row, whose error is OTHER */
	struct latencies latencies;
	uint64_t slow_count;	       /* at or over the watch's slow_ns */
	uint64_t wait_ns[IOLAT_WAITS]; /* the rest of total_ns was on a CPU */
};

struct peer {
	int32_t tid;
	const char *comm; /* null for nobody */
};

/* One slow call, slow stretch or call in progress. */
struct event {
	struct actor actor;
	struct call call;
	uint64_t start_ns, duration_ns;
	bool began_before_watch; /* then it is timed from when its thread was first watched */
	int64_t result; /* a negative errno on failure; none for a stretch or a call in progress */
	int64_t size, offset; /* the call's arguments, or -1 */
	uint64_t wait_ns[IOLAT_WAITS];
	stack_id blocked_in; /* the kernel stack of the longest wait */
	uint64_t blocked_ns; /* and that wait's length */
	struct peer woken_by, preempted_by;
};

/* CPU time sampled at one place in one interval. */
struct sample_row {
	struct actor actor;
	stack_id user_stack;
	stack_id kernel_stack; /* zero in user mode */
	const char *syscall;   /* the call under way, or null */
	uint64_t cpu_ns;
};

/*
 * A thread's budget over a span of its life: the five parts add up to wall_ns. A thread that sits
 * in one call gets no span until it moves or the watch ends, so a span can cover many intervals.
 */
struct thread_span {
	struct actor actor;
	uint64_t start_ns, wall_ns;
	uint64_t user_ns, syscall_ns, fault_ns, runqueue_ns, other_ns;
	uint64_t cpu_ns; /* on a CPU, in calls and out of them */
	uint64_t context_switches;
};

/* Sent when a process is first seen, after it execs and when it exits. The last one holds. */
struct process {
	uint64_t serial, parent_serial; /* the parent's is zero if it is not watched */
	int32_t pid;
	const char *comm;
	const char *command_line;  /* null: unchanged, or for a new process, its parent's */
	uint64_t start_ns, end_ns; /* end_ns is zero while it lives */
};

enum device_operation : uint8_t {
	DEVICE_READ,
	DEVICE_WRITE,
	DEVICE_FLUSH,
	DEVICE_DISCARD
};
constexpr int DEVICE_OPERATIONS = DEVICE_DISCARD + 1;
extern const char *const operation_names[DEVICE_OPERATIONS];

/*
 * Everybody's requests that one partition, or a disk outside any partition, completed in one
 * interval. The same key may come more than once. Mean queue depth is total_ns over the time.
 */
struct device_row {
	const char *device, *disk; /* vda1 and vda */
	enum device_operation operation;
	struct latencies latencies;
	uint64_t watched_bytes;
	uint32_t max_queue_depth;
};

/* One slow block request. */
struct device_event {
	const char *device, *disk;
	enum device_operation operation;
	uint64_t start_ns, duration_ns, bytes, sector;
	bool watched;
};

/* The watch as a whole. The store adds the host's own description. */
struct watch_description {
	const char *target; /* the command line, or words such as "PID 12" */
	int64_t started_unix_ns;
	uint64_t slow_ns, interval_ns;
	bool stacks, files, cpu, faults, devices; /* what was collected */
};

/* One recording's origin. A store holds several after a merge. */
struct recording {
	struct watch_description watch;
	const char *host, *kernel, *machine, *system; /* db1, 6.12.9, x86_64, Debian 12 */
	uint32_t cpus;
	uint64_t memory_bytes;
	uint64_t duration_ns;
	bool cut_short; /* read from a file that was still being made, or whose writer was killed */
};
