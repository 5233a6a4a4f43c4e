// SPDX-License-Identifier: GPL-2.0-only
// The timeline: the whole run, then a lane for each thread and each device over the chosen range.

import type uPlot from "uplot";
import { header, rowsOf, sheets, strings, sum } from "../data.ts";
import {
	type Child,
	button,
	div,
	facts,
	fill,
	h,
	onResize,
	searchBox,
	section,
	swatch,
} from "../dom.ts";
import { count, duration, instant, percent, size } from "../format.ts";
import { queuedNs } from "../group.ts";
import { onHost, threadName } from "../names.ts";
import { colour } from "../palette.ts";
import {
	FILTERS,
	WAIT_CLASS,
	WHOLE,
	follow,
	overlaps,
	selected,
	state,
	threadIsChosen,
	update,
} from "../state.ts";
import { selectedSpans, spanEnd, spanSum } from "./budgets.ts";
import { type Lane, type Mark, Series, plotLane } from "./lane.ts";
import { eventFacts, revealEvent } from "./slow.ts";

const { calls, devices, events, intervals, requests, spans, traffic } = sheets;
const FIRST_LANES = 6;
const LANE_PIXELS = 58;

interface LabelledLane {
	label: Child;
	notes: string[];
	lane: Lane;
}

const threadsBusy = (rate: number) => `${percent(rate, 1)} of a thread`;

function addSpans(series: Series, rows: number[], column: Float64Array): Series {
	rows.forEach((row) => series.add(spans.start[row], spanEnd(row), column[row]));
	return series;
}

/** All of the run, whatever the range, so that the reader sees where the range lies. */
function overview(): LabelledLane {
	const own = rowsOf(spans, (row) => threadIsChosen(spans.thread[row]));
	const byClass = header.classes.map(() => new Float64Array(intervals.rows));
	const queued = new Float64Array(intervals.rows);
	for (const row of rowsOf(
		calls,
		(row) => threadIsChosen(calls.thread[row]) && !calls.async[row],
	)) {
		byClass[calls.class[row]][calls.interval[row]] += calls.total[row] - queuedNs(row);
		queued[calls.interval[row]] += queuedNs(row);
	}
	const byInterval = (label: string, tint: string, times: Float64Array) => {
		const series = new Series(WHOLE, label, tint, threadsBusy);
		times.forEach((ns, row) => series.add(intervals.start[row], intervals.end[row], ns));
		return series;
	};
	const classes = header.classes.flatMap((name, index) =>
		state.idle || index !== WAIT_CLASS ? byInterval(name, name, byClass[index]) : [],
	);
	const areas = [
		addSpans(new Series(WHOLE, "computing", "program", threadsBusy), own, spans.user),
		...classes,
		addSpans(byInterval("waiting for a CPU", "runqueue", queued), own, spans.runqueue),
	].filter(({ values }) => values.some((rate) => rate > 0));
	const lane = { range: WHOLE, areas, ceiling: 0, highlight: state.range, height: 76, axis: true };
	return { label: "Whole run", notes: ["time by kind"], lane };
}

function eventMark(event: number): Mark {
	return {
		start: events.start[event],
		end: events.start[event] + events.duration[event],
		tint: events.syscall[event] ? header.classes[events.class[event]] : "stretch",
		describe: () => [eventFacts(event)],
		open: () => revealEvent(event),
	};
}

/** The busiest first. Each is made only if it is shown. */
function threadLanes(search: string): (() => LabelledLane)[] {
	const range = state.range ?? WHOLE;
	const spansOf = Map.groupBy(selectedSpans(state.range), (row) => spans.thread[row]);
	const eventsOf = Map.groupBy(selected.events, (row) => events.thread[row]);
	const found = [...new Set([...spansOf.keys(), ...eventsOf.keys()])]
		.filter((thread) => threadName(thread).toLowerCase().includes(search))
		.map((thread) => {
			const [own, slow] = [spansOf.get(thread) ?? [], eventsOf.get(thread) ?? []];
			const cpu = spanSum(own, spans.cpu, range);
			return { thread, own, slow, cpu, busy: cpu + sum(slow, events.duration) };
		});
	return found
		.sort((a, b) => b.busy - a.busy)
		.map(({ thread, own, slow, cpu }) => () => {
			const onCpu = new Series(range, "On CPU", "program", (rate) => percent(rate, 1));
			const switches = new Series(range, "Switches", "muted", (rate) => `${count(rate * 1e9)}/s`);
			addSpans(switches, own, spans.switches);
			const choose = () => update({ thread: state.thread === thread ? null : thread });
			return {
				label: button(threadName(thread), choose, "link"),
				notes: [
					`CPU ${duration(cpu)}, ${count(slow.length)} slow`,
					`switches up to ${switches.peak}`,
				],
				lane: {
					range,
					areas: [addSpans(onCpu, own, spans.cpu)],
					ceiling: 1,
					line: switches,
					marks: slow.map(eventMark).reverse(),
					height: LANE_PIXELS,
				},
			};
		});
}

function requestMark(row: number): Mark {
	const operation = strings[requests.operation[row]];
	const describe = () => [
		facts([
			["Request", `${operation} on ${strings[requests.name[row]]}`],
			["Took", duration(requests.duration[row])],
			["At", instant(requests.start[row])],
			["Size", requests.bytes[row] > 0 && size(requests.bytes[row])],
			["From", requests.watched[row] ? "a watched process" : "another process or the kernel"],
		]),
	];
	return {
		start: requests.start[row],
		end: requests.start[row] + requests.duration[row],
		tint: operation,
		describe,
	};
}

function deviceLanes(): (() => LabelledLane)[] {
	const range = state.range ?? WHOLE;
	const inRange = rowsOf(traffic, (row) =>
		overlaps(state.range, traffic.start[row], traffic.end[row]),
	);
	const nameOf = (device: number) => onHost(devices.host[device], strings[devices.name[device]]);
	const found = [...Map.groupBy(inRange, (row) => nameOf(traffic.device[row]))];
	return found
		.sort(([, a], [, b]) => sum(b, traffic.total) - sum(a, traffic.total))
		.map(([name, rows]) => () => {
			const depth = new Series(range, "Queue depth", "depth", (rate) => rate.toFixed(2));
			const throughput = new Series(
				range,
				"Throughput",
				"muted",
				(rate) => `${size(rate * 1e9)}/s`,
			);
			for (const row of rows) {
				depth.add(traffic.start[row], traffic.end[row], traffic.total[row]);
				throughput.add(traffic.start[row], traffic.end[row], traffic.bytes[row]);
			}
			const device = traffic.device[rows[0]];
			const slow = rowsOf(
				requests,
				(row) =>
					requests.host[row] === devices.host[device] &&
					(requests.name[row] === devices.name[device] ||
						requests.disk[row] === devices.name[device]) &&
					overlaps(state.range, requests.start[row], requests.start[row] + requests.duration[row]),
			);
			const marks = slow.map(requestMark).reverse();
			return {
				label: name,
				notes: [
					`up to ${throughput.peak}, ${count(slow.length)} slow`,
					`depth up to ${depth.peak}`,
				],
				lane: { range, areas: [depth], ceiling: 0, line: throughput, marks, height: LANE_PIXELS },
			};
		});
}

export function showTimeline(): void {
	const body = div("lanes");
	const limits = { thread: FIRST_LANES, device: FIRST_LANES };
	let plots: uPlot[] = [];
	let search = "";

	const draw = () => {
		const width = body.clientWidth - parseFloat(getComputedStyle(body).getPropertyValue("--label"));
		const row = (kind: string, { label, notes, lane }: LabelledLane) => {
			const plot = plotLane(lane, width);
			plots.push(plot);
			return div(
				`lane ${kind}`,
				div("label", div("", label), ...notes.map((note) => h("small", {}, note))),
				plot.root,
			);
		};
		const block = (
			kind: keyof typeof limits,
			lanes: (() => LabelledLane)[],
			area: Child,
			key: string,
		) => {
			const shown = lanes.slice(0, limits[kind]).map((make) => make());
			const left = lanes.length - shown.length;
			const showMore = () => {
				limits[kind] *= 3;
				draw();
			};
			const rows = shown.map((each, index) =>
				row(kind, { ...each, lane: { ...each.lane, axis: index === 0 } }),
			);
			const more = left > 0 && button(`Show more ${kind}s (${count(left)} left)`, showMore, "link");
			return shown.length > 0 ? [...rows, div("footer", div("legend", area, key), more)] : [];
		};
		plots.forEach((plot) => plot.destroy());
		plots = [];
		const whole = overview();
		fill(
			body,
			row("whole", whole),
			div(
				"footer",
				div("legend", ...whole.lane.areas.map(({ tint, label }) => swatch(colour(tint), label))),
			),
			...block(
				"thread",
				threadLanes(search),
				swatch(colour("program"), "on CPU"),
				"Line: context switches. Marks: slow calls by class, and in dark green, slow stretches between calls.",
			),
			...block(
				"device",
				deviceLanes(),
				swatch(colour("depth"), "queue depth"),
				"Line: throughput. Marks: slow requests.",
			),
		);
	};
	const box = searchBox("Search threads", (text) => {
		search = text;
		draw();
	});
	const note = "Drag across a lane to filter the whole page. Hover over a mark for its cause.";
	section("timeline", "Timeline", note, box).append(body);
	follow(FILTERS, draw);
	onResize(body, draw);
}
