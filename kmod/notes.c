// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "calls.h"
#include "files.h"
#include "notes.h"
#include "stacks.h"
#include "summary.h"
#include "targets.h"

/* A thread that never moves gets a span this often, so a recording that is cut short has them. */
#define LONGEST_SPAN_NS (60 * NSEC_PER_SEC)

static void *add_note(struct iolat_notes *notes, enum iolat_record_type type, size_t size)
{
	struct iolat_note *note = kzalloc(sizeof(*note) + size, GFP_KERNEL);

	if (!note)
		return NULL;
	note->type = type;
	note->size = size;
	if (type == IOLAT_RECORD_PROCESS)
		list_add(&note->link, &notes->list);
	else
		list_add_tail(&note->link, &notes->list);
	return note->body;
}

void iolat_notes_free(struct iolat_notes *notes)
{
	struct iolat_note *note, *next;

	list_for_each_entry_safe(note, next, &notes->list, link) {
		struct iolat_pending_event *pending = (void *)note->body;

		if (note->type == IOLAT_RECORD_PROGRESS) {
			iolat_item_free_clone(pending->file);
			iolat_item_free_clone(pending->stack);
		}
		kfree(note);
	}
	INIT_LIST_HEAD(&notes->list);
}

/* The thread's whole life so far. It may be running, so the parts may be a moment apart. */
static struct iolat_span measure(const struct iolat_thread *thread, u64 now)
{
	struct iolat_span total = { .wall_ns = iolat_elapsed(thread->start, now) };
	u64 off_since = READ_ONCE(thread->off_since);
	u64 off_ns = off_since ? iolat_elapsed(off_since, now) : 0;

	memcpy(total.part_ns, thread->budget_ns, sizeof(total.part_ns));
	total.off_cpu_ns = READ_ONCE(thread->off_cpu_ns) + off_ns;
	total.switches = READ_ONCE(thread->switches);
	if (thread->kernel_worker)
		total.part_ns[IOLAT_BUDGET_SYSCALL] = total.wall_ns;
	else if (READ_ONCE(thread->call))
		total.part_ns[IOLAT_BUDGET_SYSCALL] += iolat_elapsed(READ_ONCE(thread->since), now);
	else if (READ_ONCE(thread->faulting))
		total.part_ns[IOLAT_BUDGET_FAULT] +=
			iolat_elapsed(READ_ONCE(thread->fault_start), now);
	else if (READ_ONCE(thread->waiting_for) == IOLAT_WAIT_CPU)
		total.part_ns[IOLAT_BUDGET_RUNQUEUE] += off_ns;
	else
		total.part_ns[IOLAT_BUDGET_OTHER] += off_ns;
	return total;
}

/* What does not fit in this span is left for the next. */
static u64 report(u64 total, u64 *reported, u64 most)
{
	u64 part = min(iolat_elapsed(*reported, total), most);

	*reported += part;
	return part;
}

static bool has_news(const struct iolat_thread *thread, u64 now)
{
	u64 off_since = READ_ONCE(thread->off_since);

	return !off_since || off_since != thread->reported_off_since ||
	       READ_ONCE(thread->waiting_for) == IOLAT_WAIT_CPU ||
	       now - thread->start - thread->reported.wall_ns > LONGEST_SPAN_NS;
}

static bool note_span(struct iolat_notes *notes, struct iolat_thread *thread, u64 now)
{
	struct iolat_span *span = add_note(notes, IOLAT_RECORD_SPAN, sizeof(*span));
	struct iolat_span total = measure(thread, now), *reported = &thread->reported;
	u64 left;

	if (!span)
		return false;
	thread->reported_off_since = READ_ONCE(thread->off_since);
	span->actor = thread->identity;
	span->start_ns = iolat_since_start(notes->watch, thread->start + reported->wall_ns);
	span->wall_ns = report(total.wall_ns, &reported->wall_ns, U64_MAX);
	span->off_cpu_ns = report(total.off_cpu_ns, &reported->off_cpu_ns, span->wall_ns);
	span->switches = report(total.switches, &reported->switches, U64_MAX);
	left = span->wall_ns;
	for (u32 part = 0; part < IOLAT_BUDGET_PARTS; part++) {
		span->part_ns[part] = report(total.part_ns[part], &reported->part_ns[part], left);
		left -= span->part_ns[part];
	}
	return true;
}

static struct iolat_item *clone_held(const struct iolat_held *held)
{
	struct iolat_item *item = READ_ONCE(held->item);

	if (!item)
		return NULL;
	return iolat_item_clone(&(struct iolat_key){ item->key, item->size, item->type });
}

/* Returns whether the description is whole. */
static bool describe_call(struct iolat_notes *notes, struct iolat_thread *thread,
			  const struct iolat_call *call, struct iolat_pending_event *pending)
{
	bool wants_stack = (notes->watch->flags & IOLAT_COLLECT_STACKS);
	struct iolat_stack *stack = NULL;
	struct iolat_space *space;
	struct task_struct *task;
	struct mm_struct *mm;
	struct pt_regs regs;

	task = iolat_thread_get_task(thread, &space, &regs);
	if (!task)
		return false;
	iolat_event_set_call(&pending->event, call, &regs);
	pending->file = clone_held(&thread->file);
	pending->stack = clone_held(&thread->stack);
	mm = get_task_mm(task);
	if (mm && !pending->file && call->names_file)
		pending->file = iolat_file_of_remote_call(notes->watch, task, mm, call, &regs,
							  notes->scratch);
	if (mm && !pending->stack && wants_stack)
		stack = iolat_stack_walk_remote(space, thread->identity.process, mm, &regs,
						notes->scratch);
	if (stack)
		pending->stack = iolat_item_clone(&(struct iolat_key){
			stack, struct_size(stack, frames, stack->depth), IOLAT_ITEM_STACK });
	if (mm)
		mmput(mm);
	iolat_space_put(space);
	put_task_struct(task);
	return pending->stack || !wants_stack;
}

static void add_current_wait(struct iolat_pending_event *pending, const struct iolat_thread *thread,
			     u64 off_since, u64 now)
{
	struct iolat_event *event = &pending->event;
	u64 ns = iolat_elapsed(off_since, now);

	event->waiting_for = off_since ? READ_ONCE(thread->waiting_for) : IOLAT_WAITS;
	if (!off_since)
		return;
	event->wait_ns[event->waiting_for] += ns;
	if (event->waiting_for != IOLAT_WAIT_CPU && ns > event->blocked_ns) {
		event->blocked_ns = ns;
		event->woken_by.comm[0] = '\0';
		pending->blocked_in = READ_ONCE(thread->blocked_in);
	}
}

static bool note_call(struct iolat_notes *notes, struct iolat_thread *thread,
		      const struct iolat_call *call, u64 since)
{
	struct iolat_pending_event *pending =
		add_note(notes, IOLAT_RECORD_PROGRESS, sizeof(*pending));
	u64 off_since = READ_ONCE(thread->off_since);
	bool whole;

	if (!pending)
		return false;
	iolat_event_init(pending, thread, since, notes->now - since, &thread->waits);
	add_current_wait(pending, thread, off_since, notes->now);
	pending->event.began_before_watch = READ_ONCE(thread->began_before_watch);
	whole = describe_call(notes, thread, call, pending);
	thread->progress_since = since;
	thread->progress_off_since = whole ? off_since : 0;
	/* What was read of a thread that has moved on belongs to some other call. */
	return READ_ONCE(thread->since) == since && READ_ONCE(thread->call) == call &&
	       READ_ONCE(thread->task) && iolat_call_counts(call, iolat_kind_of(pending->file));
}

static void note_progress(struct iolat_notes *notes, struct iolat_thread *thread)
{
	u64 since = READ_ONCE(thread->since), off_since = READ_ONCE(thread->off_since);
	const struct iolat_call *call = READ_ONCE(thread->call);
	u64 shortest = notes->final ? 0 : notes->watch->stretch_ns;
	u64 *serial;

	if (call && call->counted_kinds && (s64)(notes->now - since) >= (s64)shortest) {
		if (since == thread->progress_since && off_since &&
		    off_since == thread->progress_off_since)
			return;
		if (note_call(notes, thread, call, since))
			return;
	}
	serial = thread->progress_since ?
			 add_note(notes, IOLAT_RECORD_PROGRESS_END, sizeof(*serial)) :
			 NULL;
	if (serial) {
		*serial = thread->identity.thread;
		thread->progress_since = 0;
	}
}

/* Zero while it lives. */
static u64 end_of(struct iolat_thread *thread)
{
	u64 end;

	if (READ_ONCE(thread->task))
		return 0;
	raw_spin_lock_irq(&iolat_threads_lock);
	end = thread->end;
	raw_spin_unlock_irq(&iolat_threads_lock);
	return end;
}

static void bury(struct iolat_thread *thread)
{
	raw_spin_lock_irq(&iolat_threads_lock);
	list_del(&thread->link);
	thread->watch->dead_threads--;
	raw_spin_unlock_irq(&iolat_threads_lock);
	list_add(&thread->link, &thread->watch->buried);
}

/* Probes add to the tail meanwhile. */
#define for_each_listed(entry, after, head)                                          \
	for (entry = list_entry_rcu((head)->next, typeof(*entry), link);             \
	     &entry->link != (head) &&                                               \
	     (after = list_entry_rcu(entry->link.next, typeof(*entry), link), true); \
	     entry = after)

void iolat_note_threads(struct iolat_notes *notes)
{
	struct iolat_thread *thread, *following;

	for_each_listed(thread, following, &notes->watch->threads) {
		u64 end = end_of(thread);
		bool noted = true;

		if (thread->start > notes->now || (READ_ONCE(thread->held) && !end))
			continue;
		note_progress(notes, thread);
		if (end || notes->final || has_news(thread, notes->now))
			noted = note_span(notes, thread, end ?: notes->now);
		if (end && noted && !thread->progress_since)
			bury(thread);
		cond_resched();
	}
}

/* Returns whether it has ended. The caller then owns it. */
static bool note_process(struct iolat_notes *notes, struct iolat_process *process)
{
	struct iolat_process_record *record;
	struct iolat_watch *watch = notes->watch;
	struct iolat_note *note;
	struct iolat_process seen;

	record = add_note(notes, IOLAT_RECORD_PROCESS, sizeof(*record) + IOLAT_COMMAND_LINE_SIZE);
	if (!record)
		return false;
	raw_spin_lock_irq(&iolat_threads_lock);
	seen = *process;
	process->changed = false;
	process->command_line = NULL;
	process->command_line_size = 0;
	/* One that ended after the seal still has calls in the live epoch. */
	if (seen.end > notes->now) {
		seen.end = 0;
		process->changed = true;
	}
	if (seen.end)
		list_del(&process->link);
	raw_spin_unlock_irq(&iolat_threads_lock);

	*record = (struct iolat_process_record){
		.serial = seen.serial,
		.parent = seen.parent,
		.start_ns = iolat_since_start(watch, seen.start),
		.end_ns = seen.end ? max(iolat_since_start(watch, seen.end), 1ULL) : 0,
		.pid = seen.pid,
		.pid_in_namespace = seen.pid_in_namespace,
		.uid = seen.uid,
	};
	memcpy(record->comm, seen.comm, sizeof(record->comm));
	if (seen.command_line)
		memcpy(record->command_line, seen.command_line, seen.command_line_size);
	iolat_heap_free(watch, seen.command_line, seen.command_line_size);
	note = list_first_entry(&notes->list, struct iolat_note, link);
	note->size = sizeof(*record) + seen.command_line_size;
	iolat_summary_name_process(watch->summary, seen.serial, seen.pid, seen.comm);
	return seen.end;
}

void iolat_note_processes(struct iolat_notes *notes)
{
	struct iolat_process *process, *following;

	for_each_listed(process, following, &notes->watch->processes) {
		if (READ_ONCE(process->changed) && note_process(notes, process))
			iolat_process_free(notes->watch, process);
		cond_resched();
	}
}

void iolat_drop_ended(struct iolat_watch *watch)
{
	struct iolat_process *process, *next_process;
	struct iolat_thread *thread, *following;

	for_each_listed(thread, following, &watch->threads) {
		if (!end_of(thread) || thread->progress_since)
			continue;
		bury(thread);
		iolat_lose(watch, IOLAT_LOST_THREADS);
	}
	for_each_listed(process, next_process, &watch->processes) {
		bool ended;

		raw_spin_lock_irq(&iolat_threads_lock);
		ended = process->end;
		if (ended)
			list_del(&process->link);
		raw_spin_unlock_irq(&iolat_threads_lock);
		if (ended)
			iolat_process_free(watch, process);
		cond_resched();
	}
	synchronize_rcu();
	iolat_threads_free_buried(watch);
}
