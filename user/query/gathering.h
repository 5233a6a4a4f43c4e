/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of a row, before its figures are worked out: only rows that are shown need those. */
#pragma once

#include "query/scan.h"

struct member {
	const struct call_record *record;
	struct member *next;
};

/* The payload of a dictionary whose keys are rows' values. With no members, it is no row. */
struct gathering {
	struct member *members;
	uint64_t total_ns;
	bool busy;
};

static inline void gathering_add(struct gathering *gathering, struct member *member)
{
	member->next = gathering->members;
	gathering->members = member;
	gathering->total_ns += member->record->latencies.total_ns;
	gathering->busy |= member->record->key.class != CLASS_WAIT;
}

/* See query_pool_files(). */
void pool_files(struct query *query, struct dictionary *gatherings);
