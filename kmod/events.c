// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "events.h"
#include "watch.h"

#define KEPT 32

struct iolat_slowest {
	raw_spinlock_t lock;
	u32 count;
	u64 floor_ns; /* once it is full, the shortest that it holds */
	struct iolat_pending_event events[KEPT];
};

struct iolat_slowest *iolat_slowest_new(void)
{
	struct iolat_slowest *slowest = kvcalloc(IOLAT_RANKS, sizeof(*slowest), GFP_KERNEL);

	for (u32 rank = 0; slowest && rank < IOLAT_RANKS; rank++)
		raw_spin_lock_init(&slowest[rank].lock);
	return slowest;
}

static void copy(struct iolat_epoch *epoch, struct iolat_pending_event *to,
		 const struct iolat_pending_event *from)
{
	*to = *from;
	to->file = iolat_adopt(epoch, from->file, IOLAT_NEED_RESERVE);
	to->stack = iolat_adopt(epoch, from->stack, IOLAT_NEED_RESERVE);
}

static struct iolat_pending_event *shortest(struct iolat_slowest *slowest)
{
	struct iolat_pending_event *found = slowest->events;

	for (u32 i = 1; i < KEPT; i++) {
		if (slowest->events[i].event.duration_ns < found->event.duration_ns)
			found = &slowest->events[i];
	}
	return found;
}

static void keep_if_slowest(struct iolat_epoch *epoch, struct iolat_slowest *slowest,
			    const struct iolat_pending_event *pending)
{
	unsigned long flags;

	if (pending->event.duration_ns < READ_ONCE(slowest->floor_ns)) {
		iolat_lose(epoch->watch, IOLAT_LOST_EVENTS);
		return;
	}
	raw_spin_lock_irqsave(&slowest->lock, flags);
	if (slowest->count < KEPT) {
		copy(epoch, &slowest->events[slowest->count++], pending);
	} else {
		if (pending->event.duration_ns > slowest->floor_ns)
			copy(epoch, shortest(slowest), pending);
		iolat_lose(epoch->watch, IOLAT_LOST_EVENTS);
	}
	if (slowest->count == KEPT)
		WRITE_ONCE(slowest->floor_ns, shortest(slowest)->event.duration_ns);
	raw_spin_unlock_irqrestore(&slowest->lock, flags);
}

void iolat_event_add(struct iolat_epoch *epoch, struct iolat_pending_event *pending,
		     enum iolat_rank rank)
{
	enum iolat_need need = rank == IOLAT_RANK_BUSY ? IOLAT_NEED_DETAIL : IOLAT_NEED_SPEED;
	struct iolat_pending_event *listed = iolat_epoch_alloc(epoch, sizeof(*listed), need);

	if (!listed) {
		keep_if_slowest(epoch, &epoch->slowest[rank], pending);
		return;
	}
	copy(epoch, listed, pending);
	llist_add(&listed->link, &epoch->events);
}

struct llist_node *iolat_events_take(struct iolat_epoch *epoch)
{
	for (u32 rank = 0; rank < IOLAT_RANKS; rank++) {
		struct iolat_slowest *slowest = &epoch->slowest[rank];

		while (slowest->count)
			llist_add(&slowest->events[--slowest->count].link, &epoch->events);
	}
	return llist_reverse_order(llist_del_all(&epoch->events));
}

void iolat_events_forget(struct iolat_epoch *epoch)
{
	init_llist_head(&epoch->events);
	for (u32 rank = 0; rank < IOLAT_RANKS; rank++) {
		epoch->slowest[rank].count = 0;
		epoch->slowest[rank].floor_ns = 0;
	}
}
