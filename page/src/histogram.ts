// SPDX-License-Identifier: GPL-2.0-only
// The latency buckets of include/iolat_histogram.h.

export const SUB_BUCKETS = 16;
export const BUCKETS = 976;

/** Counts by rising bucket index. */
export type Histogram = [index: number, count: number][];

function width(index: number): number {
	return 2 ** Math.max(0, Math.floor(index / SUB_BUCKETS) - 1);
}

export function lowest(index: number): number {
	return index < SUB_BUCKETS ? index : (SUB_BUCKETS + (index % SUB_BUCKETS)) * width(index);
}

export function middle(index: number): number {
	return lowest(index) + Math.floor(width(index) / 2);
}

/** The nearest-rank percentile, in thousandths, which never leaves the exact extremes. */
export function percentile(
	histogram: Histogram,
	permille: number,
	{ min, max }: { min: number; max: number },
): number {
	const count = histogram.reduce((sum, [, calls]) => sum + calls, 0);
	let rank = Math.ceil((count * permille) / 1000);
	if (rank <= 1) {
		return min;
	}
	const bucket = rank < count && histogram.find(([, calls]) => (rank -= calls) <= 0);
	return bucket ? Math.min(max, Math.max(min, middle(bucket[0]))) : max;
}

export function countFrom(histogram: Histogram, ns: number): number {
	return histogram.reduce((sum, [index, calls]) => (middle(index) >= ns ? sum + calls : sum), 0);
}
