/* SPDX-License-Identifier: GPL-2.0-only */
/* Slow calls, stretches and block requests, one by one, until the tool fetches them. */
#ifndef IOLAT_KMOD_EVENTS_H
#define IOLAT_KMOD_EVENTS_H

#include "epoch.h"

/* The event's file, stack and blocked_in get their IDs in a drain. */
struct iolat_pending_event {
	struct llist_node link;
	struct iolat_item *file, *stack, *blocked_in;
	struct iolat_event event;
};

/* When memory is short, each rank keeps its own slowest. */
enum iolat_rank {
	IOLAT_RANK_BUSY,
	IOLAT_RANK_IDLE,
	IOLAT_RANK_STRETCH,
	IOLAT_RANK_REQUEST,
	IOLAT_RANKS,
};

struct iolat_slowest *iolat_slowest_new(void);

/* Copies @pending, whose items may be another epoch's. */
void iolat_event_add(struct iolat_epoch *epoch, struct iolat_pending_event *pending,
		     enum iolat_rank rank);

/* All of a sealed epoch's events, oldest first. */
struct llist_node *iolat_events_take(struct iolat_epoch *epoch);
void iolat_events_forget(struct iolat_epoch *epoch);

#endif
