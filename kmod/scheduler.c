// SPDX-License-Identifier: GPL-2.0-only
/* Time off the CPU: for how long, for what, and because of whom. */

#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <trace/events/sched.h>

#include "faults.h"
#include "probes.h"
#include "sampler.h"
#include "sites.h"

/* Who woke a thread is worth noting only for a wait that is a good part of a slow call. */
#define NOTABLE_WAIT_SHIFT 4

/* A thread that waited for a CPU is told who had it longest, out of this many turns. */
#define REMEMBERED_TURNS 16
#define SHORTEST_TURN_NS (250 * NSEC_PER_USEC)

struct turn {
	u64 end, ns;
	pid_t tid; /* in the first namespace */
	char comm[IOLAT_COMM_SIZE];
};

struct turns {
	u64 last_switch;
	u32 count;
	struct turn ring[REMEMBERED_TURNS];
};

static DEFINE_PER_CPU(struct turns, cpu_turns);

static noinline void remember_turn(struct task_struct *task, u64 ns, u64 now)
{
	struct turns *turns = this_cpu_ptr(&cpu_turns);
	struct turn *turn = &turns->ring[turns->count++ % REMEMBERED_TURNS];

	turn->end = now;
	turn->ns = ns;
	turn->tid = task->pid;
	memcpy(turn->comm, task->comm, sizeof(turn->comm) - 1);
}

/* Fails unless the remembered turns make up a good part of the wait. */
static noinline bool blame_longest_rival(struct iolat_thread *thread, u64 queued, u64 now)
{
	const struct turn *ring = this_cpu_ptr(&cpu_turns)->ring, *longest = NULL;
	u64 most = queued >> NOTABLE_WAIT_SHIFT, start = now - queued;

	for (u32 i = 0; i < REMEMBERED_TURNS; i++) {
		u64 ns = 0;

		/* A turn from before the wait may have a name that the task has since changed. */
		if (!iolat_elapsed(start, ring[i].end))
			continue;
		for (u32 j = i; j < REMEMBERED_TURNS; j++) {
			if (ring[j].tid == ring[i].tid)
				ns += min(ring[j].ns, iolat_elapsed(start, ring[j].end));
		}
		if (ns > most) {
			most = ns;
			longest = &ring[i];
		}
	}
	if (!longest)
		return false;
	rcu_read_lock();
	thread->preempter.tid = longest->tid;
	if (thread->watch->pid_ns != &init_pid_ns)
		thread->preempter.tid =
			pid_nr_ns(find_pid_ns(longest->tid, &init_pid_ns), thread->watch->pid_ns);
	rcu_read_unlock();
	memcpy(thread->preempter.comm, longest->comm, sizeof(longest->comm));
	return true;
}

static void describe_peer(struct iolat_peer *peer, const struct iolat_watch *watch,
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
		describe_peer(&thread->preempter, thread->watch, next);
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

static void switch_in(struct iolat_thread *thread, struct task_struct *previous, u64 now)
{
	u64 ns = iolat_elapsed(thread->off_since, now), blocked = 0, queued;

	if (!thread->off_since)
		return;
	/* With no wake-up since it left, it was woken just before, or never fell asleep. */
	if (thread->waiting_for != IOLAT_WAIT_CPU)
		blocked = min(ns, iolat_elapsed(thread->off_since, READ_ONCE(thread->woken_at)));
	queued = ns - blocked;
	/* After only short turns, the first task to run instead is to blame, or else the last. */
	if (is_notable(thread, queued) &&
	    (queued < SHORTEST_TURN_NS || !blame_longest_rival(thread, queued, now)) &&
	    !thread->preempter.comm[0])
		describe_peer(&thread->preempter, thread->watch, previous);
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
	struct iolat_thread *thread;

	__this_cpu_write(iolat_running, coming);
	iolat_for_each_thread(thread, leaving)
		switch_out(thread, state, next, now);
	iolat_for_each_thread(thread, coming)
		switch_in(thread, previous, now);
	iolat_sampler_follow(coming, now);
	iolat_faults_follow(coming);
}

/* This runs under the run queue's lock, with interrupts off. */
static notrace void on_switch(void *unused, bool preempted, struct task_struct *previous,
			      struct task_struct *next, unsigned int state)
{
	struct iolat_thread *leaving = __this_cpu_read(iolat_running);
	struct iolat_thread *coming = iolat_threads_of(next);
	u64 now = iolat_now(), ran = now - __this_cpu_read(cpu_turns.last_switch);

	if (ran >= SHORTEST_TURN_NS && !is_idle_task(previous))
		remember_turn(previous, ran, now);
	if (leaving || coming)
		switch_watched(leaving, coming, preempted ? TASK_RUNNING : state, previous, next,
			       now);
	__this_cpu_write(cpu_turns.last_switch, now);
}

static noinline void wake_watched(struct iolat_thread *thread)
{
	u64 now = iolat_now();

	iolat_for_each_thread(thread, thread) {
		u64 off_since = READ_ONCE(thread->off_since);

		WRITE_ONCE(thread->woken_at, now);
		if (off_since && is_notable(thread, iolat_elapsed(off_since, now)))
			describe_peer(&thread->waker, thread->watch, in_task() ? current : NULL);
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

static struct iolat_probe scheduler_probes[] = {
	IOLAT_PROBE(sched_waking, on_waking),
	IOLAT_PROBE(sched_switch, on_switch),
	{},
};

struct iolat_hooks iolat_scheduler_hooks = {
	.probes = scheduler_probes,
	.start = iolat_sampler_start,
	.stop = iolat_sampler_stop,
};
