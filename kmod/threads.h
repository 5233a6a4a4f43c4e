/* SPDX-License-Identifier: GPL-2.0-only */
/* Watched threads and their processes. A task has one struct iolat_thread in each watch. */
#ifndef IOLAT_KMOD_THREADS_H
#define IOLAT_KMOD_THREADS_H

#include <linux/percpu.h>

#include "spaces.h"
#include "watch.h"

#define IOLAT_RECENT_ROWS 8
#define IOLAT_PLACES 3

struct iolat_descriptor;
struct iolat_pending_event;
struct iolat_trail;

/* The waits of one call, stretch or fault. */
struct iolat_waits {
	u64 ns[IOLAT_WAITS];
	u64 longest_blocked_ns, longest_queued_ns;
	struct iolat_item *blocked_in;
	struct iolat_peer woken_by, preempted_by;
};

/* Where the stretch under way has spent time. */
struct iolat_place {
	struct iolat_held stack;
	u64 callers; /* a hash of all frames but the first */
	u64 ns;
};

struct iolat_process {
	struct list_head link;
	struct hlist_node by_signal;
	const struct signal_struct *signal; /* only ever compared */
	struct iolat_space *space;
	u32 live_threads;
	bool changed;	    /* since the last drain */
	bool inspected;	    /* its mappings and command line are known, or will be */
	char *command_line; /* until a drain takes it */
	u32 command_line_size;
	u64 serial, parent;
	u64 start, end;
	pid_t pid, pid_in_namespace;
	uid_t uid;
	char comm[IOLAT_COMM_SIZE];
};

/* Unless a field says otherwise, it is written only on the thread's CPU, with preemption off. */
struct iolat_thread {
	const struct iolat_call *call; /* under way, or NULL */
	u64 since;		       /* the start of the call, or of the stretch between two */
	/* Any of these sends a probe down its slow path. Bytes, so that anybody can set one. */
	union {
		struct {
			bool waited, has_places, restarting, faulting, began_before_watch;
			bool stale; /* its caches are another epoch's or another identity's */
			bool has_next;
		};
		u64 unusual;
	};
	/* The watch's own, where they cost no more cache lines. */
	const struct iolat_call *calls;
	u64 stretch_ns;
	struct iolat_held file;
	u64 budget_ns[IOLAT_BUDGET_PARTS];
	bool has_stacks;

	/* Caches in one epoch. They hold until stale, or until the space's generation moves. */
	u32 generation;
	struct iolat_space *space;
	struct iolat_trail **trails;
	struct iolat_descriptor *descriptors;
	u32 trail_mask, descriptor_mask;
	struct iolat_row *recent_rows[IOLAT_RECENT_ROWS]; /* by call, when there are no stacks */
	struct iolat_epoch *epoch;
	struct iolat_item *actor;
	u32 trail_count;
	u32 trail_bytes;

	struct iolat_held stack; /* of a call that destroys it, or that may restart */
	struct iolat_pending_event *restart;
	struct iolat_actor identity;
	struct iolat_waits waits;

	u64 fault_start;
	bool fault_waited;
	struct iolat_waits fault_waits;
	struct iolat_place places[IOLAT_PLACES];
	struct iolat_held faulted_file; /* of the stretch's longest fault */
	u64 longest_fault_ns;
	u64 unplaced_ns; /* a wait that has just ended, and whose stack is still to be walked */

	/* Other CPUs read these for every lookup, so their cache line rarely changes. */
	struct hlist_node by_task ____cacheline_aligned;
	struct task_struct *task;  /* NULL once it has exited. Under iolat_threads_lock. */
	struct iolat_thread *next; /* the same task in another watch */
	struct iolat_watch *watch;
	struct iolat_process *process;
	struct list_head link;
	u64 start, end;
	bool held;	    /* see IOLAT_TARGET_HELD */
	bool kernel_worker; /* io_uring's: it never runs user code */

	u64 off_since ____cacheline_aligned; /* 0 while on a CPU */
	u64 off_cpu_ns, switches;
	u8 waiting_for;
	struct iolat_item *blocked_in;
	struct iolat_peer preempter;
	/* Its waker writes these two. */
	u64 woken_at;
	struct iolat_peer waker;

	/* The drain's own. */
	struct iolat_span reported;
	u64 reported_off_since;
	u64 progress_since, progress_off_since;
};

/* The first thread of the task on this CPU, or NULL. The scheduler's probe keeps it. */
DECLARE_PER_CPU(struct iolat_thread *, iolat_running);
extern raw_spinlock_t iolat_threads_lock;

#define IOLAT_TASK_BITS 14
extern struct hlist_head iolat_tasks[1 << IOLAT_TASK_BITS];

#define iolat_for_each_thread(thread, first) \
	for (thread = (first); thread; thread = READ_ONCE(thread->next))

/* The first of a task's threads. The caller has preemption off or holds the RCU read lock. */
static __always_inline struct iolat_thread *iolat_threads_of(const struct task_struct *task)
{
	struct iolat_thread *thread;

	hlist_for_each_entry_rcu(thread, &iolat_tasks[hash_ptr(task, IOLAT_TASK_BITS)], by_task,
				 true) {
		if (thread->task == task)
			break;
	}
	return thread;
}

struct iolat_thread *iolat_thread_in(struct iolat_watch *watch, const struct task_struct *task);

/*
 * Starts to watch @task: a new child of @parent, or with @parent NULL, any task. A task on another
 * CPU is noticed only after iolat_threads_notice(). Safe in any context.
 * EEXIST: it is watched already. ESRCH: it is exiting.
 */
int iolat_thread_add(struct iolat_watch *watch, struct task_struct *task,
		     struct iolat_thread *parent);
/* For a stopped thread that IOLAT_TARGET_HELD names, under RCU. */
void iolat_thread_hold(struct iolat_thread *thread);
/* For the current task. A drain frees the thread later. */
void iolat_thread_end(struct iolat_thread *thread);
void iolat_threads_free_buried(struct iolat_watch *watch);
void iolat_process_free(struct iolat_watch *watch, struct iolat_process *process);

void iolat_threads_notice_here(void);
void iolat_threads_notice(void);
/* Afterwards no probe sees the watch's threads. */
void iolat_threads_detach(struct iolat_watch *watch);
void iolat_threads_free(struct iolat_watch *watch);

/* Reads the thread's PIDs, name and cgroup again, and with them its process's. */
void iolat_thread_identify(struct iolat_thread *thread, struct task_struct *task, const char *comm);
void iolat_process_set_command_line(struct iolat_watch *watch, struct iolat_process *process,
				    const char *line, size_t size);

/* For a drain: moves what the thread holds out of @sealed. */
void iolat_thread_keep(struct iolat_thread *thread, struct iolat_epoch *sealed);

void iolat_thread_reset_caches(struct iolat_thread *thread);

/* For a drain that has made a new epoch live. */
void iolat_threads_mark_stale(struct iolat_watch *watch);

static __always_inline bool iolat_space_holds(const struct iolat_thread *thread)
{
	return thread->generation == READ_ONCE(thread->space->generation);
}

static __always_inline struct iolat_row **iolat_recent_row(struct iolat_thread *thread,
							   const struct iolat_call *call)
{
	return thread->recent_rows + call->recent_row;
}

/* Not in an interrupt. The caches and the epoch then hold until the probe ends. */
static inline struct iolat_epoch *iolat_thread_epoch(struct iolat_thread *thread)
{
	if (unlikely(READ_ONCE(thread->stale) || !iolat_space_holds(thread)))
		iolat_thread_reset_caches(thread);
	return thread->epoch;
}

/* NULL if memory is short. */
struct iolat_item *iolat_actor_intern(struct iolat_thread *thread, struct iolat_epoch *epoch);

/* After iolat_thread_epoch(). */
static inline struct iolat_item *iolat_thread_actor(struct iolat_thread *thread)
{
	if (unlikely(!thread->actor))
		thread->actor = iolat_actor_intern(thread, thread->epoch);
	return thread->actor;
}

/* Counted from 1. */
static inline u64 iolat_argument(const struct iolat_call *call, const struct pt_regs *regs,
				 unsigned int number)
{
	enum iolat_abi abi = call->index / IOLAT_ABI_CALLS;
	u64 value =
		*(const u64 *)((const void *)regs + iolat_arch_argument_offset(abi, number - 1));

	return abi == IOLAT_ABI_32BIT ? (u32)value : value;
}

#endif
