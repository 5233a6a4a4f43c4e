// SPDX-License-Identifier: GPL-2.0-only
// Groups of calls, and the dimensions that tell them apart.

import { header, offsets, sheets, strings, sum } from "./data.ts";
import { baseName } from "./format.ts";
import { BUCKETS, type Histogram, countFrom, percentile } from "./histogram.ts";
import { callerOf, sourceOf, threadName } from "./names.ts";
import { state } from "./state.ts";

const { calls, callBuckets, callWaits, frames, stacks } = sheets;
const bucketStarts = offsets(calls.buckets);
const waitStarts = offsets(calls.waits);
const scratch = new Float64Array(BUCKETS);

/** Calls and slow events share these columns, so one dimension serves both. */
type CallSheet = typeof calls | typeof sheets.events;

export interface Dimension {
	title: string;
	key: (sheet: CallSheet, row: number) => number | string;
	text: (sheet: CallSheet, row: number) => string;
	shorten?: (text: string) => string;
}

function named(
	title: string,
	key: (sheet: CallSheet, row: number) => number,
	shorten?: Dimension["shorten"],
): Dimension {
	return { title, key, text: (sheet, row) => strings[key(sheet, row)], shorten };
}

const caller = (sheet: CallSheet, row: number) => stacks.caller[sheet.stack[row]];
const source = (sheet: CallSheet, row: number) => sourceOf(caller(sheet, row));
const className = (sheet: CallSheet, row: number) => header.classes[sheet.class[row]];

export const DIMENSIONS = {
	function: {
		title: "Caller",
		key: (sheet, row) => frames.function[caller(sheet, row)],
		text: (sheet, row) => callerOf(sheet.stack[row]),
	},
	source: { title: "Source", key: source, text: source, shorten: baseName },
	module: named("Module", (sheet, row) => frames.module[caller(sheet, row)], baseName),
	syscall: named("Call", (sheet, row) => sheet.syscall[row]),
	request: named("Request", (sheet, row) => sheet.request[row]),
	error: named("Error", (sheet, row) => sheet.error[row]),
	file: named("File", (sheet, row) => sheet.file[row]),
	device: named("Device", (sheet, row) => sheet.device[row]),
	class: { title: "Class", key: className, text: className },
	thread: {
		title: "Thread",
		key: (sheet, row) => sheet.thread[row],
		text: (sheet, row) => threadName(sheet.thread[row]),
	},
} satisfies Record<string, Dimension>;

/** The first kind of wait, whose usual words, "a CPU", would read as their opposite in a list. */
const RUN_QUEUE = 0;
export const WAIT_WORDS = header.waits.with(RUN_QUEUE, "run queue");

/** The part of a row of calls that waited for a CPU, which the verdict counts apart. */
export function queuedNs(row: number): number {
	const first = waitStarts[row];
	return calls.waits[row] > 0 && callWaits.wait[first] === RUN_QUEUE ? callWaits.ns[first] : 0;
}

export interface Cause {
	words: string;
	ns: number;
}

/** Time on a CPU is what the waits leave of the total. Largest first. */
export function causesOf(total: number, waits: number[]): Cause[] {
	const causes = waits.map((ns, wait) => ({ words: WAIT_WORDS[wait], ns }));
	causes.push({ words: "on CPU", ns: waits.reduce((left, ns) => left - ns, total) });
	return causes.filter(({ ns }) => ns > 0).sort((a, b) => b.ns - a.ns);
}

/** Some rows of the calls sheet. Figures are worked out when asked for: most rows never show. */
export class Group {
	readonly rows: number[];
	readonly total: number;
	#histogram: Histogram | undefined;

	constructor(rows: number[]) {
		this.rows = rows;
		this.total = sum(rows, calls.total);
	}

	get count(): number {
		return sum(this.rows, calls.count);
	}

	get errors(): number {
		return sum(this.rows, calls.errors);
	}

	get bytes(): number {
		return sum(this.rows, calls.bytes);
	}

	get min(): number {
		return this.rows.reduce((least, row) => Math.min(least, calls.min[row]), Infinity);
	}

	get max(): number {
		return this.rows.reduce((most, row) => Math.max(most, calls.max[row]), 0);
	}

	get slow(): number {
		return state.bands.slow === header.bands.slow
			? sum(this.rows, calls.slow)
			: countFrom(this.histogram, state.bands.slow);
	}

	get histogram(): Histogram {
		return (this.#histogram ??= mergeBuckets(this.rows));
	}

	get waits(): number[] {
		const waits = header.waits.map(() => 0);
		for (const row of this.rows) {
			for (let at = waitStarts[row]; at < waitStarts[row + 1]; at++) {
				waits[callWaits.wait[at]] += callWaits.ns[at];
			}
		}
		return waits;
	}

	get causes(): Cause[] {
		return causesOf(this.total, this.waits);
	}

	percentile(permille: number): number {
		return percentile(this.histogram, permille, this);
	}

	/** Its parts by one key, the costliest first. */
	split(key: (row: number) => unknown): Group[] {
		const parts = partition(this.rows, [key]).map((rows) => new Group(rows));
		return parts.sort((a, b) => b.total - a.total);
	}
}

function mergeBuckets(rows: number[]): Histogram {
	const used = [];
	for (const row of rows) {
		for (let at = bucketStarts[row]; at < bucketStarts[row + 1]; at++) {
			const index = callBuckets.index[at];
			if (scratch[index] === 0) {
				used.push(index);
			}
			scratch[index] += callBuckets.count[at];
		}
	}
	const histogram: Histogram = used.sort((a, b) => a - b).map((index) => [index, scratch[index]]);
	used.forEach((index) => (scratch[index] = 0));
	return histogram;
}

/** Cuts rows into sets that agree on every key. */
export function partition(rows: number[], keys: ((row: number) => unknown)[]): number[][] {
	const sets: number[][] = [];
	const cut = (part: number[], depth: number) => {
		if (depth === keys.length || part.length === 1) {
			sets.push(part);
		} else {
			Map.groupBy(part, keys[depth]).forEach((smaller) => cut(smaller, depth + 1));
		}
	};
	if (rows.length > 0) {
		cut(rows, 0);
	}
	return sets;
}
