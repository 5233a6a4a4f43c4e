/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests under way, by address: io_uring's and the block layer's. Any context may use these. */
#ifndef IOLAT_KMOD_FLIGHTS_H
#define IOLAT_KMOD_FLIGHTS_H

#include "watch.h"

struct iolat_flight {
	u64 start;
	struct iolat_item *actor, *stack; /* io_uring's */
	struct iolat_device *device;
	u64 sector;
	u32 bytes, watched_bytes;
	u32 depth;
	u16 call; /* or a block operation */
};

struct iolat_flights *iolat_flights_new(void);
void iolat_flights_free(struct iolat_flights *flights);

/* Replaces any flight of @request, whose end was never reported. Fails if memory is short. */
bool iolat_flight_begin(struct iolat_watch *watch, const void *request,
			const struct iolat_flight *flight);
/* Fails if there is none. */
bool iolat_flight_end(struct iolat_watch *watch, const void *request, struct iolat_flight *flight);
bool iolat_flights_seen_uring(const struct iolat_watch *watch);

/* For a drain: moves what they hold out of @sealed. */
void iolat_flights_keep(struct iolat_flights *flights, struct iolat_epoch *sealed);

#endif
