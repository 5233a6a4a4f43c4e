// SPDX-License-Identifier: GPL-2.0-only
/* Time off the CPU: for how long, for what, and because of whom. */

#include <linux/mm.h>
#include <trace/events/sched.h>

#include "probes.h"
#include "sampler.h"
#include "sites.h"

/* Who woke a thread is worth noting only for a wait that is a good part of a slow call. */
#define NOTABLE_WAIT_SHIFT 4

static DEFINE_PER_CPU(u64, last_switch);

static void describe(struct iolat_peer *peer, const struct iolat_watch *watch,
		     struct task_struct *task)
{
	if (!task || is_idle_task(task)) {
		peer->comm[0] = '\0';
		return;
	}
	peer->tid = task_pid_nr_ns(task, watch->pid_ns);
	memcpy(peer->comm, task->comm, sizeof(peer->comm));
	peer->comm[sizeof(peer->comm) - 1] = '\0';
}

static bool is_notable(const struct iolat_thread *thread, u64 ns)
{
	return ns >= thread->watch->slow_ns >> NOTABLE_WAIT_SHIFT;
}

static void switch_out(struct iolat_thread *thread, unsigned int state, struct task_struct *next,
		       u64 now)
{
	thread->switches++;
	thread->waker.comm[0] = '\0';
	thread->preempter.comm[0] = '\0';
	if (state == TASK_RUNNING) {
		thread->waiting_for = IOLAT_WAIT_CPU;
		describe(&thread->preempter, thread->watch, next);
	} else {
		iolat_site_find(thread, state);
	}
	WRITE_ONCE(thread->off_since, now);
}

static void add_wait(struct iolat_waits *waits, const struct iolat_thread *thread, u64 blocked,
		     u64 queued)
{
	waits->ns[thread->waiting_for] += blocked;
	waits->ns[IOLAT_WAIT_CPU] += queued;
	if (blocked > waits->longest_blocked_ns) {
		waits->longest_blocked_ns = blocked;
		waits->blocked_in = thread->blocked_in;
		waits->woken_by = thread->waker;
	}
	if (queued > waits->longest_queued_ns) {
		waits->longest_queued_ns = queued;
		waits->preempted_by = thread->preempter;
	}
}

static void switch_in(struct iolat_thread *thread, struct task_struct *previous, u64 previous_ran,
		      u64 now)
{
	u64 ns = iolat_elapsed(thread->off_since, now), blocked = 0, queued;

	if (!thread->off_since)
		return;
	/* With no wake-up since it left, it was woken just before, or never fell asleep. */
	if (thread->waiting_for != IOLAT_WAIT_CPU)
		blocked = min(ns, iolat_elapsed(thread->off_since, READ_ONCE(thread->woken_at)));
	queued = ns - blocked;
	/* The first task to run instead is to blame, unless the last one ran for long. */
	if (is_notable(thread, queued) && (previous_ran > queued / 2 || !thread->preempter.comm[0]))
		describe(&thread->preempter, thread->watch, previous);
	WRITE_ONCE(thread->off_since, 0);
	thread->off_cpu_ns += ns;
	if (thread->kernel_worker)
		return;

	add_wait(&thread->waits, thread, blocked, queued);
	thread->waited = true;
	if (thread->call)
		return;
	if (thread->faulting) {
		if (!thread->fault_waited)
			memset(&thread->fault_waits, 0, sizeof(thread->fault_waits));
		thread->fault_waited = true;
		add_wait(&thread->fault_waits, thread, blocked, queued);
		return;
	}
	thread->budget_ns[IOLAT_BUDGET_RUNQUEUE] += queued;
	thread->budget_ns[IOLAT_BUDGET_OTHER] += blocked;
	if (ns >= thread->watch->stretch_ns >> NOTABLE_WAIT_SHIFT)
		iolat_sampler_place_wait(thread, ns);
}

static noinline void switch_watched(struct iolat_thread *leaving, struct iolat_thread *coming,
				    unsigned int state, struct task_struct *previous,
				    struct task_struct *next, u64 now)
{
	u64 ran = iolat_elapsed(__this_cpu_read(last_switch), now);
	struct iolat_thread *thread;

	__this_cpu_write(iolat_running, coming);
	iolat_for_each_thread(thread, leaving)
		switch_out(thread, state, next, now);
	iolat_for_each_thread(thread, coming)
		switch_in(thread, previous, ran, now);
	iolat_sampler_follow(coming, now);
}

/* This runs under the run queue's lock, with interrupts off. */
static notrace void on_switch(void *unused, bool preempted, struct task_struct *previous,
			      struct task_struct *next, unsigned int state)
{
	struct iolat_thread *leaving = __this_cpu_read(iolat_running);
	struct iolat_thread *coming = iolat_threads_of(next);
	u64 now = iolat_now();

	if (leaving || coming)
		switch_watched(leaving, coming, preempted ? TASK_RUNNING : state, previous, next,
			       now);
	__this_cpu_write(last_switch, now);
}

static noinline void wake_watched(struct iolat_thread *thread)
{
	u64 now = iolat_now();

	iolat_for_each_thread(thread, thread) {
		u64 off_since = READ_ONCE(thread->off_since);

		WRITE_ONCE(thread->woken_at, now);
		if (off_since && is_notable(thread, iolat_elapsed(off_since, now)))
			describe(&thread->waker, thread->watch, in_task() ? current : NULL);
	}
}

static notrace void on_waking(void *unused, struct task_struct *task)
{
	struct iolat_thread *thread;

	preempt_disable_notrace();
	thread = iolat_threads_of(task);
	if (thread)
		wake_watched(thread);
	preempt_enable_notrace();
}

static struct iolat_probe probes[] = {
	IOLAT_PROBE(sched_waking, on_waking),
	IOLAT_PROBE(sched_switch, on_switch),
	{},
};

struct iolat_hooks iolat_scheduler_hooks = {
	.probes = probes,
	.start = iolat_sampler_start,
	.stop = iolat_sampler_stop,
};
