// SPDX-License-Identifier: GPL-2.0-only
/* The figures that follow from a group's sums. */
#include "base/units.h"
#include "query/rows.h"

struct split split_of(uint64_t total_ns, const uint64_t wait_ns[IOLAT_WAITS])
{
	struct split split = { .cpu_ns = total_ns };

	for (int wait = 0; wait < IOLAT_WAITS; wait++) {
		uint64_t ns = MIN(wait_ns[wait], split.cpu_ns);

		split.cpu_ns -= ns;
		if (wait >= IOLAT_FIRST_SLEEP)
			split.sleep_ns += ns;
		else if (wait >= IOLAT_FIRST_IO_WAIT)
			split.io_wait_ns += ns;
		else
			split.runqueue_ns += ns;
	}
	return split;
}

struct cause cause_of(uint64_t total_ns, const uint64_t wait_ns[IOLAT_WAITS])
{
	struct cause cause = { "on CPU", IOLAT_WAITS, split_of(total_ns, wait_ns).cpu_ns };

	for (enum iolat_wait wait = 0; wait < IOLAT_WAITS; wait++)
		if (wait_ns[wait] > cause.ns)
			cause = (struct cause){ wait_words[wait], wait, wait_ns[wait] };
	cause.ns = MIN(cause.ns, total_ns);
	return cause;
}

uint64_t percentile_of(const struct latencies *latencies, uint32_t permille)
{
	return iolat_percentile(latencies->buckets, (uint32_t)latencies->bucket_count, permille,
				latencies->min_ns, latencies->max_ns);
}

static uint64_t middle_of(const struct latencies *latencies, size_t bucket)
{
	uint32_t index = (uint32_t)latencies->buckets[bucket].index;
	uint64_t middle = iolat_bucket_lowest(index) + (1ULL << iolat_bucket_shift(index)) / 2;

	return CLAMP(middle, latencies->min_ns, latencies->max_ns);
}

static enum band band_of(uint64_t ns, uint64_t fast_ns, uint64_t slow_ns)
{
	return ns >= slow_ns ? BAND_SLOW : ns >= fast_ns ? BAND_GOOD : BAND_FAST;
}

struct bands bands_of(const struct latencies *latencies, uint64_t fast_ns, uint64_t slow_ns)
{
	uint64_t counts[BAND_SLOW + 1] = {};

	for (size_t i = 0; i < latencies->bucket_count; i++)
		counts[band_of(middle_of(latencies, i), fast_ns, slow_ns)] +=
			latencies->buckets[i].count;
	return (struct bands){ counts[BAND_FAST], counts[BAND_GOOD], counts[BAND_SLOW] };
}

GArray *bars_of(const struct latencies *latencies, uint64_t fast_ns, uint64_t slow_ns)
{
	GArray *bars = g_array_new(false, false, sizeof(struct bar));
	struct bar bar = { .to_ns = latencies->min_ns };

	for (size_t next = 0; next < latencies->bucket_count && bar.to_ns <= INT64_MAX;) {
		bar = (struct bar){ bar.to_ns, 2ULL << (63 ^ __builtin_clzll(bar.to_ns | 1)),
				    .band = band_of(bar.to_ns, fast_ns, slow_ns) };
		if (bar.band != BAND_SLOW)
			bar.to_ns = MIN(bar.to_ns, bar.band == BAND_FAST ? fast_ns : slow_ns);
		while (next < latencies->bucket_count && middle_of(latencies, next) < bar.to_ns)
			bar.count += latencies->buckets[next++].count;
		g_array_append_val(bars, bar);
	}
	return bars;
}

uint64_t group_figure(const struct group *group, enum column column)
{
	static const uint32_t permilles[] = { 500, 900, 990, 999 };
	const struct latencies *latencies = &group->latencies;

	switch (column) {
	case COLUMN_CALLS:
		return latencies->count;
	case COLUMN_ERRORS:
		return group->errors;
	case COLUMN_BYTES:
		return latencies->bytes;
	case COLUMN_AVERAGE:
		return latencies->count ? latencies->total_ns / latencies->count : 0;
	case COLUMN_MIN:
		return latencies->min_ns;
	case COLUMN_MAX:
		return latencies->max_ns;
	case COLUMN_P50 ... COLUMN_P999:
		return percentile_of(latencies, permilles[column - COLUMN_P50]);
	case COLUMN_CPU:
		return split_of(latencies->total_ns, group->wait_ns).cpu_ns;
	case COLUMN_RUNQUEUE:
		return split_of(latencies->total_ns, group->wait_ns).runqueue_ns;
	case COLUMN_IO_WAIT:
		return split_of(latencies->total_ns, group->wait_ns).io_wait_ns;
	case COLUMN_SLEEP:
		return split_of(latencies->total_ns, group->wait_ns).sleep_ns;
	case COLUMN_SLOW:
		return group->slow_count;
	default:
		return latencies->total_ns;
	}
}

const struct value *group_value(const struct query *query, const struct group *group,
				enum dimension dimension)
{
	const struct view *view = query_view(query);

	for (size_t i = 0; group->key && i < view->by_count; i++)
		if (view->by[i] == dimension)
			return group->key[i];
	return nullptr;
}
