/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Log-linear latency buckets, shared by the module, the tool and the tests.
 *
 * Values below 32 ns have a bucket each. Above, each power of two is cut in 16, so a bucket is at
 * most 1/16 as wide as its lowest value, and its middle is within 1/32 (3.125%) of all it holds.
 * The 976 buckets cover every 64-bit value: nothing is clamped.
 */
#ifndef IOLAT_HISTOGRAM_H
#define IOLAT_HISTOGRAM_H

#include <linux/types.h>

#define IOLAT_SUB_BITS 4
#define IOLAT_BUCKETS ((64 - IOLAT_SUB_BITS + 1) << IOLAT_SUB_BITS)

/* A histogram is an array of these, by rising index, with no empty bucket. */
struct iolat_bucket {
	__u64 index;
	__u64 count;
};

static inline __u32 iolat_bucket_of(__u64 ns)
{
	__u32 shift = (63 ^ __builtin_clzll(ns | 1U << IOLAT_SUB_BITS)) - IOLAT_SUB_BITS;

	return (shift << IOLAT_SUB_BITS) + (__u32)(ns >> shift);
}

static inline __u32 iolat_bucket_shift(__u32 index)
{
	__u32 octave = index >> IOLAT_SUB_BITS;

	return octave ? octave - 1 : 0;
}

static inline __u64 iolat_bucket_lowest(__u32 index)
{
	__u32 shift = iolat_bucket_shift(index);

	return (__u64)(index - (shift << IOLAT_SUB_BITS)) << shift;
}

static inline __u64 iolat_bucket_highest(__u32 index)
{
	return iolat_bucket_lowest(index) + ((1ULL << iolat_bucket_shift(index)) - 1);
}

/*
 * The nearest-rank percentile, in thousandths: 500 is the median. @min and @max are the exact
 * extremes, which the result never leaves. An empty histogram gives @min.
 */
static inline __u64 iolat_percentile(const struct iolat_bucket *buckets, __u32 length,
				     __u32 permille, __u64 min, __u64 max)
{
	__u64 count = 0, seen = 0, rank, middle;
	__u32 i;

	for (i = 0; i < length; i++)
		count += buckets[i].count;
	rank = count / 1000 * permille + (count % 1000 * permille + 999) / 1000;
	if (rank <= 1)
		return min;
	if (rank >= count)
		return max;
	for (i = 0; seen + buckets[i].count < rank; i++)
		seen += buckets[i].count;
	middle = iolat_bucket_lowest(buckets[i].index) +
		 (1ULL << iolat_bucket_shift(buckets[i].index)) / 2;
	if (middle < min)
		return min;
	return middle > max ? max : middle;
}

#endif
