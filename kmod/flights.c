// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hash.h>
#include <linux/slab.h>

#include "flights.h"

#define BUCKET_BITS 11
#define MOST_FLIGHTS 262144

/* An entry stays in its bucket for reuse, so a drain can visit it with no lock. */
struct entry {
	struct entry *next;
	const void *request; /* NULL if it is free */
	struct iolat_flight flight;
	struct iolat_held actor, stack;
};

struct bucket {
	raw_spinlock_t lock;
	struct entry *first;
};

struct iolat_flights {
	atomic_t count;
	bool seen_uring; /* only its flights hold items */
	struct bucket buckets[1 << BUCKET_BITS];
};

#define for_each_entry(entry, flights, i)                    \
	for (i = 0; i < ARRAY_SIZE((flights)->buckets); i++) \
		for (entry = READ_ONCE((flights)->buckets[i].first); entry; entry = entry->next)

struct iolat_flights *iolat_flights_new(void)
{
	struct iolat_flights *flights = kvzalloc(sizeof(*flights), GFP_KERNEL);

	for (size_t i = 0; flights && i < ARRAY_SIZE(flights->buckets); i++)
		raw_spin_lock_init(&flights->buckets[i].lock);
	return flights;
}

void iolat_flights_free(struct iolat_flights *flights)
{
	struct entry *entry;
	size_t i;

	if (!flights)
		return;
	for_each_entry(entry, flights, i) {
		iolat_item_free_clone(entry->actor.clone);
		iolat_item_free_clone(entry->stack.clone);
	}
	kvfree(flights);
}

void iolat_flights_keep(struct iolat_flights *flights, struct iolat_epoch *sealed)
{
	struct entry *entry;
	size_t i;

	if (!READ_ONCE(flights->seen_uring))
		return;
	for_each_entry(entry, flights, i) {
		iolat_held_keep(&entry->actor, sealed);
		iolat_held_keep(&entry->stack, sealed);
	}
}

bool iolat_flights_seen_uring(const struct iolat_watch *watch)
{
	return READ_ONCE(watch->flights->seen_uring);
}

static struct bucket *bucket_of(struct iolat_watch *watch, const void *request)
{
	return &watch->flights->buckets[hash_ptr(request, BUCKET_BITS)];
}

static struct entry *find(struct bucket *bucket, const void *request)
{
	struct entry *entry = READ_ONCE(bucket->first);

	while (entry && READ_ONCE(entry->request) != request)
		entry = entry->next;
	return entry;
}

static struct entry *add_flight(struct iolat_watch *watch, struct bucket *bucket)
{
	struct entry *entry = NULL;

	if (atomic_read(&watch->flights->count) < MOST_FLIGHTS)
		entry = iolat_heap_alloc(watch, sizeof(*entry));
	if (entry) {
		atomic_inc(&watch->flights->count);
		entry->next = bucket->first;
		/* Lookups and drains follow the chain with no lock. */
		smp_store_release(&bucket->first, entry);
	}
	return entry;
}

bool iolat_flight_begin(struct iolat_watch *watch, const void *request,
			const struct iolat_flight *flight)
{
	struct bucket *bucket = bucket_of(watch, request);
	struct entry *entry;
	unsigned long flags;

	if (flight->actor && !READ_ONCE(watch->flights->seen_uring))
		WRITE_ONCE(watch->flights->seen_uring, true);
	raw_spin_lock_irqsave(&bucket->lock, flags);
	entry = find(bucket, request) ?: find(bucket, NULL) ?: add_flight(watch, bucket);
	if (entry) {
		WRITE_ONCE(entry->request, request);
		entry->flight = *flight;
		WRITE_ONCE(entry->actor.item, flight->actor);
		WRITE_ONCE(entry->stack.item, flight->actor ? flight->stack : NULL);
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return entry;
}

bool iolat_flight_end(struct iolat_watch *watch, const void *request, struct iolat_flight *flight)
{
	struct bucket *bucket = bucket_of(watch, request);
	struct entry *entry;
	unsigned long flags;

	/* Most requests that end here are nobody's, and take no lock. */
	if (!find(bucket, request))
		return false;
	raw_spin_lock_irqsave(&bucket->lock, flags);
	entry = find(bucket, request);
	if (entry) {
		*flight = entry->flight;
		flight->actor = READ_ONCE(entry->actor.item);
		flight->stack = READ_ONCE(entry->stack.item);
		WRITE_ONCE(entry->actor.item, NULL);
		WRITE_ONCE(entry->stack.item, NULL);
		WRITE_ONCE(entry->request, NULL);
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return entry;
}
