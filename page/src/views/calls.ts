// SPDX-License-Identifier: GPL-2.0-only
// The bottom-up table of calls, and the details of its selected row.

import { sheets, strings, sum } from "../data.ts";
import {
	type Child,
	choice,
	div,
	facts,
	fill,
	h,
	panel,
	searchBox,
	section,
	span,
} from "../dom.ts";
import { count, duration, instant, percent, plural, size } from "../format.ts";
import { DIMENSIONS, type Dimension, Group, partition } from "../group.ts";
import { eventName, framesOf } from "../names.ts";
import { FILTERS, follow, selected, state } from "../state.ts";
import { timeByKind } from "./budgets.ts";
import { LatencyChart } from "./latency-chart.ts";
import { ranking, shareBar, stackPanel } from "./parts.ts";
import { revealEvent } from "./slow.ts";
import { type Column, Table, figure, name } from "./table.ts";

const { calls, events, frames, stacks } = sheets;

const GROUPINGS: Record<string, Dimension[]> = {
	"Caller, call and file": [DIMENSIONS.function, DIMENSIONS.syscall, DIMENSIONS.file],
	Function: [DIMENSIONS.function, DIMENSIONS.module],
	Line: [DIMENSIONS.source, DIMENSIONS.function, DIMENSIONS.syscall],
	File: [DIMENSIONS.file],
	Device: [DIMENSIONS.device, DIMENSIONS.class],
	Call: [DIMENSIONS.syscall, DIMENSIONS.request, DIMENSIONS.error],
	Thread: [DIMENSIONS.thread],
};

/** The frame so many steps outward from a stack's caller, or zero past the outermost. */
function frameAbove(stack: number, steps: number): number {
	const all = framesOf(stack);
	return all.at(Math.max(0, all.indexOf(stacks.caller[stack])) + steps) ?? 0;
}

/** A row of the table. Opening one splits it by the next function outward. */
class Row extends Group {
	/** The frames, counted from the caller, that all its calls share. */
	readonly #shared: number;
	/** Set on the rows that come from opening another. */
	readonly function: string | undefined;

	constructor(rows: number[], shared: number, through?: string) {
		super(rows);
		this.#shared = shared;
		this.function = through;
	}

	nextFunction(row: number): number {
		return frames.function[frameAbove(calls.stack[row], this.#shared)];
	}

	callers(): Row[] {
		return [...Map.groupBy(this.rows, (row) => this.nextFunction(row))].map(
			([next, rows]) => new Row(rows, this.#shared + 1, strings[next] || "(end of stack)"),
		);
	}
}

function nameColumn({ title, text, shorten }: Dimension, index: number): Column<Row> {
	const column = name<Row>(title, (row) => row.function ?? text(calls, row.rows[0]), shorten);
	const cell = (row: Row) => {
		if (row.function !== undefined) {
			return index === 0 && h("span", { title: row.function }, row.function);
		}
		return text(calls, row.rows[0]) ? column.cell(row) : span("none", "none");
	};
	return { ...column, cell, path: title === DIMENSIONS.file.title };
}

function mostly(group: Group): string {
	const cause = group.causes.at(0);
	return cause ? `${cause.words} ${percent(cause.ns, group.total)}` : "";
}

function figureColumns(whole: number): Column<Row>[] {
	const unlessZero = (className: string) => (value: number) =>
		value > 0 && span(className, count(value));
	return [
		figure("Total", (row) => row.total, duration),
		{
			title: "Share",
			kind: "picture",
			help: "Of the time in calls and computing together",
			cell: (row) => shareBar(row.total, whole),
		},
		figure("Calls", (row) => row.count, count),
		figure("Slow", (row) => row.slow, unlessZero("alarm"), "Calls in the slow band"),
		figure("Errors", (row) => row.errors, unlessZero("")),
		figure("Average", (row) => row.total / row.count, duration),
		figure("P50", (row) => row.percentile(500), duration),
		figure("P99", (row) => row.percentile(990), duration),
		figure("Max", (row) => row.max, duration),
		{ ...name<Row>("Mostly", mostly), kind: "picture" },
	];
}

function slowestCalls(row: Row, by: Dimension[]): Child {
	const first = row.rows[0];
	const ownStacks = new Set(row.rows.map((each) => calls.stack[each]));
	const belongs = (event: number) =>
		events.syscall[event] !== 0 &&
		ownStacks.has(events.stack[event]) &&
		by.every(({ key }) => key(events, event) === key(calls, first));
	const lines = selected.events
		.filter(belongs)
		.sort((a, b) => events.duration[b] - events.duration[a])
		.slice(0, 5)
		.map((event) => {
			const words = `${eventName(event)} at ${instant(events.start[event])}`;
			const onclick = () => revealEvent(event);
			const link = h("button", { className: "link words", onclick }, words);
			return h("li", {}, link, span("", duration(events.duration[event])));
		});
	return lines.length > 0 && panel("Slowest calls", h("ul", { className: "ranking" }, ...lines));
}

function details(row: Row, by: Dimension[], chart: LatencyChart): Child[] {
	const parts = (dimension: Dimension) =>
		row
			.split((each) => dimension.key(calls, each))
			.map((part) => ({
				words: dimension.text(calls, part.rows[0]),
				ns: part.total,
			}));
	const breakdown = (title: string, dimension: Dimension) =>
		!by.includes(dimension) && panel(title, ranking(parts(dimension), row.total));
	const byStack = row.split((each) => calls.stack[each]);
	const stackTitle =
		byStack.length > 1
			? `Costliest of ${count(byStack.length)} stacks (${percent(byStack[0].total, row.total)})`
			: "Stack";
	const figures = facts([
		...by.map(({ title, text }): [string, string] => [title, text(calls, row.rows[0])]),
		["Through", row.function ?? null],
		["Least", duration(row.min)],
		["P90, P99.9", `${duration(row.percentile(900))}, ${duration(row.percentile(999))}`],
		["Bytes", row.bytes > 0 && `${size(row.bytes)}, ${size(row.bytes / row.count)} a call`],
	]);
	return [
		div("column", panel("Latency", chart.element), figures),
		div(
			"column",
			panel("Where the time went", ranking(row.causes, row.total)),
			breakdown("Calls", DIMENSIONS.syscall),
			breakdown("Files", DIMENSIONS.file),
			row.errors > 0 && breakdown("Errors", DIMENSIONS.error),
			slowestCalls(row, by),
		),
		div("column", stackPanel(stackTitle, calls.stack[byStack[0].rows[0]])),
	];
}

function summary(rows: Row[]): HTMLElement {
	const all = new Group(rows.flatMap((row) => row.rows));
	const idle = new Group(selected.everyCall).total - new Group(selected.calls).total;
	const words = `${plural(rows.length, "row")}, ${plural(all.count, "call")}, ${duration(all.total)}`;
	return h(
		"span",
		{ className: "totals", dataset: { ns: String(all.total) } },
		words + (!state.idle && idle > 0 ? `. Idle, not ranked: ${duration(idle)}` : ""),
	);
}

export function showCalls(): void {
	let by = Object.values(GROUPINGS)[0];
	let rows: Row[] = [];
	let search = "";
	const chart = new LatencyChart();
	const pane = div("details");
	const table = new Table<Row>("Total", {
		empty: "No call matches.",
		children: (row) => row.callers(),
		opens: (row) => row.rows.some((each) => row.nextFunction(each) !== 0),
		onSelect: (row) => {
			fill(pane, ...(row ? details(row, by, chart) : []));
			chart.show(row);
		},
	});
	const show = () => {
		const matches = (row: Row) =>
			by.some(({ text }) => text(calls, row.rows[0]).toLowerCase().includes(search));
		const found = search ? rows.filter(matches) : rows;
		const busy = timeByKind().reduce((all, { ns }) => all + ns, 0);
		const whole = Math.max(busy, sum(selected.calls, calls.total));
		table.show([...by.map(nameColumn), ...figureColumns(whole)], found, summary(found));
	};
	const regroup = () => {
		const keys = by.map(
			({ key }) =>
				(row: number) =>
					key(calls, row),
		);
		const shared = by[0] === DIMENSIONS.function ? 1 : 0;
		rows = partition(selected.calls, keys).map((same) => new Row(same, shared));
		show();
	};
	const grouping = choice(GROUPINGS, (chosen) => {
		by = chosen;
		regroup();
	});
	const box = searchBox("Search rows", (text) => {
		search = text;
		show();
	});
	section("calls", "Calls", "Open a row for its callers.", grouping, box).append(
		table.element,
		pane,
	);
	follow(FILTERS, regroup);
	follow(["bands"], () => {
		table.refresh("Slow");
		chart.show();
	});
}
