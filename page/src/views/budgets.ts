// SPDX-License-Identifier: GPL-2.0-only
// The tables of threads and of devices.

import { header, rowsOf, sheets, strings, sum } from "../data.ts";
import { button, div, section, stackedBar, swatch } from "../dom.ts";
import { count, duration, percent, size } from "../format.ts";
import { queuedNs } from "../group.ts";
import { onHost, threadName } from "../names.ts";
import { colour } from "../palette.ts";
import {
	WAIT_CLASS,
	WHOLE,
	follow,
	overlaps,
	selected,
	state,
	threadIsChosen,
	update,
} from "../state.ts";
import { type Column, Table, figure, name } from "./table.ts";

const { calls, spans, threads, devices, traffic } = sheets;

const PARTS = [
	{ column: "user", label: "User code", tint: "program" },
	{ column: "syscall", label: "In calls", tint: "read" },
	{ column: "fault", label: "Faults", tint: "memory" },
	{ column: "runqueue", label: "Run queue", tint: "runqueue" },
	{ column: "other", label: "Other", tint: "other" },
] as const;

/** The span of folded threads holds more time than passed. */
export function spanEnd(row: number): number {
	return Math.min(WHOLE.end, spans.start[row] + spans.wall[row]);
}

/** A column's sum over spans, each cut in proportion to the time range. */
export function spanSum(
	rows: number[],
	column: Float64Array,
	{ start, end } = selected.range,
): number {
	return rows.reduce((total, row) => {
		const inside = Math.min(end, spanEnd(row)) - Math.max(start, spans.start[row]);
		const length = spanEnd(row) - spans.start[row];
		return total + (inside < length ? column[row] * (inside / length) : column[row]);
	}, 0);
}

export function selectedSpans(range = state.range && selected.range): number[] {
	return rowsOf(
		spans,
		(row) => threadIsChosen(spans.thread[row]) && overlaps(range, spans.start[row], spanEnd(row)),
	);
}

/** All the selected time, by kind, with nothing in two of them. A share is a share of this. */
export function timeByKind(): { label: string; ns: number; colour: string }[] {
	const own = selectedSpans();
	const classes = header.classes.map((name) => ({ label: name, ns: 0, colour: colour(name) }));
	let queued = spanSum(own, spans.runqueue);
	for (const row of selected.everyCall) {
		if (!calls.async[row]) {
			const ranked = state.idle || calls.class[row] !== WAIT_CLASS;
			classes[calls.class[row]].ns += ranked ? calls.total[row] - queuedNs(row) : 0;
			queued += queuedNs(row);
		}
	}
	return [
		{ label: "computing", ns: spanSum(own, spans.user), colour: colour("program") },
		{ label: "waiting for a CPU", ns: queued, colour: colour("runqueue") },
		...classes,
	]
		.filter(({ ns }) => ns > 0)
		.sort((a, b) => b.ns - a.ns);
}

export function showThreads(): void {
	const thread = (rows: number[]) => spans.thread[rows[0]];
	const time = (title: string, column: Float64Array) =>
		figure<number[]>(title, (rows) => spanSum(rows, column), duration);
	const budget = (rows: number[]) =>
		PARTS.map(({ column, label, tint }) => ({
			label,
			ns: spanSum(rows, spans[column]),
			colour: colour(tint),
		}));
	const columns: Column<number[]>[] = [
		{
			...name("Thread", (rows) => threadName(thread(rows))),
			cell: (rows) =>
				button(threadName(thread(rows)), () => update({ thread: thread(rows) }), "link"),
		},
		figure("PID", (rows) => threads.pid[thread(rows)], String),
		time("Wall", spans.wall),
		{ title: "Budget", kind: "picture", cell: (rows) => stackedBar(budget(rows)), wide: true },
		...PARTS.map(({ label, column }) => time(label, spans[column])),
		time("On CPU", spans.cpu),
		figure("Switches", (rows) => spanSum(rows, spans.switches), count),
	];
	const table = new Table<number[]>("On CPU", { empty: "No thread ran here." });
	section("threads", "Threads", "Where each thread's wall-clock time went.").append(table.element);
	follow(["range", "thread"], () => {
		const legend = div("legend", ...PARTS.map(({ label, tint }) => swatch(colour(tint), label)));
		table.show(
			columns,
			[...Map.groupBy(selectedSpans(), (row) => spans.thread[row]).values()],
			legend,
		);
	});
}

export function showDevices(): void {
	if (devices.rows === 0) {
		return;
	}
	const device = (rows: number[]) => traffic.device[rows[0]];
	const most = (column: Float64Array) => (rows: number[]) =>
		rows.reduce((largest, row) => Math.max(largest, column[row]), 0);
	const elapsed = () => selected.range.end - selected.range.start;
	const percentiles = (["p50", "p99"] as const).map((column) =>
		figure<number[]>(column.toUpperCase(), (rows) => devices[column][device(rows)], duration),
	);
	const columns = (): Column<number[]>[] => [
		name("Device", (rows) =>
			onHost(devices.host[device(rows)], strings[devices.name[device(rows)]]),
		),
		name("Operation", (rows) => strings[devices.operation[device(rows)]]),
		figure("Requests", (rows) => sum(rows, traffic.count), count),
		figure("Bytes", (rows) => sum(rows, traffic.bytes), size),
		figure(
			"Watched",
			(rows) => sum(rows, traffic.watched),
			(bytes, rows) => sum(rows, traffic.bytes) > 0 && percent(bytes, sum(rows, traffic.bytes)),
			"The watched processes' share of the bytes",
		),
		figure("Average", (rows) => sum(rows, traffic.total) / sum(rows, traffic.count), duration),
		// The page holds a device's percentiles only for the whole run.
		...(state.range ? [] : percentiles),
		figure("Max", most(traffic.max), duration),
		figure(
			"Mean depth",
			(rows) => sum(rows, traffic.total) / elapsed(),
			(depth) => depth.toFixed(2),
		),
		figure("Max depth", most(traffic.maxDepth), count),
	];
	const table = new Table<number[]>("Mean depth", { empty: "No request ended here." });
	section("devices", "Devices", "Everybody's requests, watched or not.").append(table.element);
	follow(["range"], () => {
		const rows = rowsOf(traffic, (row) =>
			overlaps(selected.range, traffic.start[row], traffic.end[row]),
		);
		table.show(columns(), [...Map.groupBy(rows, (row) => traffic.device[row]).values()]);
	});
}
