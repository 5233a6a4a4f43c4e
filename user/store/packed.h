/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sparse counts, which is what histograms and waits are. Each entry is two unsigned LEB128
 * numbers: the step up from the previous index, which starts at -1, and the count. Neither is ever
 * zero, so no byte is, and the whole is a C string.
 */
#pragma once

#include "base/arena.h"
#include "base/model.h"

const char *pack_buckets(struct arena *arena, const struct iolat_bucket *buckets, size_t count);
const char *pack_waits(struct arena *arena, const uint64_t wait_ns[IOLAT_WAITS]);

/* True if @packed is well formed, with every index below @limit. The rest rely on it. */
bool packed_valid(const char *packed, uint64_t limit);
void packed_add_waits(const char *packed, uint64_t wait_ns[IOLAT_WAITS]);

/* Adds up histograms, at a cost in step with their buckets. A zeroed tally is an empty one. */
struct tally {
	uint64_t counts[IOLAT_BUCKETS];
	uint64_t used[(IOLAT_BUCKETS + 63) / 64];
	struct iolat_bucket sum[IOLAT_BUCKETS];
};

void tally_add(struct tally *tally, const char *packed);
void tally_add_bucket(struct tally *tally, struct iolat_bucket bucket);
/* Moves what was added into sum, and returns its length. */
size_t tally_take(struct tally *tally);
