/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters for calls that share a thread, a stack, a file and a result. */
#ifndef IOLAT_KMOD_ROWS_H
#define IOLAT_KMOD_ROWS_H

#include "epoch.h"

#define IOLAT_FIRST_BUCKETS 8

/* Counts for a run of buckets. It is replaced by a wider one when a value falls outside. */
struct iolat_window {
	u32 first, span;
	u64 counts[];
};

/* Only one thread, or one CPU with interrupts off, writes these. */
struct iolat_stats {
	struct iolat_latencies latencies;
	struct iolat_window *window;
	u32 first;	/* the window's, where it costs no cache miss */
	u32 quick_span; /* how many of its buckets hold no slow call */
};

/* Most rows never need these. */
struct iolat_row_extra {
	u64 wait_ns[IOLAT_WAITS];
	u64 slow_count;
	u64 errors;		      /* in a row whose error is folded */
	u64 watched_bytes, max_depth; /* in a row of block requests */
};

union iolat_what {
	struct {
		u16 call; /* or a block operation */
		u16 error;
		u32 request; /* or the CPU, for what may end on any */
	};
	u64 word;
};

struct iolat_row_key {
	struct iolat_item *actor, *stack, *file;
	union iolat_what what;
};

/* The key and the counters of an item. Its header and the key fill one cache line. */
struct iolat_row {
	struct iolat_row_key key;
	struct iolat_stats stats;
	struct iolat_row_extra *extra;
	/* Most rows see a handful of calls. Theirs need no window. */
	u16 first_buckets[IOLAT_FIRST_BUCKETS];
};

/* Stands where no row is cached, and matches no call. */
extern struct iolat_row iolat_no_row;

/* One finished call, fault or request. */
struct iolat_measure {
	u64 ns, bytes;
	const u64 *wait_ns; /* or NULL */
	bool slow;
	u64 watched_bytes, depth;
};

static __always_inline void iolat_latencies_add(struct iolat_latencies *latencies, u64 ns)
{
	latencies->count++;
	latencies->total_ns += ns;
	if (unlikely(ns < latencies->min_ns))
		latencies->min_ns = ns;
	if (unlikely(ns > latencies->max_ns))
		latencies->max_ns = ns;
}

/* Fails, and changes nothing, unless @ns is in the window's first @span buckets. */
static __always_inline bool iolat_stats_add(struct iolat_stats *stats, u64 ns, u32 span)
{
	u32 slot = iolat_bucket_of(ns) - stats->first;

	if (unlikely(slot >= span))
		return false;
	stats->window->counts[slot]++;
	iolat_latencies_add(&stats->latencies, ns);
	return true;
}

static inline struct iolat_item *iolat_row_item(struct iolat_row *row)
{
	return (void *)row - offsetof(struct iolat_item, key);
}

/* Fails, and changes nothing, if the row needs memory that it cannot have. */
bool iolat_row_add(struct iolat_epoch *epoch, struct iolat_row *row,
		   const struct iolat_measure *measure);

/*
 * Counts a call, with less detail if memory is short. The key's items may be another epoch's.
 * Returns the row if it has all the detail, or else iolat_no_row.
 */
struct iolat_row *iolat_count_call(struct iolat_epoch *epoch, struct iolat_row_key *key,
				   const struct iolat_measure *measure);
void iolat_count_request(struct iolat_epoch *epoch, struct iolat_row_key *key,
			 const struct iolat_measure *measure);
void iolat_rows_free_last_resort(struct iolat_epoch *epoch);

static inline u32 iolat_row_span(const struct iolat_row *row)
{
	return row->stats.window ? row->stats.window->span : 0;
}

/* Returns how many of the IOLAT_BUCKETS it wrote. A probe may be adding to the row. */
u32 iolat_row_buckets(const struct iolat_row *row, struct iolat_bucket *buckets);
u64 iolat_row_errors(const struct iolat_row *row);

#endif
