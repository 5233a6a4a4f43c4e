/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a drain yields: records, each a header and a body padded to 8 bytes.
 *
 * Actors, files and stacks are defined once a drain, before their first use, and take the IDs 1, 2,
 * 3... in that order. ID 0 is none. Slow events, which come over netlink, use the same IDs.
 */
#ifndef IOLAT_RECORDS_H
#define IOLAT_RECORDS_H

#include "iolat_abi.h"
#include "iolat_histogram.h"
#include "iolat_waits.h"

enum iolat_record_type {
	/* Definitions. */
	IOLAT_RECORD_ACTOR,
	IOLAT_RECORD_FILE,
	IOLAT_RECORD_STACK,
	IOLAT_RECORD_KERNEL_STACK, /* __u32 symbols, innermost first */

	IOLAT_RECORD_SYMBOL,
	IOLAT_RECORD_PROCESS, /* before anything else of that process */
	IOLAT_RECORD_CALLS,
	IOLAT_RECORD_SAMPLES,
	IOLAT_RECORD_REQUESTS,
	IOLAT_RECORD_SPAN,
	IOLAT_RECORD_PROGRESS,	   /* a struct iolat_event */
	IOLAT_RECORD_PROGRESS_END, /* a thread's __u64 serial */
	IOLAT_RECORD_BINARY_GONE,  /* its __u32 ID */
	IOLAT_RECORD_LOST,	   /* a __u64 for each enum iolat_loss, since the last drain */
};

struct iolat_record {
	__u32 type;
	__u32 size; /* of the body, without its padding */
};

/* Serials count from 1 and are never reused. All is zero if the actor did not fit in memory. */
struct iolat_actor {
	__u64 process, thread;
	__u64 cgroup;
	__s32 pid, tid;
	char comm[IOLAT_COMM_SIZE];
};

#define IOLAT_FILE_FOLDED 0x1  /* its name did not fit in memory */
#define IOLAT_FILE_BY_PATH 0x2 /* a path in the creator's mount namespace, with no device */

/* For a block request, the device is the partition and the name is its disk's. */
struct iolat_file {
	__u8 kind;
	__u8 flags;
	char device[IOLAT_NAME_SIZE];
	char name[];
};

/* A frame is a binary's ID above an offset in its file. Binary 0 is an unknown address. */
#define IOLAT_OFFSET_BITS 48
#define IOLAT_OFFSET_MASK ((1ULL << IOLAT_OFFSET_BITS) - 1)
#define IOLAT_BINARY_JIT 0xffff /* code that no file backs: the offset is its address */

/* With no frames, it did not fit in memory. */
struct iolat_stack {
	__u64 jit_process; /* whose JIT code it runs through, or 0 */
	__u32 complete;
	__u32 depth;
	__u64 frames[]; /* innermost first */
};

/* A kernel function. It lasts from drain to drain, until its ID is given to another. */
struct iolat_symbol {
	__u32 id;
	char name[];
};

#define IOLAT_COMMAND_LINE_SIZE 1024

struct iolat_process_record {
	__u64 serial, parent;
	__u64 start_ns, end_ns; /* end_ns is 0 while it lives */
	__s32 pid, pid_in_namespace;
	__u32 uid;
	__u32 reserved;
	char comm[IOLAT_COMM_SIZE];
	char command_line[]; /* if it is new: arguments that each end in a zero byte */
};

struct iolat_latencies {
	__u64 count, bytes, total_ns, min_ns, max_ns;
};

#define IOLAT_ERROR_FOLDED 0xffff

struct iolat_calls {
	__u32 actor, file, stack;
	__u32 request;
	__u16 call;
	__u16 error;
	__u32 reserved;
	__u64 errors, slow_count;
	__u64 wait_ns[IOLAT_WAITS];
	struct iolat_latencies latencies;
	struct iolat_bucket buckets[];
};

struct iolat_samples {
	__u32 actor, stack, kernel_stack;
	__u32 call;
	__u64 cpu_ns;
};

enum iolat_operation {
	IOLAT_OP_READ,
	IOLAT_OP_WRITE,
	IOLAT_OP_FLUSH,
	IOLAT_OP_DISCARD,
	IOLAT_OPERATIONS,
};

/* Block requests, from their issue to the driver until they complete. */
struct iolat_requests {
	__u32 file;
	__u32 operation;
	__u64 watched_bytes, max_depth;
	struct iolat_latencies latencies;
	struct iolat_bucket buckets[];
};

enum iolat_budget_part {
	IOLAT_BUDGET_SYSCALL,
	IOLAT_BUDGET_FAULT,
	IOLAT_BUDGET_RUNQUEUE,
	IOLAT_BUDGET_OTHER,
	IOLAT_BUDGET_PARTS,
};

/* A thread's time since its last span. What the parts leave of wall_ns was in user code. */
struct iolat_span {
	struct iolat_actor actor;
	__u64 start_ns, wall_ns;
	__u64 part_ns[IOLAT_BUDGET_PARTS];
	__u64 off_cpu_ns;
	__u64 switches;
};

enum iolat_event_kind {
	IOLAT_EVENT_CALL,
	IOLAT_EVENT_STRETCH,
	IOLAT_EVENT_REQUEST, /* call is its operation, offset its sector, result 1 if watched */
};

struct iolat_peer {
	__s32 tid;
	char comm[IOLAT_COMM_SIZE]; /* empty for nobody */
};

struct iolat_event {
	struct iolat_actor actor;
	__u64 start_ns, duration_ns;
	__s64 result, size, offset; /* size and offset are -1 if the call has none */
	__u64 wait_ns[IOLAT_WAITS];
	__u64 blocked_ns;
	struct iolat_peer woken_by, preempted_by;
	__u32 file, stack, blocked_in;
	__u32 request;
	__u16 call;
	__u16 error;
	__u8 kind;
	__u8 began_before_watch;
	__u8 waiting_for; /* in progress: enum iolat_wait, or IOLAT_WAITS on a CPU */
	__u8 reserved;
};

enum iolat_loss {
	IOLAT_LOST_THREADS, /* not watched, or gone with no span */
	IOLAT_LOST_CALLS,   /* not counted at all */
	IOLAT_LOST_DETAIL,  /* calls whose thread, stack or file was folded */
	IOLAT_LOST_EVENTS,
	IOLAT_LOST_SAMPLES,
	IOLAT_LOST_REQUESTS, /* io_uring's or a device's */
	IOLAT_LOSSES,
};

#endif
