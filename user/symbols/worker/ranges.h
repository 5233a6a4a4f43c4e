/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorted arrays of address ranges. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Link-time addresses from @start up to, but without, @end. */
struct range {
	uint64_t start;
	uint64_t end;
};

/* These work on an array of any struct that starts with a struct range. */
void ranges_sort(GArray *ranges);
/* How many start at or before @address. */
size_t ranges_rank(const GArray *ranges, uint64_t address);
/* The last that starts at or before @address, if it holds it. */
void *ranges_find(const GArray *ranges, uint64_t address);
