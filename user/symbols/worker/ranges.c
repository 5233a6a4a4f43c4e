// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/ranges.h"

static struct range *range_at(const GArray *ranges, size_t index)
{
	return (void *)(ranges->data + index * g_array_get_element_size((GArray *)ranges));
}

static int compare_starts(const void *first, const void *second)
{
	const struct range *a = first, *b = second;

	return (a->start > b->start) - (a->start < b->start);
}

void ranges_sort(GArray *ranges)
{
	size_t in_order = 1;

	/* They often are already, and GLib's sort is no quicker for that. */
	while (in_order < ranges->len &&
	       range_at(ranges, in_order - 1)->start <= range_at(ranges, in_order)->start)
		in_order++;
	if (in_order < ranges->len)
		g_array_sort(ranges, compare_starts);
}

size_t ranges_rank(const GArray *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (range_at(ranges, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *ranges_find(const GArray *ranges, uint64_t address)
{
	size_t rank = ranges_rank(ranges, address);

	if (!rank || address >= range_at(ranges, rank - 1)->end)
		return nullptr;
	return range_at(ranges, rank - 1);
}
