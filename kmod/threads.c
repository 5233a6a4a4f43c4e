// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "events.h"
#include "faults.h"
#include "files.h"
#include "rows.h"
#include "sampler.h"
#include "threads.h"

/* This many dead threads bring the next drain forward. */
#define MANY_DEAD_THREADS 4096

DEFINE_PER_CPU(struct iolat_thread *, iolat_running);
DEFINE_RAW_SPINLOCK(iolat_threads_lock);
struct hlist_head iolat_tasks[1 << IOLAT_TASK_BITS];

struct iolat_thread *iolat_thread_in(struct iolat_watch *watch, const struct task_struct *task)
{
	struct iolat_thread *thread;

	iolat_for_each_thread(thread, iolat_threads_of(task)) {
		if (thread->watch == watch)
			break;
	}
	return thread;
}

static struct iolat_process *find_process(struct iolat_watch *watch, struct task_struct *task)
{
	struct iolat_process *process;

	hash_for_each_possible(watch->processes_by_signal, process, by_signal, (long)task->signal) {
		if (process->signal == task->signal)
			break;
	}
	return process;
}

static struct iolat_space *space_for(struct iolat_watch *watch, struct task_struct *task,
				     struct iolat_thread *parent)
{
	if (parent && task->mm == parent->task->mm) {
		refcount_inc(&parent->space->users);
		return parent->space;
	}
	return iolat_space_new(watch, parent ? parent->space : NULL,
			       task_tgid_nr_ns(task, watch->pid_ns));
}

static struct iolat_process *add_process(struct iolat_watch *watch, struct task_struct *task,
					 struct iolat_thread *parent, u64 now)
{
	struct iolat_process *process = iolat_heap_alloc(watch, sizeof(*process));
	struct iolat_process *elder = find_process(watch, rcu_dereference(task->real_parent));

	if (!process)
		return NULL;
	process->space = space_for(watch, task, parent);
	if (!process->space) {
		iolat_heap_free(watch, process, sizeof(*process));
		return NULL;
	}
	process->signal = task->signal;
	process->serial = ++watch->last_serial;
	process->parent = elder ? elder->serial : 0;
	process->start = now;
	process->inspected = parent;
	hash_add(watch->processes_by_signal, &process->by_signal, (long)task->signal);
	list_add_tail_rcu(&process->link, &watch->processes);
	return process;
}

static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

static void identify(struct iolat_thread *thread, struct task_struct *task, const char *comm)
{
	struct iolat_process *process = thread->process;
	struct iolat_actor *identity = &thread->identity;

	identity->pid = task_tgid_nr_ns(task, thread->watch->pid_ns);
	identity->tid = task_pid_nr_ns(task, thread->watch->pid_ns);
	identity->cgroup = cgroup_of(task);
	strscpy_pad(identity->comm, comm, sizeof(identity->comm));
	/* Whoever resets the caches for this sees the new identity. */
	smp_store_release(&thread->stale, true);
	if (process->pid && !thread_group_leader(task))
		return;
	process->pid = identity->pid;
	process->pid_in_namespace = task_tgid_nr_ns(task, task_active_pid_ns(task));
	process->uid = from_kuid_munged(&init_user_ns, __task_cred(task)->euid);
	strscpy_pad(process->comm, thread_group_leader(task) ? comm : task->group_leader->comm,
		    sizeof(process->comm));
	process->changed = true;
}

void iolat_thread_identify(struct iolat_thread *thread, struct task_struct *task, const char *comm)
{
	unsigned long flags;

	rcu_read_lock();
	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	if (thread->task)
		identify(thread, task, comm);
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
	rcu_read_unlock();
}

void iolat_process_set_command_line(struct iolat_watch *watch, struct iolat_process *process,
				    const char *line, size_t size)
{
	char *copy = size ? iolat_heap_alloc(watch, size) : NULL;
	u32 copy_size = size;
	unsigned long flags;

	if (!copy)
		return;
	memcpy(copy, line, size);
	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	swap(process->command_line, copy);
	swap(process->command_line_size, copy_size);
	process->changed = true;
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
	iolat_heap_free(watch, copy, copy_size);
}

/* What a task that was there before the watch is doing. The probes put a wrong guess right. */
static void guess_state(struct iolat_thread *thread, struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);
	int number = syscall_get_nr(task, task_pt_regs(task));

	if (task == current || READ_ONCE(task->on_cpu))
		thread->off_since = 0;
	if (state == TASK_RUNNING || task == current)
		return;
	if (state & (__TASK_STOPPED | __TASK_TRACED)) {
		thread->waiting_for = IOLAT_WAIT_STOPPED;
		return;
	}
	thread->waiting_for = task->in_iowait ? IOLAT_WAIT_DISK : IOLAT_WAIT_OTHER;
	if (number >= 0 && !thread->kernel_worker) {
		thread->call = &thread->watch->calls[iolat_arch_call(task, number)];
		thread->began_before_watch = true;
	}
}

static void set_next(struct iolat_thread *thread, struct iolat_thread *next)
{
	/* Probes follow the chain with no lock. */
	smp_store_release(&thread->next, next);
	WRITE_ONCE(thread->has_next, !!next);
}

static void publish(struct iolat_thread *thread, struct task_struct *task)
{
	struct iolat_thread *first = iolat_threads_of(task);

	/* The hash and the chain list a task's threads in the same order. */
	if (first) {
		set_next(thread, first->next);
		hlist_add_behind_rcu(&thread->by_task, &first->by_task);
		set_next(first, thread);
	} else {
		hlist_add_head_rcu(&thread->by_task, &iolat_tasks[hash_ptr(task, IOLAT_TASK_BITS)]);
	}
	list_add_tail_rcu(&thread->link, &thread->watch->threads);
}

static void unpublish(struct iolat_thread *thread)
{
	struct iolat_thread *earlier;

	iolat_for_each_thread(earlier, iolat_threads_of(thread->task)) {
		if (earlier->next == thread)
			set_next(earlier, thread->next);
	}
	hlist_del_rcu(&thread->by_task);
	WRITE_ONCE(thread->task, NULL);
}

static int add_thread(struct iolat_watch *watch, struct task_struct *task,
		      struct iolat_thread *parent, bool is_new)
{
	struct iolat_process *process;
	struct iolat_thread *thread;
	u64 now = iolat_now();

	/* An exiting task takes this lock after it sets the flag, to end its threads. */
	if (watch->closing || (READ_ONCE(task->flags) & PF_EXITING))
		return -ESRCH;
	if (iolat_thread_in(watch, task))
		return -EEXIST;
	if (watch->live_threads == IOLAT_MAX_THREADS)
		return -ENOSPC;
	thread = iolat_heap_alloc(watch, sizeof(*thread));
	if (!thread)
		return -ENOMEM;
	process = find_process(watch, task) ?: add_process(watch, task, parent, now);
	if (!process) {
		iolat_heap_free(watch, thread, sizeof(*thread));
		return -ENOMEM;
	}

	thread->watch = watch;
	thread->calls = watch->calls;
	thread->stretch_ns = watch->stretch_ns;
	thread->has_stacks = watch->flags & IOLAT_COLLECT_STACKS;
	thread->task = task;
	thread->process = process;
	thread->space = process->space;
	thread->start = now;
	thread->since = now;
	thread->off_since = now;
	thread->waiting_for = IOLAT_WAIT_CPU;
	thread->kernel_worker = task->flags & PF_IO_WORKER;
	thread->identity.process = process->serial;
	thread->identity.thread = ++watch->last_serial;
	identify(thread, task, task->comm);
	if (!is_new)
		guess_state(thread, task);
	process->live_threads++;
	watch->live_threads++;
	publish(thread, task);
	return 0;
}

int iolat_thread_add(struct iolat_watch *watch, struct task_struct *task,
		     struct iolat_thread *parent)
{
	unsigned long flags;
	int error;

	rcu_read_lock();
	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	/* A new task's registers are its parent's, which show a call that it is not in. */
	error = add_thread(watch, task, parent, READ_ONCE(task->__state) & TASK_NEW);
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
	rcu_read_unlock();
	return error;
}

/* It is about to exec, so only the binaries that its walks come upon are worth a table. */
void iolat_thread_hold(struct iolat_thread *thread)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	if (thread->task) {
		thread->held = true;
		thread->process->inspected = true;
		thread->space->unread_end = 0;
	}
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
}

void iolat_thread_end(struct iolat_thread *thread)
{
	struct iolat_process *process = thread->process;
	struct iolat_watch *watch = thread->watch;
	u64 now = iolat_now();
	unsigned long flags;

	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	if (thread->task) {
		unpublish(thread);
		iolat_threads_notice_here();
		thread->end = now;
		if (!--process->live_threads) {
			hash_del(&process->by_signal);
			iolat_space_put(process->space);
			process->space = NULL;
			process->end = now;
			process->changed = true;
		}
		if (!--watch->live_threads && !iolat_has_selector(watch))
			iolat_watch_announce(watch, IOLAT_NEWS_ENDED);
		if (++watch->dead_threads % MANY_DEAD_THREADS == 0) {
			iolat_watch_announce(watch, IOLAT_NEWS_DRAIN);
			iolat_worker_wake(&watch->worker);
		}
	}
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
}

void iolat_thread_keep(struct iolat_thread *thread, struct iolat_epoch *sealed)
{
	iolat_held_keep(&thread->file, sealed);
	iolat_held_keep(&thread->stack, sealed);
	iolat_held_keep(&thread->faulted_file, sealed);
	for (u32 i = 0; i < IOLAT_PLACES; i++)
		iolat_held_keep(&thread->places[i].stack, sealed);
}

static void free_thread(struct iolat_thread *thread)
{
	iolat_item_free_clone(thread->file.clone);
	iolat_item_free_clone(thread->stack.clone);
	iolat_item_free_clone(thread->faulted_file.clone);
	for (u32 i = 0; i < IOLAT_PLACES; i++)
		iolat_item_free_clone(thread->places[i].stack.clone);
	iolat_heap_free(thread->watch, thread->restart, sizeof(*thread->restart));
	iolat_heap_free(thread->watch, thread, sizeof(*thread));
}

void iolat_threads_free_buried(struct iolat_watch *watch)
{
	struct iolat_thread *thread, *next;

	list_for_each_entry_safe(thread, next, &watch->buried, link)
		free_thread(thread);
	INIT_LIST_HEAD(&watch->buried);
}

void iolat_process_free(struct iolat_watch *watch, struct iolat_process *process)
{
	iolat_space_put(process->space);
	iolat_heap_free(watch, process->command_line, process->command_line_size);
	iolat_heap_free(watch, process, sizeof(*process));
}

void iolat_threads_notice_here(void)
{
	struct iolat_thread *first, *thread;
	unsigned long flags;

	local_irq_save(flags);
	first = iolat_threads_of(current);
	__this_cpu_write(iolat_running, first);
	iolat_for_each_thread(thread, first)
		thread->off_since = 0;
	iolat_sampler_follow(first, iolat_now());
	iolat_faults_follow(first);
	local_irq_restore(flags);
}

static void notice_here(void *unused)
{
	iolat_threads_notice_here();
}

void iolat_threads_notice(void)
{
	on_each_cpu(notice_here, NULL, true);
}

void iolat_threads_detach(struct iolat_watch *watch)
{
	struct iolat_thread *thread;

	raw_spin_lock_irq(&iolat_threads_lock);
	watch->closing = true;
	raw_spin_unlock_irq(&iolat_threads_lock);
	list_for_each_entry(thread, &watch->threads, link) {
		raw_spin_lock_irq(&iolat_threads_lock);
		if (thread->task)
			unpublish(thread);
		raw_spin_unlock_irq(&iolat_threads_lock);
		cond_resched();
	}
	/* A CPU that is switching tasks has interrupts off, so this comes after its lookup. */
	iolat_threads_notice();
	synchronize_rcu();
}

void iolat_threads_free(struct iolat_watch *watch)
{
	struct iolat_process *process, *next_process;

	list_splice_init(&watch->threads, &watch->buried);
	iolat_threads_free_buried(watch);
	list_for_each_entry_safe(process, next_process, &watch->processes, link)
		iolat_process_free(watch, process);
}

void iolat_threads_mark_stale(struct iolat_watch *watch)
{
	struct iolat_thread *thread;

	/* Pairs with the barrier in iolat_thread_reset_caches(). */
	smp_mb();
	list_for_each_entry_rcu(thread, &watch->threads, link, true)
		WRITE_ONCE(thread->stale, true);
}

void iolat_thread_reset_caches(struct iolat_thread *thread)
{
	/* Tables of one slot that is never filled, so that the fast paths need no test. */
	static struct iolat_descriptor no_descriptor;
	static struct iolat_trail *no_trail;

	/* Either this sees a drain's new epoch, or the drain marks the thread again after it. */
	smp_store_mb(thread->stale, false);
	/* The ranges that a walk then reads are at least as new as this generation. */
	thread->generation = smp_load_acquire(&thread->space->generation);
	thread->epoch = iolat_live(thread->watch);
	thread->actor = NULL;
	thread->trails = &no_trail;
	thread->trail_mask = 0;
	thread->trail_count = 0;
	thread->trail_bytes = 0;
	thread->descriptors = &no_descriptor;
	thread->descriptor_mask = 0;
	memset_p((void **)thread->recent_rows, &iolat_no_row, IOLAT_RECENT_ROWS);
}

struct iolat_item *iolat_actor_intern(struct iolat_thread *thread, struct iolat_epoch *epoch)
{
	struct iolat_actor actor = thread->identity;
	struct iolat_key key = { .bytes = &actor, .size = sizeof(actor), .type = IOLAT_ITEM_ACTOR };

	return iolat_intern(epoch, &key, IOLAT_NEED_RESERVE);
}
