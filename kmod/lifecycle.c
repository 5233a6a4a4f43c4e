// SPDX-License-Identifier: GPL-2.0-only
/* Threads as they start, exec, are renamed, move, take signals and exit. */

#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/task.h>

#include "calls.h"
#include "files.h"
#include "probes.h"
#include "targets.h"

static void take_task(struct iolat_watch *watch, struct task_struct *task,
		      struct iolat_thread *parent)
{
	int error = iolat_thread_add(watch, task, parent);

	if (error == -ENOMEM || error == -ENOSPC)
		iolat_lose(watch, IOLAT_LOST_THREADS);
	if (error || parent)
		return;
	atomic_set(&watch->uninspected, 1);
	if (task == current) {
		iolat_threads_notice_here();
	} else if (!(READ_ONCE(task->__state) & TASK_NEW)) {
		atomic_set(&watch->unnoticed, 1);
		iolat_worker_wake(&watch->worker);
	}
}

/* Takes @task, or all of its process, into each watch that now selects it. */
static void add_if_selected(struct task_struct *task, const char *comm, bool whole_process)
{
	struct iolat_watch *watch;
	struct task_struct *other;

	iolat_for_each_watch(watch) {
		if (iolat_thread_in(watch, task) || !iolat_target_selects(watch, task, comm))
			continue;
		take_task(watch, task, NULL);
		for_each_thread(task, other) {
			if (whole_process)
				take_task(watch, other, NULL);
		}
	}
}

/* Every probe here takes the RCU read lock, and turns preemption off where the kernel has not. */
static __always_inline void begin_probe(void)
{
	rcu_read_lock();
	preempt_disable();
}

static __always_inline void end_probe(void)
{
	preempt_enable();
	rcu_read_unlock();
}

static void on_new_task(void *unused, struct task_struct *task, IOLAT_CLONE_FLAGS flags)
{
	struct iolat_thread *parent;

	begin_probe();
	iolat_for_each_thread(parent, iolat_threads_of(current)) {
		if ((flags & CLONE_THREAD) || (parent->watch->flags & IOLAT_FOLLOW_CHILDREN) ||
		    iolat_target_selects(parent->watch, task, task->comm))
			take_task(parent->watch, task, parent);
	}
	add_if_selected(task, task->group_leader->comm, false);
	end_probe();
}

static bool replace_space(struct iolat_thread *thread)
{
	struct iolat_space *space = iolat_space_new(thread->watch, NULL, thread->identity.pid);
	unsigned long flags;

	if (!space)
		return false;
	iolat_space_catch_up(space);
	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	swap(thread->process->space, space);
	thread->space = thread->process->space;
	thread->stale = true;
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
	iolat_space_put(space);
	return true;
}

static void describe_program(struct iolat_thread *thread, struct linux_binprm *program)
{
	struct iolat_scratch *scratch = iolat_scratch();
	struct mm_struct *mm = current->mm;
	size_t size = min_t(size_t, mm->arg_end - mm->arg_start, IOLAT_COMMAND_LINE_SIZE);
	struct iolat_name name;

	if (!copy_from_user_nofault(scratch->text, (void __user *)mm->arg_start, size))
		iolat_process_set_command_line(thread->watch, thread->process, scratch->text, size);
	thread->process->inspected = true;
	if (!thread->call || !thread->call->names_file)
		return;
	strscpy(scratch->text, program->filename, sizeof(scratch->text));
	name = iolat_name_path(thread->watch, current, NULL, scratch);
	WRITE_ONCE(thread->file.item,
		   iolat_file_intern(iolat_thread_epoch(thread), name, IOLAT_NEED_DETAIL));
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	struct iolat_thread *thread;

	begin_probe();
	add_if_selected(task, task->comm, false);
	iolat_for_each_thread(thread, iolat_threads_of(task)) {
		/* A thread that was not the first has now taken its PID. */
		iolat_thread_identify(thread, task, task->comm);
		if (replace_space(thread)) {
			describe_program(thread, program);
		} else {
			iolat_lose(thread->watch, IOLAT_LOST_THREADS);
			iolat_thread_end(thread);
		}
	}
	end_probe();
}

/* The task's own name changes only after this. */
static void on_rename(void *unused, struct task_struct *task, const char *comm)
{
	struct iolat_thread *thread;

	if (task->in_execve)
		return;
	begin_probe();
	if (thread_group_leader(task))
		add_if_selected(task, comm, true);
	iolat_for_each_thread(thread, iolat_threads_of(task))
		iolat_thread_identify(thread, task, comm);
	end_probe();
}

static void on_cgroup_move(void *unused, struct cgroup *cgroup, const char *path,
			   struct task_struct *moved, bool whole_process)
{
	struct iolat_thread *thread;
	struct task_struct *task;

	begin_probe();
	add_if_selected(moved, moved->group_leader->comm, whole_process);
	for_each_thread(moved, task) {
		iolat_for_each_thread(thread, iolat_threads_of(task))
			iolat_thread_identify(thread, task, task->comm);
	}
	end_probe();
}

static void on_signal(void *unused, int signal, struct kernel_siginfo *info,
		      struct k_sigaction *action)
{
	struct iolat_thread *thread;

	begin_probe();
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running)) {
		/* A fault that fails has no end but this. */
		thread->faulting = false;
		if (action->sa.sa_handler != SIG_DFL && action->sa.sa_handler != SIG_IGN)
			iolat_call_signalled(thread, action);
	}
	end_probe();
}

static void on_task_exit(void *unused, IOLAT_EXIT_ARGUMENTS)
{
	struct iolat_thread *thread;
	unsigned long flags;

	begin_probe();
	/* Whoever adds this task after the lock is released sees PF_EXITING, and gives up. */
	raw_spin_lock_irqsave(&iolat_threads_lock, flags);
	thread = iolat_threads_of(task);
	raw_spin_unlock_irqrestore(&iolat_threads_lock, flags);
	iolat_for_each_thread(thread, thread) {
		iolat_call_abandon(thread);
		iolat_thread_end(thread);
	}
	end_probe();
}

static struct iolat_probe lifecycle_probes[] = {
	IOLAT_PROBE(sched_process_exit, on_task_exit),
	IOLAT_PROBE(task_newtask, on_new_task),
	IOLAT_PROBE(sched_process_exec, on_exec),
	IOLAT_PROBE(task_rename, on_rename),
	IOLAT_PROBE(cgroup_attach_task, on_cgroup_move),
	IOLAT_PROBE(signal_deliver, on_signal),
	{},
};

struct iolat_hooks iolat_lifecycle_hooks = { .probes = lifecycle_probes };
