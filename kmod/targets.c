// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cgroup.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "targets.h"
#include "user_memory.h"

#define BATCH 4096

/* One request's choice of tasks. */
struct selector {
	struct iolat_watch *watch;
	struct pid *pid;
	const char *comm;
	struct cgroup *cgroup;
	bool all, held;
};

static bool matches(const struct selector *selector, struct task_struct *task, const char *comm)
{
	return selector->all || (selector->pid && task_tgid(task) == selector->pid) ||
	       (selector->comm && selector->comm[0] &&
		!strncmp(selector->comm, comm, IOLAT_COMM_SIZE - 1)) ||
	       (selector->cgroup && task_under_cgroup_hierarchy(task, selector->cgroup));
}

static struct task_struct *parent_of(struct task_struct *task)
{
	/* A released task's parent may be long gone. */
	if (!pid_alive(task))
		return NULL;
	task = rcu_dereference(task->real_parent);
	return task->pid ? task : NULL;
}

/* The tool and what it starts are left out, unless a PID names them. */
static bool selects(const struct selector *selector, struct task_struct *task, const char *comm,
		    bool by_ancestors)
{
	bool selected = false;

	if ((task->flags & PF_KTHREAD) || !task_pid_nr_ns(task, selector->watch->pid_ns))
		return false;
	selected = matches(selector, task, comm);
	while (task && !(selected && selector->pid)) {
		if (task_tgid(task) == selector->watch->owner)
			return false;
		task = selected || by_ancestors ? parent_of(task) : NULL;
		if (task && !selected)
			selected = matches(selector, task, task->group_leader->comm);
	}
	return selected;
}

bool iolat_target_selects(struct iolat_watch *watch, struct task_struct *task, const char *comm)
{
	struct selector selector = {
		.watch = watch,
		.comm = watch->comm,
		.cgroup = READ_ONCE(watch->cgroup),
		.all = READ_ONCE(watch->all),
	};

	return iolat_has_selector(watch) && selects(&selector, task, comm, false);
}

/* Parents come before their children. Returns how many tasks there are, of which @room fit. */
static size_t collect(const struct selector *selector, struct task_struct **tasks, size_t room)
{
	bool children = selector->watch->flags & IOLAT_FOLLOW_CHILDREN;
	struct task_struct *leader, *task;
	size_t count = 0;

	rcu_read_lock();
	for_each_process_thread(leader, task) {
		if ((task->flags & PF_EXITING) || iolat_thread_in(selector->watch, task) ||
		    !selects(selector, task, leader->comm, children))
			continue;
		if (count < room)
			tasks[count] = get_task_struct(task);
		count++;
	}
	rcu_read_unlock();
	return count;
}

static void read_mappings(struct iolat_space *space, struct mm_struct *mm)
{
	/* If this fails, the process's next call reads them. */
	if (!READ_ONCE(space->unread_end) || !mmap_read_trylock(mm))
		return;
	iolat_space_read(space, mm, 0, ULONG_MAX);
	mmap_read_unlock(mm);
}

static int prepare_task(const struct selector *selector, struct task_struct *task)
{
	struct iolat_watch *watch = selector->watch;
	struct mm_struct *mm = thread_group_leader(task) ? get_task_mm(task) : NULL;
	struct iolat_space *space;

	if (!mm)
		return 0;
	space = iolat_space_new(watch, NULL, task_tgid_nr_ns(task, watch->pid_ns));
	if (space)
		read_mappings(space, mm);
	iolat_space_put(space);
	mmput(mm);
	return 0;
}

static int attach(const struct selector *selector, struct task_struct *task)
{
	int error = iolat_thread_add(selector->watch, task, NULL);
	struct iolat_thread *thread;

	rcu_read_lock();
	thread = !error && selector->held ? iolat_thread_in(selector->watch, task) : NULL;
	if (thread)
		iolat_thread_hold(thread);
	rcu_read_unlock();
	return error == -EEXIST || error == -ESRCH ? 0 : error;
}

/* Returns how many tasks it found. */
static long for_each_selected(const struct selector *selector,
			      int (*act)(const struct selector *selector, struct task_struct *task))
{
	size_t count = collect(selector, NULL, 0), room = count + BATCH;
	struct task_struct **tasks;
	int error = 0;

	if (!count)
		return 0;
	if (count > IOLAT_MAX_THREADS)
		return -ENOSPC;
	tasks = kvmalloc_array(room, sizeof(*tasks), GFP_KERNEL);
	if (!tasks)
		return -ENOMEM;
	count = min(collect(selector, tasks, room), room);
	for (size_t i = 0; i < count; i++) {
		error = error ?: iolat_watch_top_up(selector->watch) ?: act(selector, tasks[i]);
		put_task_struct(tasks[i]);
		cond_resched();
	}
	kvfree(tasks);
	return error ?: count;
}

static int attach_all(const struct selector *selector)
{
	long count;

	/* A task may fork just before it is attached. The probes take any child after that. */
	do {
		count = for_each_selected(selector, attach);
		iolat_threads_notice();
	} while (count > 0 && !fatal_signal_pending(current));
	return count < 0 ? count : 0;
}

struct task_struct *iolat_thread_get_task(struct iolat_thread *thread, struct iolat_space **space,
					  struct pt_regs *regs)
{
	struct task_struct *task;

	/* While this is held the task cannot finish exiting, so its kernel stack stays. */
	raw_spin_lock_irq(&iolat_threads_lock);
	task = thread->task;
	if (task) {
		get_task_struct(task);
		*space = thread->space;
		refcount_inc(&thread->space->users);
		if (regs)
			*regs = *task_pt_regs(task);
	}
	raw_spin_unlock_irq(&iolat_threads_lock);
	return task;
}

static void inspect(struct iolat_thread *thread, char *line)
{
	struct iolat_space *space;
	struct task_struct *task = iolat_thread_get_task(thread, &space, NULL);
	struct mm_struct *mm;
	size_t size;

	if (!task)
		return;
	mm = get_task_mm(task);
	/* The space must be this mm's. An exec replaces both, the mm first. */
	if (mm && !task->in_execve && READ_ONCE(thread->space) == space) {
		thread->process->inspected = true;
		read_mappings(space, mm);
		size = min_t(size_t, mm->arg_end - mm->arg_start, IOLAT_COMMAND_LINE_SIZE);
		size = iolat_read_remote(mm, line, mm->arg_start, size);
		iolat_process_set_command_line(thread->watch, thread->process, line, size);
	}
	if (mm)
		mmput(mm);
	iolat_space_put(space);
	put_task_struct(task);
}

void iolat_targets_inspect(struct iolat_watch *watch)
{
	char *line = kmalloc(IOLAT_COMMAND_LINE_SIZE, GFP_KERNEL);
	struct iolat_thread *thread;

	if (!line || !atomic_xchg(&watch->uninspected, 0))
		goto out;
	list_for_each_entry_rcu(thread, &watch->threads, link, true) {
		/* A process is freed under the mutex, and only after its threads have ended. */
		if (READ_ONCE(thread->task) && !thread->process->inspected &&
		    !iolat_watch_top_up(watch))
			inspect(thread, line);
		cond_resched();
	}
out:
	kfree(line);
}

static struct pid *get_process(pid_t number)
{
	struct task_struct *task;
	struct pid *pid = ERR_PTR(-ESRCH);

	rcu_read_lock();
	task = pid_task(find_vpid(number), PIDTYPE_PID);
	if (task && (task->flags & PF_KTHREAD))
		pid = ERR_PTR(-EOPNOTSUPP);
	else if (task && atomic_read(&task->signal->live))
		pid = get_pid(task_tgid(task));
	rcu_read_unlock();
	return pid;
}

static int choose(struct selector *selector, const struct iolat_target *target)
{
	switch (target->kind) {
	case IOLAT_TARGET_PID:
		selector->pid = get_process(target->pid);
		return PTR_ERR_OR_ZERO(selector->pid);
	case IOLAT_TARGET_COMM:
		selector->comm = target->comm;
		if (!target->comm[0] || target->comm[IOLAT_COMM_SIZE - 1])
			return -EINVAL;
		return selector->watch->comm[0] ? -EEXIST : 0;
	case IOLAT_TARGET_CGROUP:
		if (selector->watch->cgroup)
			return -EEXIST;
		selector->cgroup = cgroup_get_from_fd(target->cgroup_fd);
		return PTR_ERR_OR_ZERO(selector->cgroup);
	case IOLAT_TARGET_ALL:
		selector->all = true;
		return 0;
	default:
		return -EINVAL;
	}
}

/* From here on the probes take the tasks that come to match. */
static void keep_selecting(struct iolat_watch *watch, const struct selector *selector)
{
	if (selector->all)
		WRITE_ONCE(watch->all, true);
	if (selector->comm)
		memcpy(watch->comm, selector->comm, sizeof(watch->comm));
	if (selector->cgroup) {
		cgroup_get(selector->cgroup);
		WRITE_ONCE(watch->cgroup, selector->cgroup);
	}
	/* Either a probe sees these, or the search sees the change that it reports. */
	if (!selector->pid)
		synchronize_rcu();
}

static int start_watching(struct iolat_watch *watch, const struct selector *selector)
{
	int error;

	if (watch->state == IOLAT_WATCH_PREPARING) {
		watch->start = iolat_now();
		watch->live->start = watch->start;
		WRITE_ONCE(watch->state, IOLAT_WATCH_RUNNING);
	}
	keep_selecting(watch, selector);
	error = attach_all(selector);
	atomic_set(&watch->uninspected, 1);
	iolat_targets_inspect(watch);
	return error ?: selector->pid && list_empty(&watch->threads) ? -ESRCH : 0;
}

int iolat_target_add(struct iolat_watch *watch, const struct iolat_target *target)
{
	struct selector selector = { .watch = watch, .held = target->flags & IOLAT_TARGET_HELD };
	long result;

	if (target->flags & ~(IOLAT_TARGET_PREPARE | IOLAT_TARGET_HELD))
		return -EINVAL;
	if (watch->state == IOLAT_WATCH_ENDED)
		return -EBADFD;
	result = choose(&selector, target);
	if (result)
		return result;
	if (target->flags & IOLAT_TARGET_PREPARE)
		result = for_each_selected(&selector, prepare_task);
	else
		result = start_watching(watch, &selector);
	put_pid(selector.pid);
	if (selector.cgroup)
		cgroup_put(selector.cgroup);
	return min(result, 0L);
}

void iolat_targets_release(struct iolat_watch *watch)
{
	if (watch->cgroup)
		cgroup_put(watch->cgroup);
}
