// SPDX-License-Identifier: GPL-2.0-only

#include <linux/jhash.h>

#include "calls.h"
#include "stretches.h"

/* The module cannot tell functions apart. Stacks with the same callers are most likely in one. */
static u64 callers_of(const struct iolat_item *item)
{
	const struct iolat_stack *stack = iolat_key_of(item);

	if (item->type != IOLAT_ITEM_STACK || stack->depth < 2)
		return item->hash;
	return jhash2((const u32 *)(stack->frames + 1), 2 * (stack->depth - 1), 0);
}

/* A new place takes over the lightest one and its time, so the heaviest is never pushed out. */
void iolat_stretch_note(struct iolat_thread *thread, struct iolat_item *stack, u64 ns)
{
	struct iolat_place *chosen = thread->places;
	unsigned long flags;
	u64 callers;

	if (!stack)
		return;
	callers = callers_of(stack);
	local_irq_save(flags);
	for (struct iolat_place *place = thread->places; place < thread->places + IOLAT_PLACES;
	     place++) {
		if (place->ns && place->callers == callers) {
			chosen = place;
			break;
		}
		if (place->ns < chosen->ns)
			chosen = place;
	}
	WRITE_ONCE(chosen->stack.item, stack);
	chosen->callers = callers;
	chosen->ns += ns;
	thread->has_places = true;
	local_irq_restore(flags);
}

static struct iolat_item *take_heaviest_place(struct iolat_thread *thread)
{
	struct iolat_item *stack = NULL;
	unsigned long flags;
	u64 most = 0;

	local_irq_save(flags);
	for (u32 i = 0; i < IOLAT_PLACES; i++) {
		struct iolat_place *place = &thread->places[i];

		if (place->ns > most) {
			most = place->ns;
			stack = READ_ONCE(place->stack.item);
		}
		WRITE_ONCE(place->stack.item, NULL);
		place->ns = 0;
	}
	thread->has_places = false;
	local_irq_restore(flags);
	return stack;
}

static noinline void list_stretch(struct iolat_thread *thread, struct iolat_item *stack, u64 ns)
{
	struct iolat_pending_event pending;

	iolat_event_init(&pending, thread, thread->since, ns, &thread->waits);
	pending.event.kind = IOLAT_EVENT_STRETCH;
	pending.event.call = IOLAT_NO_CALL;
	pending.stack = stack;
	if (thread->longest_fault_ns)
		pending.file = READ_ONCE(thread->faulted_file.item);
	iolat_event_add(thread->epoch, &pending, IOLAT_RANK_STRETCH);
}

void iolat_stretch_end(struct iolat_thread *thread, u64 now)
{
	struct iolat_item *stack = thread->has_places ? take_heaviest_place(thread) : NULL;
	u64 ns = iolat_elapsed(thread->since, now);

	/* With a call still under way, its exit was missed and this was no stretch. */
	if (ns >= thread->watch->stretch_ns && !thread->call)
		list_stretch(thread, stack, ns);
	if (thread->waited)
		memset(&thread->waits, 0, sizeof(thread->waits));
	WRITE_ONCE(thread->faulted_file.item, NULL);
	thread->longest_fault_ns = 0;
	thread->waited = false;
	thread->faulting = false;
}
