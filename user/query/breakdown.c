// SPDX-License-Identifier: GPL-2.0-only
#include "query/breakdown.h"

#include "query/scan.h"

typedef typeof(*(struct breakdown){}.parts) value_time;

struct counting {
	struct query *query;
	enum dimension dimension;
	GArray *times; /* by value */
};

static void add_time(const void *record, const struct subject *subject, void *data)
{
	struct counting *counting = data;
	const struct value *value =
		lexicon_value(counting->query->lexicon, counting->dimension, subject);
	value_time *time = item_at(counting->times, value->id);

	time->value = value;
	time->ns += ((const struct call_record *)record)->latencies.total_ns;
}

struct breakdown query_breakdown(struct query *query, enum dimension dimension)
{
	g_autoptr(GArray) times = array_of(value_time);
	bool in_detail = dimension == DIMENSION_FILE || dimension == DIMENSION_INTERVAL;
	struct breakdown top = {};

	query_scan(query, TABLE_CALLS, ON_EVERYTHING | (in_detail ? IN_DETAIL : 0), add_time,
		   &(struct counting){ query, dimension, times });
	for_each_record(value_time, time, times) {
		if (!time->value)
			continue;

		size_t at = MIN(top.values, BREAKDOWN_PARTS);

		for (; at && top.parts[at - 1].ns < time->ns; at--) {
			if (at < BREAKDOWN_PARTS)
				top.parts[at] = top.parts[at - 1];
		}
		if (at < BREAKDOWN_PARTS)
			top.parts[at] = *time;
		top.values++;
	}
	return top;
}
