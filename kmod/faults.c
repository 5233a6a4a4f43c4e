// SPDX-License-Identifier: GPL-2.0-only
/* Page faults in user code. perf's software events are the only hooks at both their ends. */

#include <linux/cpu.h>
#include <linux/perf_event.h>

#include "calls.h"
#include "faults.h"
#include "files.h"
#include "mapping_locks.h"
#include "probes.h"
#include "rows.h"
#include "stacks.h"
#include "stretches.h"

enum {
	FAULT_START,
	MINOR_END,
	MAJOR_END,
	FAULT_EVENTS
};

static DEFINE_PER_CPU(struct perf_event *[FAULT_EVENTS], fault_events);
/* perf drops a CPU's events when it goes offline, and they must be made again. */
static struct cpumask came_back;
static int hotplug_state;
static DEFINE_PER_CPU(bool, faults_muted);

#define for_each_faulting(thread)                                                     \
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running))                 \
		if (!(thread->watch->flags & IOLAT_COLLECT_FAULTS) || thread->call) { \
		} else

/* perf passes over a stopped event. With interrupts off, since RCU frees a released one. */
static void set_muted(bool muted)
{
	for (int i = 0; i < FAULT_EVENTS; i++) {
		struct perf_event *event = READ_ONCE(*this_cpu_ptr(&fault_events[i]));

		if (event)
			event->hw.state = muted ? PERF_HES_STOPPED : 0;
	}
	__this_cpu_write(faults_muted, muted);
}

void iolat_faults_follow(struct iolat_thread *first)
{
	if (first && __this_cpu_read(faults_muted))
		set_muted(false);
}

/* The first fault of a task that is not watched spares all later ones most of perf's work. */
static noinline void mute_unless_watched(void)
{
	unsigned long flags;

	local_irq_save(flags);
	set_muted(!__this_cpu_read(iolat_running));
	local_irq_restore(flags);
}

static void on_start(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct iolat_thread *thread;

	if (!__this_cpu_read(iolat_running))
		mute_unless_watched();
	for_each_faulting(thread) {
		thread->fault_start = iolat_now();
		thread->fault_waited = false;
		thread->faulting = true;
	}
}

static u64 end_fault(struct iolat_thread *thread)
{
	u64 ns = iolat_elapsed(thread->fault_start, iolat_now());

	thread->faulting = false;
	thread->budget_ns[IOLAT_BUDGET_FAULT] += ns;
	return ns;
}

static void on_minor(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct iolat_thread *thread;

	for_each_faulting(thread) {
		if (thread->faulting)
			end_fault(thread);
	}
}

static struct iolat_item *file_at(struct iolat_epoch *epoch, u64 address, s64 *offset,
				  enum iolat_need need)
{
	struct iolat_mapping mapping = iolat_mapping_try_lock(address);
	struct vm_area_struct *vma = mapping.vma;
	struct iolat_item *file = NULL;

	if (vma && vma->vm_file) {
		*offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + (address - vma->vm_start);
		file = iolat_file_intern(
			epoch, iolat_name_file(current, vma->vm_file, iolat_scratch()), need);
	}
	iolat_mapping_unlock(mapping);
	return file;
}

static void count_major(struct iolat_thread *thread, struct pt_regs *regs, u64 address, u64 ns)
{
	const struct iolat_waits *waits = thread->fault_waited ? &thread->fault_waits : NULL;
	const struct iolat_call *call = &thread->watch->calls[IOLAT_MAJOR_FAULT];
	struct iolat_epoch *epoch = iolat_thread_epoch(thread);
	struct iolat_measure measure = {
		.ns = ns,
		.wait_ns = waits ? waits->ns : NULL,
		.slow = ns >= thread->watch->slow_ns,
	};
	enum iolat_need need = measure.slow ? IOLAT_NEED_RESERVE : IOLAT_NEED_DETAIL;
	struct iolat_walk walk = { .regs = regs, .may_lock = true, .need = need };
	struct iolat_row_key key = { .actor = iolat_thread_actor(thread),
				     .what.call = call->index };
	struct iolat_pending_event pending;

	iolat_event_init(&pending, thread, thread->fault_start, ns, waits);
	pending.event.call = call->index;
	pending.stack = iolat_stack_walk(thread, epoch, &walk);
	if (thread->watch->flags & IOLAT_COLLECT_FILES)
		pending.file = file_at(epoch, address, &pending.event.offset, need);

	/* Samples cover the part of it that was on the CPU. */
	if (waits)
		iolat_stretch_note(thread, pending.stack, waits->longest_blocked_ns);
	if (waits && ns > thread->longest_fault_ns) {
		thread->longest_fault_ns = ns;
		WRITE_ONCE(thread->faulted_file.item, pending.file);
	}
	if (!iolat_call_counts(call, iolat_kind_of(pending.file)))
		return;
	key.stack = pending.stack;
	key.file = pending.file;
	iolat_count_call(epoch, &key, &measure);
	if (measure.slow)
		iolat_event_add(epoch, &pending, IOLAT_RANK_BUSY);
}

static void on_major(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct iolat_thread *thread;

	for_each_faulting(thread) {
		if (thread->faulting)
			count_major(thread, regs, data->addr, end_fault(thread));
	}
}

static void release_events(int cpu)
{
	struct perf_event **own = per_cpu(fault_events, cpu);

	for (int i = 0; i < FAULT_EVENTS; i++) {
		struct perf_event *event = xchg(&own[i], NULL);

		if (event)
			perf_event_release_kernel(event);
	}
}

static int create_events(int cpu)
{
	static const struct {
		u64 config;
		perf_overflow_handler_t handler;
	} kinds[FAULT_EVENTS] = {
		[FAULT_START] = { PERF_COUNT_SW_PAGE_FAULTS, on_start },
		[MINOR_END] = { PERF_COUNT_SW_PAGE_FAULTS_MIN, on_minor },
		[MAJOR_END] = { PERF_COUNT_SW_PAGE_FAULTS_MAJ, on_major },
	};
	struct perf_event **own = per_cpu(fault_events, cpu);

	/* The ends come first, so that no start goes without one. */
	for (int i = FAULT_EVENTS; i--;) {
		struct perf_event_attr attributes = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attributes),
			.config = kinds[i].config,
			.sample_period = 1,
			.exclude_kernel = true,
			.pinned = true,
		};
		struct perf_event *event =
			own[i] ?:
				 perf_event_create_kernel_counter(&attributes, cpu, NULL,
								  kinds[i].handler, NULL);

		if (IS_ERR(event))
			return cpu_online(cpu) ? PTR_ERR(event) : 0;
		WRITE_ONCE(own[i], event);
	}
	return 0;
}

static DEFINE_MUTEX(events_mutex);

static int follow_cpus(void)
{
	int cpu, error = 0;

	mutex_lock(&events_mutex);
	for_each_possible_cpu(cpu) {
		if (cpumask_test_and_clear_cpu(cpu, &came_back))
			release_events(cpu);
		if (!error && cpu_online(cpu))
			error = create_events(cpu);
	}
	mutex_unlock(&events_mutex);
	return error;
}

static void follow_cpus_later(struct work_struct *work)
{
	follow_cpus();
}

static DECLARE_WORK(hotplug_work, follow_cpus_later);

/* Making an event takes the hotplug lock, which is held around this. */
static int on_cpu_online(unsigned int cpu)
{
	cpumask_set_cpu(cpu, &came_back);
	schedule_work(&hotplug_work);
	return 0;
}

static void stop_fault_events(void)
{
	int cpu;

	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&hotplug_work);
	for_each_possible_cpu(cpu)
		release_events(cpu);
}

static int start_fault_events(void)
{
	int error;

	hotplug_state =
		cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "iolat:online", on_cpu_online, NULL);
	if (hotplug_state < 0)
		return hotplug_state;
	error = follow_cpus();
	if (error)
		stop_fault_events();
	return error;
}

struct iolat_hooks iolat_fault_hooks = { .flag = IOLAT_COLLECT_FAULTS,
					 .start = start_fault_events,
					 .stop = stop_fault_events };
