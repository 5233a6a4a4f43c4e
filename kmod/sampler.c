// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each CPU has a timer that runs only while the CPU runs a watched thread, and that goes on from
 * where it was stopped. So even threads that never run for a whole period get their share.
 */

#include <linux/module.h>
#include <linux/random.h>
#include <linux/stacktrace.h>

#include <asm/irq_regs.h>

#include "sampler.h"
#include "stacks.h"
#include "stretches.h"

/* Periods are drawn evenly from this range, so that they fall into step with no program. */
#define SHORTEST_PERIOD_NS (IOLAT_SAMPLE_PERIOD_NS / 2)
#define LONGEST_PERIOD_NS (IOLAT_SAMPLE_PERIOD_NS * 3 / 2)
/* Without _HARD, PREEMPT_RT would run the timer in a thread. */
#define TIMER_MODE HRTIMER_MODE_REL_PINNED_HARD

struct sampler {
	struct hrtimer timer;
	struct irq_work place_wait;
	bool running;
	u64 since; /* while it runs */
	u64 period_ns, elapsed_ns;
	u64 random;
};

static DEFINE_PER_CPU(struct sampler, samplers);

static void draw_period(struct sampler *sampler)
{
	sampler->random = sampler->random * GOLDEN_RATIO_64 + 1;
	sampler->period_ns =
		SHORTEST_PERIOD_NS +
		reciprocal_scale(sampler->random >> 32, LONGEST_PERIOD_NS - SHORTEST_PERIOD_NS);
	sampler->elapsed_ns = 0;
}

/* Returns the depth, or -1 if the interrupted code is this module's or was called by it. */
static int save_kernel_stack(unsigned long *addresses, struct pt_regs *regs)
{
	u32 saved, first = 0;
	int depth = 0;

	if (within_module(instruction_pointer(regs), THIS_MODULE))
		return -1;
	saved = stack_trace_save(addresses, 2 * IOLAT_KERNEL_FRAMES, 0);
	while (first < saved && addresses[first] != instruction_pointer(regs))
		first++;
	if (first == saved) {
		addresses[0] = instruction_pointer(regs);
		first = 0;
		saved = 1;
	}
	for (u32 i = first; i < saved; i++) {
		if (within_module(addresses[i], THIS_MODULE))
			return -1;
		if (depth < IOLAT_KERNEL_FRAMES)
			addresses[depth++] = addresses[i] - (i > first);
	}
	return depth;
}

static struct iolat_item *user_stack(struct iolat_thread *thread, struct iolat_epoch *epoch)
{
	struct iolat_walk walk = {
		.regs = task_pt_regs(current),
		.in_call = thread->call,
		.need = IOLAT_NEED_DETAIL,
	};
	struct iolat_item *held = thread->call ? READ_ONCE(thread->stack.item) : NULL;

	/* In an exec the registers, the memory and the mappings change one after the other. */
	if (held || current->in_execve)
		return iolat_adopt(epoch, held, walk.need);
	return iolat_stack_walk(thread, epoch, &walk);
}

static void sample(struct iolat_thread *thread, struct pt_regs *regs, u64 ns)
{
	struct iolat_sample_key row = { .call = thread->call ? thread->call->index :
							       IOLAT_NO_CALL };
	struct iolat_epoch *epoch = iolat_live(thread->watch);
	struct iolat_key key = { .type = IOLAT_ITEM_KERNEL_STACK };
	struct iolat_item *item = NULL;

	if (!user_mode(regs)) {
		int depth = save_kernel_stack(iolat_scratch()->kernel_stack, regs);

		if (depth < 0)
			return;
		key.bytes = iolat_scratch()->kernel_stack;
		key.size = depth * sizeof(unsigned long);
		row.kernel_stack = iolat_intern(epoch, &key, IOLAT_NEED_DETAIL);
	}
	row.stack = user_stack(thread, epoch);
	row.actor = iolat_actor_intern(thread, epoch);
	if (!thread->call)
		iolat_stretch_note(thread, row.stack, ns);

	key = (struct iolat_key){ &row, sizeof(row), IOLAT_ITEM_SAMPLES, sizeof(u64) };
	if (row.actor && (row.kernel_stack || user_mode(regs)))
		item = iolat_intern(epoch, &key, IOLAT_NEED_DETAIL);
	if (item)
		((struct iolat_sample_row *)iolat_key_of(item))->cpu_ns += ns;
	else
		iolat_lose(thread->watch, IOLAT_LOST_SAMPLES);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);
	struct pt_regs *regs = get_irq_regs();
	struct iolat_thread *thread;
	u64 now = iolat_now();
	u64 ns = sampler->elapsed_ns + iolat_elapsed(sampler->since, now);

	iolat_for_each_thread(thread, __this_cpu_read(iolat_running)) {
		if (regs && (thread->watch->flags & IOLAT_COLLECT_CPU))
			sample(thread, regs, ns);
	}
	draw_period(sampler);
	sampler->since = now;
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), sampler->period_ns));
	return HRTIMER_RESTART;
}

void iolat_sampler_follow(struct iolat_thread *first, u64 now)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);
	struct iolat_thread *thread;
	bool wanted = false;

	iolat_for_each_thread(thread, first)
		wanted |= thread->watch->flags & IOLAT_COLLECT_CPU;
	if (wanted == sampler->running)
		return;
	sampler->running = wanted;
	if (wanted) {
		sampler->since = now;
		hrtimer_start(&sampler->timer,
			      iolat_elapsed(sampler->elapsed_ns, sampler->period_ns), TIMER_MODE);
	} else {
		sampler->elapsed_ns += iolat_elapsed(sampler->since, now);
		hrtimer_try_to_cancel(&sampler->timer);
	}
}

static void place_wait(struct irq_work *work)
{
	struct iolat_thread *thread;

	iolat_for_each_thread(thread, __this_cpu_read(iolat_running)) {
		if (thread->unplaced_ns && !thread->call)
			iolat_stretch_note(thread, user_stack(thread, iolat_live(thread->watch)),
					   thread->unplaced_ns);
		thread->unplaced_ns = 0;
	}
}

void iolat_sampler_place_wait(struct iolat_thread *thread, u64 ns)
{
	if (!thread->has_stacks)
		return;
	thread->unplaced_ns += ns;
	irq_work_queue(this_cpu_ptr(&samplers.place_wait));
}

int iolat_sampler_start(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct sampler *sampler = per_cpu_ptr(&samplers, cpu);

		hrtimer_setup(&sampler->timer, on_timer, CLOCK_MONOTONIC, TIMER_MODE);
		sampler->place_wait = IRQ_WORK_INIT_HARD(place_wait);
		sampler->random = get_random_u64();
		draw_period(sampler);
	}
	return 0;
}

void iolat_sampler_stop(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		hrtimer_cancel(per_cpu_ptr(&samplers.timer, cpu));
		irq_work_sync(per_cpu_ptr(&samplers.place_wait, cpu));
	}
}
