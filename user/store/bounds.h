/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a growing store within its limits. Totals never change. */
#pragma once

#include "store/contents.h"
#include "store/writer.h"

/* Single events compete for room only with their own kind. */
enum pool : uint8_t {
	POOL_CALLS,
	POOL_IDLE,
	POOL_STRETCHES,
	POOL_REQUESTS,
	POOLS
};

extern const char *const pool_loss_names[POOLS];
constexpr char FOLDED_ROWS[] = "folded_rows";

struct bounds {
	struct store_limits limits;
	size_t pool_sizes[POOLS];
	uint64_t floor_ns[POOLS]; /* once a pool has been full, a shorter event has no chance */
	size_t rows, bytes_after_copy;
	uint64_t last_interval_id;
};

enum pool pool_of(const struct call_key *key);
struct store_limits default_limits(uint64_t slow_ns);

/* Call it after each interval. Returns true if the store now has other contents. */
bool bounds_enforce(struct bounds *bounds, struct store *store);

/* The least value among the @keep largest of @values, which it sorts, and how many equal it. */
struct cutoff {
	uint64_t value;
	size_t ties;
};

struct cutoff cutoff_of(GArray *values, size_t keep);
/* Asked once for each value, it says yes exactly @keep times. */
bool cutoff_keeps(struct cutoff *cutoff, uint64_t value);

/*
 * If the totals hold more than @rows distinct keys or too many bytes of file names, returns a copy
 * in which the cheaper half of the files, the threads or the stacks is OTHER. Otherwise null.
 */
struct contents *fold_cheapest(struct contents *contents, size_t rows, size_t name_bytes);
