/* SPDX-License-Identifier: GPL-2.0-only */
/* Prometheus's text format, and the running totals that are kept for each set of labels. */
#pragma once

#include <stdio.h>

#include "base/dictionary.h"
#include "base/model.h"

/* 1, 2.5 and 5 times each power of ten, from a microsecond to ten seconds. */
constexpr size_t BOUNDS = 22;

struct histogram {
	uint64_t up_to[BOUNDS];
	uint64_t count, total_ns;
};

void histogram_add(struct histogram *histogram, const struct latencies *latencies);

/* Adds name="value" to a list of labels. A null or empty value adds nothing. */
void labels_add(GString *labels, const char *name, const char *value);

/*
 * The totals under @labels, in a dictionary that takes no new ones once it holds @limit. Null if
 * there is no room. A set is never removed, so no counter ever goes down or starts again.
 */
void *totals_under(struct dictionary *sets, const GString *labels, size_t limit);

/* One metric. If its name has "_seconds", values are given in nanoseconds. */
struct family {
	const char *name;
	enum {
		COUNTER,
		GAUGE,
		HISTOGRAM
	} type;
	const char *help;
	size_t offset; /* in a set's totals, of a uint64_t or a struct histogram */

	/* If set, there is an array at @offset: a series for each of its items. */
	const char *part_label;
	const char *const *part_names;
	size_t part_count;
	bool sparse; /* items at zero are left out */
};

/* Writes @families, the last of which has no name, with the series of each of @sets. */
void families_write(FILE *out, const struct family *families, const struct dictionary *sets);
