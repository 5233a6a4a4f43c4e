/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a system call may need besides the common case in syscalls.c. */
#ifndef IOLAT_KMOD_CALLS_H
#define IOLAT_KMOD_CALLS_H

#include "events.h"
#include "threads.h"

/* Checks the specs and turns them into the watch's calls. */
int iolat_calls_configure(struct iolat_watch *watch, const struct iolat_call_spec *specs);

void iolat_call_begin(struct iolat_thread *thread, const struct iolat_call *call,
		      struct pt_regs *regs);
void iolat_call_finish(struct iolat_thread *thread, struct pt_regs *regs, long result, u64 now);

static __always_inline void iolat_call_end(struct iolat_thread *thread, u64 now, u64 ns)
{
	WRITE_ONCE(thread->call, NULL);
	WRITE_ONCE(thread->since, now);
	thread->budget_ns[IOLAT_BUDGET_SYSCALL] += ns;
}

/* A handler is about to run. It decides whether an interrupted call restarts or fails. */
void iolat_call_signalled(struct iolat_thread *thread, const struct k_sigaction *action);
/* The thread is exiting. */
void iolat_call_abandon(struct iolat_thread *thread);

/* Starts an event with the thread, the times and the waits. */
void iolat_event_init(struct iolat_pending_event *pending, const struct iolat_thread *thread,
		      u64 start, u64 ns, const struct iolat_waits *waits);
void iolat_event_set_call(struct iolat_event *event, const struct iolat_call *call,
			  const struct pt_regs *regs);

static inline bool iolat_call_counts(const struct iolat_call *call, enum iolat_file_kind kind)
{
	return call->counted_kinds & BIT(kind);
}

static inline enum iolat_rank iolat_call_rank(const struct iolat_call *call,
					      enum iolat_file_kind kind)
{
	return call->idle_kinds & BIT(kind) ? IOLAT_RANK_IDLE : IOLAT_RANK_BUSY;
}

/* Keeps the thread's space up to date after a call that may have changed its mappings. */
void iolat_mappings_changed(struct iolat_thread *thread, const struct iolat_call *call,
			    struct pt_regs *regs, long result);

#endif
