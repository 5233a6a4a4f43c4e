// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probes on every system call. The common case is here: it takes no lock, allocates nothing,
 * and writes only to its own thread and that thread's rows. It changes nothing until it is sure
 * of the call, and otherwise leaves all to calls.c.
 *
 * Each branch ends in a tail call, so that the shortest has no registers to save.
 */

#include <trace/events/syscalls.h>

#include "calls.h"
#include "files.h"
#include "probes.h"
#include "rows.h"
#include "trails.h"

static noinline void enter_slowly(struct iolat_thread *first, struct pt_regs *regs, long number)
{
	u32 index = iolat_arch_call(current, number);
	struct iolat_thread *thread;

	iolat_for_each_thread(thread, first)
		iolat_call_begin(thread, thread->calls + index, regs);
}

static __always_inline bool try_begin(struct iolat_thread *thread, const struct iolat_call *call,
				      u64 now)
{
	if (unlikely(now - thread->since >= thread->stretch_ns))
		return false;
	WRITE_ONCE(thread->since, now);
	WRITE_ONCE(thread->call, call);
	return true;
}

static __always_inline void enter(struct iolat_thread *thread, struct pt_regs *regs, long number,
				  u64 (*now)(void))
{
	const struct iolat_call *call;
	struct iolat_item *file;

	if (unlikely(thread->unusual || !iolat_arch_is_native_call(number)))
		goto slow;
	call = thread->calls + number;
	if (!call->entry_work) {
		if (likely(try_begin(thread, call, now())))
			return;
	} else if (likely(call->entry_work == IOLAT_ENTRY_FILE && iolat_space_holds(thread))) {
		file = iolat_file_cached(thread, iolat_register(regs, call->fd_offset));
		if (likely(file && try_begin(thread, call, now()))) {
			WRITE_ONCE(thread->file.item, file);
			return;
		}
	}
slow:
	enter_slowly(thread, regs, number);
}

static noinline void leave_slowly(struct iolat_thread *first, u64 now, long result)
{
	struct iolat_thread *thread;

	/* seccomp, ptrace and a child's first return all make exits with no entry. */
	iolat_for_each_thread(thread, first) {
		if (thread->call)
			iolat_call_finish(thread, task_pt_regs(current), result, now);
	}
}

static __always_inline bool try_count(struct iolat_thread *thread, struct iolat_row *row, u64 now,
				      long result)
{
	const struct iolat_call *call = thread->call;
	u64 ns = now - thread->since;

	if (unlikely(row->key.what.word != call->plain_key ||
		     row->key.file != READ_ONCE(thread->file.item) ||
		     !iolat_stats_add(&row->stats, ns, row->stats.quick_span)))
		return false;
	row->stats.latencies.bytes += result & call->bytes_mask;
	iolat_call_end(thread, now, ns);
	WRITE_ONCE(thread->file.item, NULL);
	return true;
}

static noinline notrace void leave_with_stack(struct iolat_thread *thread, u64 now, long result)
{
	struct iolat_trail *trail = NULL;

	if (likely(!thread->call->exit_work && iolat_space_holds(thread)))
		trail = iolat_trail_follow(thread, task_pt_regs(current), NULL);
	if (unlikely(!trail || !try_count(thread, trail->row, now, result)))
		leave_slowly(thread, now, result);
}

static __always_inline void leave(struct iolat_thread *thread, u64 now, long result)
{
	if (unlikely(thread->unusual || !thread->call || result < 0))
		leave_slowly(thread, now, result);
	else if (thread->has_stacks)
		leave_with_stack(thread, now, result);
	else if (unlikely(!try_count(thread, *iolat_recent_row(thread, thread->call), now, result)))
		leave_slowly(thread, now, result);
}

static noinline void enter_by_kernel_clock(struct iolat_thread *thread, struct pt_regs *regs,
					   long number)
{
	enter(thread, regs, number, iolat_now_by_kernel);
}

static noinline void leave_by_kernel_clock(struct iolat_thread *thread, long result)
{
	leave(thread, iolat_now_by_kernel(), result);
}

/* Returns NULL, or the thread with preemption off. */
static __always_inline struct iolat_thread *pin_thread(void)
{
	struct iolat_thread *thread = this_cpu_read(iolat_running);

	if (!IOLAT_PREEMPTIBLE_SYSCALL_PROBES || !thread)
		return thread;
	/* Its watch may have ended just before. */
	preempt_disable();
	thread = __this_cpu_read(iolat_running);
	if (!thread)
		preempt_enable();
	return thread;
}

static __always_inline void unpin_thread(void)
{
	if (IOLAT_PREEMPTIBLE_SYSCALL_PROBES)
		preempt_enable();
}

static notrace void on_enter(void *unused, struct pt_regs *regs, long number)
{
	struct iolat_thread *thread = pin_thread();

	if (!thread)
		return;
	if (static_branch_likely(&iolat_clock_counts))
		enter(thread, regs, number, iolat_now_by_counter);
	else
		enter_by_kernel_clock(thread, regs, number);
	unpin_thread();
}

static notrace void on_exit(void *unused, struct pt_regs *regs, long result)
{
	struct iolat_thread *thread = pin_thread();

	if (!thread)
		return;
	if (static_branch_likely(&iolat_clock_counts))
		leave(thread, iolat_now_by_counter(), result);
	else
		leave_by_kernel_clock(thread, result);
	unpin_thread();
}

static struct iolat_probe syscall_probes[] = {
	IOLAT_PROBE(sys_exit, on_exit),
	IOLAT_PROBE(sys_enter, on_enter),
	{},
};

struct iolat_hooks iolat_syscall_hooks = { .probes = syscall_probes };
