/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user asked to watch (TARGET) and to collect (COLLECT). */
#pragma once

#include <glib.h>
#include <stdint.h>

struct watch_request {
	GArray *pids; /* of pid_t; never null */
	char *comm;
	char *cgroup;
	bool all;
	char **command; /* or null */
	char *user;
	bool children;

	uint64_t duration_ns; /* zero: until the targets exit */
	char **calls;	      /* the names given to -e, trimmed and in lower case, or null */
	uint64_t slow_ns, interval_ns, memory_bytes;
	bool stacks, files, cpu, faults, devices;
};
