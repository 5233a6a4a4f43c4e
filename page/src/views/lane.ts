// SPDX-License-Identifier: GPL-2.0-only
// One lane of the timeline: stacked areas, a line on a scale of its own, and a strip of marks.

import uPlot from "uplot";
import { type Child, div, facts, h, hideTooltip, showTooltip } from "../dom.ts";
import { instant } from "../format.ts";
import { axisStyle, colour } from "../palette.ts";
import { type Range, update } from "../state.ts";

const BINS = 400;
const STRIP_PIXELS = 13;
const AXIS_PIXELS = 20;
const REACH_PIXELS = 4;
const LEAST_DRAG_PIXELS = 4;
/** uPlot names the sides only in its types. */
const ON_TOP: object = { side: 0 };

/** A quantity over time, kept as its mean rate a nanosecond in each of equal bins. */
export class Series {
	readonly values = new Float64Array(BINS);
	readonly label: string;
	readonly tint: string;
	readonly show: (rate: number) => string;
	readonly #range: Range;

	constructor(range: Range, label: string, tint: string, show: (rate: number) => string) {
		this.#range = range;
		this.label = label;
		this.tint = tint;
		this.show = show;
	}

	get peak(): string {
		return this.show(Math.max(...this.values));
	}

	/** Spreads an amount evenly over a stretch of time. */
	add(start: number, end: number, amount: number): void {
		const width = (this.#range.end - this.#range.start) / BINS;
		const [from, to] = [start, end].map((ns) => (ns - this.#range.start) / width);
		for (let bin = Math.max(0, Math.floor(from)); bin < Math.min(BINS, to) && end > start; bin++) {
			this.values[bin] += (amount / (end - start)) * (Math.min(to, bin + 1) - Math.max(from, bin));
		}
	}
}

export interface Mark {
	start: number;
	end: number;
	tint: string;
	describe: () => Child[];
	open?: () => void;
}

export interface Lane {
	range: Range;
	areas: Series[];
	/** The least that the areas' scale reaches. */
	ceiling: number;
	line?: Series;
	/** Later ones lie on top. */
	marks?: Mark[];
	highlight?: Range | null;
	height: number;
	axis?: boolean;
}

function timeAxis({ range, axis = false }: Lane): uPlot.Axis {
	const values = (_: uPlot, ticks: number[], __: number, ___: number, step: number) => {
		const decimals = Math.max(0, Math.ceil(9 - Math.log10(step)));
		const fits = (ns: number) =>
			Math.abs((ns - range.start) / (range.end - range.start) - 0.5) < 0.485;
		return ticks.map((ns) => (axis && fits(ns) ? `${(ns / 1e9).toFixed(decimals)} s` : ""));
	};
	const incrs = Array.from(
		{ length: 48 },
		(_, step) => [1, 2, 5][step % 3] * 10 ** Math.floor(step / 3),
	);
	return { ...axisStyle, size: axis ? AXIS_PIXELS : 0, space: 80, incrs, values, ...ON_TOP };
}

function paintOver(plot: uPlot, { marks = [], highlight }: Lane): void {
	const { ctx, bbox } = plot;
	const box = ({ start, end }: Range, top: number, height: number) => {
		const [left, right] = [start, end].map((ns) => plot.valToPos(ns, "x", true));
		const from = Math.max(bbox.left, left);
		ctx.fillRect(
			from,
			top,
			Math.max(2 * devicePixelRatio, Math.min(right, ctx.canvas.width) - from - 0.5),
			height,
		);
	};
	const strip = (STRIP_PIXELS - 3) * devicePixelRatio;
	for (const [tint, same] of Map.groupBy(marks, (mark) => mark.tint)) {
		ctx.fillStyle = colour(tint);
		same.forEach((mark) => box(mark, bbox.top + bbox.height - strip, strip));
	}
	if (highlight) {
		ctx.fillStyle = colour("selection");
		box(highlight, bbox.top, bbox.height);
	}
}

/** The mark under the pointer, or else the longest within its reach. */
function markAt(
	plot: uPlot,
	{ marks = [] }: Lane,
	{ offsetX, offsetY }: MouseEvent,
): Mark | undefined {
	const within = (pixels: number) => {
		const [from, to] = [offsetX - pixels, offsetX + pixels].map((x) => plot.posToVal(x, "x"));
		return marks.findLast(({ start, end }) => start <= to && end >= from);
	};
	const onStrip = offsetY >= plot.over.clientHeight - STRIP_PIXELS - REACH_PIXELS;
	return onStrip ? (within(0.5) ?? within(REACH_PIXELS)) : undefined;
}

function listen(plot: uPlot, lane: Lane): void {
	const series = lane.line ? [...lane.areas, lane.line] : lane.areas;
	let pressedAt = 0;
	plot.over.addEventListener("mousemove", (event) => {
		const mark = markAt(plot, lane, event);
		const bin = Math.min(BINS - 1, Math.floor((event.offsetX / plot.over.clientWidth) * BINS));
		const values = () => [
			h("b", {}, instant(plot.posToVal(event.offsetX, "x"))),
			facts(series.map(({ label, show, values }) => [label, values[bin] > 0 && show(values[bin])])),
		];
		plot.over.style.cursor = mark?.open ? "pointer" : "";
		showTooltip(event, ...(mark?.describe() ?? values()));
	});
	plot.over.addEventListener("mouseleave", hideTooltip);
	plot.over.addEventListener("mousedown", (event) => (pressedAt = event.clientX));
	plot.over.addEventListener("click", (event) => {
		if (Math.abs(event.clientX - pressedAt) < LEAST_DRAG_PIXELS) {
			markAt(plot, lane, event)?.open?.();
		}
	});
	plot.over.addEventListener("dblclick", () => update({ range: null }));
}

function selectRange(plot: uPlot): void {
	const { left, width } = plot.select;
	const [start, end] = [left, left + width].map((x) => Math.round(plot.posToVal(x, "x")));
	if (width >= LEAST_DRAG_PIXELS && end - start > BINS) {
		hideTooltip();
		// The update destroys this plot, which is still handling the drag.
		queueMicrotask(() => update({ range: { start, end } }));
	}
}

export function plotLane(lane: Lane, width: number): uPlot {
	const { range, areas, line } = lane;
	const times = Array.from(
		{ length: BINS + 1 },
		(_, bin) => range.start + (bin * (range.end - range.start)) / BINS,
	);
	const closed = (values: Float64Array) => [...values, values[BINS - 1]];
	let below = new Float64Array(BINS);
	// The tallest is drawn first, and each lower one covers a part of it.
	const stacked = areas
		.map(({ values }) => (below = below.map((sum, bin) => sum + values[bin])))
		.reverse();
	const share = lane.marks ? STRIP_PIXELS / (lane.height - STRIP_PIXELS) : 0;
	const scale = (least: number): uPlot.Scale => ({
		range: (_, __, max) => {
			const top = 1.12 * (Math.max(max || 0, least) || 1);
			return [-share * top, top];
		},
	});
	const stepped = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
	const plot = new uPlot(
		{
			width,
			height: lane.height + (lane.axis ? AXIS_PIXELS : 0),
			padding: [0, 0, 0, 0],
			legend: { show: false },
			cursor: {
				y: false,
				points: { show: false },
				drag: { x: true, setScale: false },
				bind: { dblclick: () => null },
			},
			scales: {
				x: { time: false, range: [range.start, range.end] },
				y: scale(lane.ceiling),
				line: scale(0),
			},
			axes: [timeAxis(lane), { show: false }],
			series: [
				{},
				...areas
					.toReversed()
					.map(({ tint }) => ({ ...stepped, width: 0, fill: colour(tint), fillTo: 0 })),
				...(line ? [{ ...stepped, scale: "line", width: 1, stroke: colour(line.tint) }] : []),
			],
			hooks: { draw: [(drawn) => paintOver(drawn, lane)], setSelect: [selectRange] },
		},
		[times, ...stacked.map(closed), ...(line ? [closed(line.values)] : [])],
		div(""),
	);
	listen(plot, lane);
	return plot;
}
