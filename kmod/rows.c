// SPDX-License-Identifier: GPL-2.0-only

#include "rows.h"
#include "watch.h"

/* Buckets to spare at each end of a new window: a factor of two. */
#define MARGIN BIT(IOLAT_SUB_BITS)

struct iolat_row iolat_no_row = { .key.what.word = U64_MAX };

/* Outside the watch's memory cap, and with room for any value, so that totals never drop. */
struct last_resort {
	u64 item[sizeof(struct iolat_item) / sizeof(u64)];
	struct iolat_row row;
	struct iolat_row_extra extra;
	u64 window[1 + IOLAT_BUCKETS];
};

static bool widen(struct iolat_epoch *epoch, struct iolat_row *row, u64 ns, enum iolat_need need)
{
	struct iolat_stats *stats = &row->stats;
	u32 lowest = iolat_bucket_of(min(ns, stats->latencies.min_ns));
	u32 highest = iolat_bucket_of(max(ns, stats->latencies.max_ns));
	u32 first = lowest - min_t(u32, lowest, MARGIN);
	u32 span = min_t(u32, highest + MARGIN, IOLAT_BUCKETS) - first;
	struct iolat_window *window;

	window = iolat_epoch_alloc(epoch, struct_size(window, counts, span), need);
	if (!window)
		return false;
	memset(window, 0, struct_size(window, counts, span));
	window->first = first;
	window->span = span;
	if (stats->window) {
		memcpy(window->counts + (stats->first - first), stats->window->counts,
		       stats->window->span * sizeof(u64));
	} else {
		for (u32 i = 0; i < IOLAT_FIRST_BUCKETS; i++)
			window->counts[row->first_buckets[i] - first]++;
	}
	stats->first = first;
	stats->quick_span =
		clamp(iolat_bucket_of(epoch->watch->slow_ns), first, first + span) - first;
	/* A reader of /proc must not see the window before its counts. */
	smp_store_release(&stats->window, window);
	return true;
}

static bool add_latency(struct iolat_epoch *epoch, struct iolat_row *row, u64 ns,
			enum iolat_need need)
{
	struct iolat_stats *stats = &row->stats;

	if (!stats->latencies.count)
		stats->latencies.min_ns = ns;
	if (stats->window || stats->latencies.count >= IOLAT_FIRST_BUCKETS) {
		return iolat_stats_add(stats, ns, iolat_row_span(row)) ||
		       (widen(epoch, row, ns, need) &&
			iolat_stats_add(stats, ns, iolat_row_span(row)));
	}
	row->first_buckets[stats->latencies.count] = iolat_bucket_of(ns);
	iolat_latencies_add(&stats->latencies, ns);
	return true;
}

bool iolat_row_add(struct iolat_epoch *epoch, struct iolat_row *row,
		   const struct iolat_measure *measure)
{
	bool has_extra = measure->wait_ns || measure->slow || measure->depth;
	struct iolat_row_extra *extra = row->extra;

	/* A row that exists may use the reserve: its calls would need a row elsewhere too. */
	if (has_extra && !extra) {
		extra = iolat_epoch_alloc(epoch, sizeof(*extra), IOLAT_NEED_RESERVE);
		if (!extra)
			return false;
		row->extra = memset(extra, 0, sizeof(*extra));
	}
	if (!add_latency(epoch, row, measure->ns, IOLAT_NEED_RESERVE))
		return false;
	row->stats.latencies.bytes += measure->bytes;
	if (!has_extra)
		return true;
	for (u32 wait = 0; measure->wait_ns && wait < IOLAT_WAITS; wait++)
		extra->wait_ns[wait] += measure->wait_ns[wait];
	extra->slow_count += measure->slow;
	extra->watched_bytes += measure->watched_bytes;
	extra->max_depth = max(extra->max_depth, measure->depth);
	return true;
}

static struct iolat_row *count_in(struct iolat_epoch *epoch, enum iolat_item_type type,
				  struct iolat_row_key *row_key,
				  const struct iolat_measure *measure, enum iolat_need need)
{
	struct iolat_key key = {
		.bytes = row_key,
		.size = sizeof(*row_key),
		.type = type,
		.counters_size = sizeof(struct iolat_row) - sizeof(*row_key),
	};
	struct iolat_item *item = iolat_intern(epoch, &key, need);

	return item && iolat_row_add(epoch, iolat_key_of(item), measure) ? iolat_key_of(item) :
									   NULL;
}

static struct iolat_row *new_last_resort(struct iolat_watch *watch, u16 call)
{
	struct last_resort *last = iolat_heap_alloc(watch, sizeof(*last));
	struct iolat_row *row;

	if (!last)
		return NULL;
	row = &last->row;
	iolat_row_item(row)->type = IOLAT_ITEM_CALLS;
	row->key.stack = watch->folded_stack;
	row->key.file = watch->folded_files[IOLAT_FILE_NONE];
	row->key.what = (union iolat_what){ .call = call, .error = IOLAT_ERROR_FOLDED };
	row->extra = &last->extra;
	row->stats.window = (void *)last->window;
	row->stats.window->span = IOLAT_BUCKETS;
	return row;
}

static void count_in_last_resort(struct iolat_epoch *epoch, union iolat_what what,
				 const struct iolat_measure *measure)
{
	struct iolat_watch *watch = epoch->watch;
	struct iolat_row *row;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->rows_lock, flags);
	row = epoch->last_resort[what.call] ?: new_last_resort(watch, what.call);
	if (row && iolat_row_add(epoch, row, measure)) {
		row->extra->errors += !!what.error;
		if (!epoch->has_last_resort)
			WRITE_ONCE(epoch->has_last_resort, true);
		/* A reader of /proc takes no lock. */
		smp_store_release(&epoch->last_resort[what.call], row);
	} else {
		iolat_lose(watch, IOLAT_LOST_CALLS);
	}
	raw_spin_unlock_irqrestore(&watch->rows_lock, flags);
}

void iolat_rows_free_last_resort(struct iolat_epoch *epoch)
{
	if (!epoch->has_last_resort)
		return;
	epoch->has_last_resort = false;
	for (u32 call = 0; call < IOLAT_CALLS; call++) {
		struct iolat_row *row = epoch->last_resort[call];

		if (!row)
			continue;
		iolat_heap_free(epoch->watch, iolat_row_item(row), sizeof(struct last_resort));
		epoch->last_resort[call] = NULL;
	}
}

static struct iolat_item *folded_file(struct iolat_watch *watch, struct iolat_item *item)
{
	const struct iolat_file *file = item ? iolat_key_of(item) : NULL;

	return file ? watch->folded_files[file->kind] : NULL;
}

static bool is_folded(struct iolat_watch *watch, const struct iolat_row_key *key)
{
	return key->stack == watch->folded_stack ||
	       (key->file && key->file == folded_file(watch, key->file));
}

static struct iolat_row *count_with_actor(struct iolat_epoch *epoch, struct iolat_row_key *key,
					  const struct iolat_measure *measure)
{
	enum iolat_need need = measure->slow ? IOLAT_NEED_RESERVE : IOLAT_NEED_DETAIL;
	struct iolat_row *row;

	key->stack = iolat_adopt(epoch, key->stack, need);
	key->file = iolat_adopt(epoch, key->file, need);
	row = count_in(epoch, IOLAT_ITEM_CALLS, key, measure, need);
	if (row)
		return row;
	key->file = folded_file(epoch->watch, key->file);
	row = key->file ? count_in(epoch, IOLAT_ITEM_CALLS, key, measure, need) : NULL;
	if (row)
		return row;
	key->stack = epoch->watch->folded_stack;
	return count_in(epoch, IOLAT_ITEM_CALLS, key, measure, IOLAT_NEED_RESERVE);
}

struct iolat_row *iolat_count_call(struct iolat_epoch *epoch, struct iolat_row_key *key,
				   const struct iolat_measure *measure)
{
	struct iolat_row *row;

	key->actor = iolat_adopt(epoch, key->actor, IOLAT_NEED_RESERVE);
	row = key->actor ? count_with_actor(epoch, key, measure) : NULL;
	if (row && !is_folded(epoch->watch, key))
		return row;
	if (!row)
		count_in_last_resort(epoch, key->what, measure);
	iolat_lose(epoch->watch, IOLAT_LOST_DETAIL);
	return &iolat_no_row;
}

void iolat_count_request(struct iolat_epoch *epoch, struct iolat_row_key *key,
			 const struct iolat_measure *measure)
{
	if (!count_in(epoch, IOLAT_ITEM_REQUESTS, key, measure, IOLAT_NEED_RESERVE))
		iolat_lose(epoch->watch, IOLAT_LOST_REQUESTS);
}

static u32 insert_bucket(struct iolat_bucket *buckets, u32 length, u32 index)
{
	u32 at = 0;

	while (at < length && buckets[at].index < index)
		at++;
	if (at < length && buckets[at].index == index) {
		buckets[at].count++;
		return length;
	}
	memmove(buckets + at + 1, buckets + at, (length - at) * sizeof(*buckets));
	buckets[at] = (struct iolat_bucket){ .index = index, .count = 1 };
	return length + 1;
}

u32 iolat_row_buckets(const struct iolat_row *row, struct iolat_bucket *buckets)
{
	const struct iolat_window *window = READ_ONCE(row->stats.window);
	u64 calls = READ_ONCE(row->stats.latencies.count);
	u32 length = 0;

	for (u32 i = 0; !window && i < min_t(u64, calls, IOLAT_FIRST_BUCKETS); i++)
		length = insert_bucket(buckets, length, READ_ONCE(row->first_buckets[i]));
	for (u32 i = 0; window && i < window->span; i++) {
		u64 count = READ_ONCE(window->counts[i]);

		if (count)
			buckets[length++] = (struct iolat_bucket){ window->first + i, count };
	}
	return length;
}

u64 iolat_row_errors(const struct iolat_row *row)
{
	if (row->key.what.error == IOLAT_ERROR_FOLDED)
		return row->extra->errors;
	return row->key.what.error ? row->stats.latencies.count : 0;
}
