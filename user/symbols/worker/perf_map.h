/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a JIT compiler writes to /tmp/perf-PID.map, one "START SIZE NAME" a line. */
#pragma once

#include <stdint.h>

struct perf_map;

/* Takes over @fd. */
struct perf_map *perf_map_new(int fd);
void perf_map_free(struct perf_map *map);
/* Reads the lines that were added since the last time. */
void perf_map_refresh(struct perf_map *map);
/* The newest name for @address, or null. It lasts until the next refresh. */
const char *perf_map_find(const struct perf_map *map, uint64_t address);
