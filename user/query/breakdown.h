/* SPDX-License-Identifier: GPL-2.0-only */
/* The costliest values of one dimension, with only their times: far cheaper than whole rows. */
#pragma once

#include "query/rows.h"

constexpr size_t BREAKDOWN_PARTS = 5;

struct breakdown {
	struct {
		const struct value *value;
		uint64_t ns;
	} parts[BREAKDOWN_PARTS]; /* by falling time */
	size_t values;		  /* how many there are in all */
};

struct breakdown query_breakdown(struct query *query, enum dimension dimension);
