/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up call records into a group. One sum serves many groups in turn. */
#pragma once

#include "query/scan.h"
#include "store/packed.h"

struct sum {
	struct latency_record latencies;
	uint64_t errors, slow_count, wait_ns[IOLAT_WAITS];
	const struct call_record *top;
	bool requests_differ, errors_differ;
	struct tally tally;
};

void sum_add(struct sum *sum, const struct call_record *record);
void sum_add_sum(struct sum *sum, struct sum *more);
/* Empties @sum. The group has no key yet. */
struct group sum_take(struct sum *sum, struct query *query);

/* Empties @tally into the query's memory. */
struct latencies take_latencies(struct query *query, const struct latency_record *figures,
				struct tally *tally);
