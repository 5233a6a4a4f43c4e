/* SPDX-License-Identifier: GPL-2.0-only */
/* Block devices: everybody's traffic. Only filters on host and device apply. */
#pragma once

#include "query/query.h"

struct device_point {
	uint64_t start_ns, end_ns;
	uint64_t count, bytes, watched_bytes, total_ns, max_ns;
	double mean_queue_depth;
	uint32_t max_queue_depth;
};

struct point_list LIST_OF(struct device_point);

/* One operation on a partition, or on a whole disk, which includes its partitions. */
struct device_total {
	const char *host;
	struct device_row row;
	bool partition;
	double mean_queue_depth;
	struct point_list series; /* by start; idle intervals are left out */
};

struct device_list LIST_OF(struct device_total);

/* By host, name and operation. */
struct device_list query_devices(struct query *query);

struct slow_request {
	const char *host;
	struct device_event event;
};

struct request_list LIST_OF(struct slow_request);

/* Longest first. */
struct request_list query_slow_requests(struct query *query);
