// SPDX-License-Identifier: GPL-2.0-only
// The data that user/render/html.c puts in the page. user/render/html_sheet.h gives the encoding.

interface Header {
	recordings: {
		target: string;
		host: string;
		system: string;
		started: number;
		cutShort: boolean;
	}[];
	start: number;
	end: number;
	filters: string[];
	verdict: { title: string; figures: string };
	hints: string[];
	lost: [kind: string, count: number][];
	bands: { fast: number; slow: number };
	classes: string[];
	waits: string[];
	/** Columns of names hold indexes into this. The first string is empty, and stands for none. */
	strings: string[];
	/** By frame. */
	sources: Partial<Record<number, { first: number; lines: string[] }>>;
	sheets: { name: string; rows: number; columns: string[] }[];
}

type Sheet<Column extends string> = Record<Column, Float64Array> & { rows: number };
type Call = "thread" | "syscall" | "class" | "request" | "error" | "file" | "device" | "stack";
type Interval = "start" | "end";

/**
 * Row zero of `frames` and `stacks` stands for none. A column such as `buckets` or `waits` counts
 * the row's entries in the sheet of that kind, where they follow those of the row before.
 */
interface Sheets {
	intervals: Sheet<Interval>;
	frames: Sheet<"function" | "module" | "file" | "line" | "flags">;
	stacks: Sheet<"frames" | "caller" | "ancestor" | "complete">;
	stackFrames: Sheet<"frame">;
	threads: Sheet<"host" | "pid" | "tid" | "comm">;
	calls: Sheet<
		| Call
		| "interval"
		| "async"
		| "count"
		| "errors"
		| "bytes"
		| "total"
		| "min"
		| "max"
		| "slow"
		| "buckets"
		| "waits"
	>;
	callBuckets: Sheet<"index" | "count">;
	callWaits: Sheet<"wait" | "ns">;
	samples: Sheet<"interval" | "thread" | "stack" | "kernelStack" | "syscall" | "ns">;
	spans: Sheet<
		| "thread"
		| "start"
		| "wall"
		| "user"
		| "syscall"
		| "fault"
		| "runqueue"
		| "other"
		| "cpu"
		| "switches"
	>;
	events: Sheet<
		| Call
		| "start"
		| "duration"
		| "idle"
		| "inProgress"
		| "result"
		| "size"
		| "offset"
		| "blockedIn"
		| "reason"
		| "waits"
	>;
	eventWaits: Sheet<"wait" | "ns">;
	devices: Sheet<"host" | "name" | "operation" | "p50" | "p99">;
	traffic: Sheet<
		Interval | "device" | "count" | "bytes" | "watched" | "total" | "max" | "maxDepth"
	>;
	requests: Sheet<
		"host" | "name" | "disk" | "operation" | "start" | "duration" | "bytes" | "watched"
	>;
}

async function unpack(): Promise<Uint8Array> {
	const packed = Uint8Array.fromBase64(document.getElementById("recording")?.textContent ?? "");
	const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
	return new Response(stream).bytes();
}

function decode(bytes: Uint8Array): [Header, Sheets] {
	let at = bytes.indexOf(0);
	const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at++))) as Header;
	const readColumn = (rows: number) => {
		const values = new Float64Array(rows);
		for (let row = 0; row < rows; row++) {
			let byte = bytes[at++];
			const sign = byte & 1 ? -1 : 1;
			let value = (byte & 0x7f) >> 1;
			for (let weight = 64; byte & 0x80; weight *= 128) {
				byte = bytes[at++];
				value += (byte & 0x7f) * weight;
			}
			values[row] = sign * value;
		}
		return values;
	};
	const sheets = header.sheets.map(({ name, rows, columns }) => [
		name,
		{ rows, ...Object.fromEntries(columns.map((column) => [column, readColumn(rows)])) },
	]);
	return [header, Object.fromEntries(sheets) as Sheets];
}

export const [header, sheets] = decode(await unpack());
export const strings = header.strings;

export function rowsOf(
	sheet: { rows: number },
	keep: (row: number) => boolean = () => true,
): number[] {
	const rows = [];
	for (let row = 0; row < sheet.rows; row++) {
		if (keep(row)) {
			rows.push(row);
		}
	}
	return rows;
}

/** From a column of lengths, where each row's entries start, and at the end, their number. */
export function offsets(lengths: Float64Array): Uint32Array {
	const starts = new Uint32Array(lengths.length + 1);
	lengths.forEach((length, row) => (starts[row + 1] = starts[row] + length));
	return starts;
}

export function sum(rows: number[], column: Float64Array): number {
	let total = 0;
	for (const row of rows) {
		total += column[row];
	}
	return total;
}
