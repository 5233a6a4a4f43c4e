// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probes on every system call. The common case is here, inlined: it takes no lock, allocates
 * nothing, and writes only to its own thread and that thread's rows. calls.c has all the rest.
 */

#include <trace/events/syscalls.h>

#include "calls.h"
#include "files.h"
#include "probes.h"
#include "rows.h"
#include "trails.h"

static __always_inline void enter(struct iolat_thread *thread, struct pt_regs *regs, u32 index)
{
	const struct iolat_watch *watch = thread->watch;
	const struct iolat_call *call = watch->calls + index;
	struct iolat_item *file = NULL;
	u64 now;

	if (unlikely(thread->unusual))
		goto slow;
	if (call->entry_work) {
		if (unlikely(call->entry_work != IOLAT_ENTRY_FILE || !iolat_caches_hold(thread)))
			goto slow;
		file = iolat_file_cached(thread, iolat_register(regs, call->fd_offset));
		if (unlikely(!file))
			goto slow;
	}
	now = iolat_now();
	if (unlikely(now - thread->since >= watch->stretch_ns))
		goto slow;
	WRITE_ONCE(thread->file.item, file);
	WRITE_ONCE(thread->since, now);
	WRITE_ONCE(thread->call, call);
	return;
slow:
	iolat_call_begin(thread, call, regs);
}

static __always_inline struct iolat_row *last_row(struct iolat_thread *thread,
						  const struct iolat_call *call,
						  struct pt_regs *regs)
{
	struct iolat_trail *trail;

	if (!(thread->watch->flags & IOLAT_COLLECT_STACKS))
		return thread->recent_rows[call->index % IOLAT_RECENT_ROWS];
	trail = iolat_trail_follow(thread, regs, NULL);
	return likely(trail) ? trail->row : NULL;
}

static __always_inline void leave(struct iolat_thread *thread, struct pt_regs *regs, long result)
{
	const struct iolat_call *call = thread->call;
	struct iolat_row *row;
	u64 now, ns;

	/* seccomp, ptrace and a child's first return all make exits with no entry. */
	if (unlikely(!call))
		return;
	now = iolat_now();
	ns = iolat_elapsed(thread->since, now);
	WRITE_ONCE(thread->call, NULL);
	WRITE_ONCE(thread->since, now);
	thread->budget_ns[IOLAT_BUDGET_SYSCALL] += ns;

	if (unlikely(thread->unusual || call->exit_work || result < 0 ||
		     ns >= thread->watch->slow_ns || !iolat_caches_hold(thread)))
		goto slow;
	row = last_row(thread, call, regs);
	if (unlikely(!row || row->key.what.word != call->index ||
		     row->key.file != READ_ONCE(thread->file.item) ||
		     !iolat_stats_add(&row->stats, ns, result & call->bytes_mask)))
		goto slow;
	WRITE_ONCE(thread->file.item, NULL);
	return;
slow:
	iolat_call_finish(thread, call, regs, result, ns);
}

/* Newer kernels run these probes preemptibly, so the thread is read again once that is off. */
static noinline notrace void enter_watched(struct pt_regs *regs, long number)
{
	u32 index = iolat_arch_call(current, number);
	struct iolat_thread *thread;

	preempt_disable();
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running))
		enter(thread, regs, index);
	preempt_enable();
}

static noinline notrace void leave_watched(struct pt_regs *regs, long result)
{
	struct iolat_thread *thread;

	preempt_disable();
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running))
		leave(thread, regs, result);
	preempt_enable();
}

static notrace void on_enter(void *unused, struct pt_regs *regs, long number)
{
	if (this_cpu_read(iolat_running))
		enter_watched(regs, number);
}

static notrace void on_exit(void *unused, struct pt_regs *regs, long result)
{
	if (this_cpu_read(iolat_running))
		leave_watched(regs, result);
}

static struct iolat_probe probes[] = {
	IOLAT_PROBE(sys_exit, on_exit),
	IOLAT_PROBE(sys_enter, on_enter),
	{},
};

struct iolat_hooks iolat_syscall_hooks = { .probes = probes };
