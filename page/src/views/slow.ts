// SPDX-License-Identifier: GPL-2.0-only
// Single slow calls and stretches, and why each was slow.

import { header, offsets, sheets, strings } from "../data.ts";
import { type Child, div, facts, fill, panel, searchBox, section, span } from "../dom.ts";
import { count, duration, instant, plural, size } from "../format.ts";
import { causesOf } from "../group.ts";
import { callerOf, eventName, threadName } from "../names.ts";
import { FILTERS, follow, selected } from "../state.ts";
import { ranking, stackPanel } from "./parts.ts";
import { type Column, Table, figure, name } from "./table.ts";

const { events, eventWaits } = sheets;
const waitStarts = offsets(events.waits);

const COLUMNS: Column<number>[] = [
	figure("Took", (event) => events.duration[event], duration),
	figure("At", (event) => events.start[event], instant),
	name("Call", (event) => eventName(event) + (events.inProgress[event] ? " (in progress)" : "")),
	name("Caller", (event) => callerOf(events.stack[event])),
	{ ...name("File", (event) => strings[events.file[event]]), path: true },
	name("Thread", (event) => threadName(events.thread[event])),
	{ ...name("Why", (event) => strings[events.reason[event]]), wide: true },
];

export function eventFacts(event: number): HTMLElement {
	const returned = events.syscall[event] !== 0 && !events.inProgress[event];
	return facts([
		["Call", eventName(event)],
		["Took", duration(events.duration[event]) + (events.inProgress[event] ? " so far" : "")],
		["Why", strings[events.reason[event]]],
		["At", instant(events.start[event])],
		["Thread", threadName(events.thread[event])],
		["Caller", callerOf(events.stack[event])],
		["File", strings[events.file[event]]],
		["Size", events.size[event] >= 0 && size(events.size[event])],
		["Offset", events.offset[event] >= 0 && count(events.offset[event])],
		["Result", returned && (strings[events.error[event]] || String(events.result[event]))],
	]);
}

function details(event: number): Child[] {
	const waits = header.waits.map(() => 0);
	for (let at = waitStarts[event]; at < waitStarts[event + 1]; at++) {
		waits[eventWaits.wait[at]] = eventWaits.ns[at];
	}
	const total = events.duration[event];
	return [
		div(
			"column",
			eventFacts(event),
			panel("Where the time went", ranking(causesOf(total, waits), total)),
		),
		div("column", stackPanel("Blocked longest in", events.blockedIn[event])),
		div("column", stackPanel("Stack", events.stack[event])),
	];
}

const pane = div("details");
const table = new Table<number>("Took", {
	empty: "No slow call matches.",
	onSelect: (event) => fill(pane, ...(event === undefined ? [] : details(event))),
});

export function revealEvent(event: number): void {
	table.select(event);
	pane.scrollIntoView({ block: "center" });
}

export function showSlowCalls(): void {
	let search = "";
	const show = () => {
		const matches = (event: number) =>
			COLUMNS.some(
				({ kind, key }) => kind === "name" && String(key?.(event)).toLowerCase().includes(search),
			);
		const found = search ? selected.events.filter(matches) : selected.events;
		table.show(COLUMNS, found, span("totals", plural(found.length, "row")));
	};
	const box = searchBox("Search slow calls", (text) => {
		search = text;
		show();
	});
	const note =
		"Single calls, and stretches between calls, that passed the --slow limit of the watch.";
	section("slow", "Slow calls", note, box).append(table.element, pane);
	follow(FILTERS, show);
}
