// SPDX-License-Identifier: GPL-2.0-only
// A latency histogram on a logarithmic axis, coloured by band, whose band limits can be dragged.

import uPlot from "uplot";
import { div, fill, h, hideTooltip, onResize, showTooltip, swatch } from "../dom.ts";
import { count, duration, percent, plural, roundDuration } from "../format.ts";
import type { Group } from "../group.ts";
import { type Histogram, SUB_BUCKETS, countFrom, lowest } from "../histogram.ts";
import { axisStyle, colour } from "../palette.ts";
import { type Bands, state, update } from "../state.ts";

/** Where, among the buckets of a power of two, bars start that are about equally wide. */
const BAR_STARTS = [0, 3, 7, 11, SUB_BUCKETS];
const BANDS = ["fast", "good", "slow"] as const;
const KEY_STEP = 10 ** 0.1;

function barStart(bucket: number): number {
	const place = bucket % SUB_BUCKETS;
	return bucket - place + (BAR_STARTS.findLast((start) => start <= place) ?? 0);
}

function barEnd(first: number): number {
	const place = first % SUB_BUCKETS;
	return first - place + BAR_STARTS[BAR_STARTS.indexOf(place) + 1];
}

function byBand(histogram: Histogram, slow = countFrom(histogram, state.bands.slow)): number[] {
	const notFast = Math.max(slow, countFrom(histogram, state.bands.fast));
	return [countFrom(histogram, 0) - notFast, notFast - slow, slow];
}

function moveLimit(limit: keyof Bands, ns: number): void {
	const rounded = Math.max(1, Math.round(Number(ns.toPrecision(2))));
	const { fast, slow } = state.bands;
	const bands =
		limit === "fast"
			? { fast: rounded, slow: Math.max(slow, rounded) }
			: { fast: Math.min(fast, rounded), slow: rounded };
	update({ bands });
}

export class LatencyChart {
	readonly #canvas = div("canvas");
	readonly #legend = div("legend");
	readonly element = div("latencies", this.#canvas, this.#legend);
	readonly #handles = { fast: this.#handle("fast"), slow: this.#handle("slow") };
	readonly #plot: uPlot;
	#group: Group | undefined;
	#bars = new Map<number, Histogram>();
	/** In powers of ten. It holds still during a drag. */
	#axis: [number, number] = [0, 1];
	#dragging = false;

	constructor() {
		const decades = (_: uPlot, __: number, min: number, max: number) =>
			Array.from({ length: max - min + 1 }, (_, step) => min + step);
		const labels = (plot: uPlot, powers: number[]) => {
			const stride = Math.ceil((powers.length * 56) / plot.width);
			return powers.map((power) => (power % stride ? "" : roundDuration(10 ** power)));
		};
		this.#plot = new uPlot(
			{
				width: 300,
				height: 160,
				padding: [22, 22, 0, 0],
				legend: { show: false },
				cursor: { show: false },
				scales: {
					x: { time: false, range: () => this.#axis },
					y: { range: (_, __, max) => [0, max || 1] },
				},
				axes: [
					{ ...axisStyle, size: 24, splits: decades, values: labels },
					{ ...axisStyle, size: 44, values: (_, ticks) => ticks.map(compactCount) },
				],
				series: [{}, { paths: () => null, points: { show: false } }],
				hooks: { draw: [() => this.#paint()] },
			},
			[[], []],
			this.#canvas,
		);
		this.#plot.over.append(this.#handles.fast, this.#handles.slow);
		this.#plot.over.onpointermove = (event) => this.#hover(event);
		this.#plot.over.onpointerleave = hideTooltip;
		onResize(this.#canvas, (width) => this.#plot.setSize({ width, height: 160 }));
	}

	show(group = this.#group): void {
		const histogram = group?.histogram ?? [];
		this.#group = group;
		this.#bars = Map.groupBy(histogram, ([index]) => barStart(index));
		const firsts = [...this.#bars.keys()];
		if (!this.#dragging) {
			const edges = [state.bands.fast / 2, state.bands.slow * 2];
			edges.push(...firsts.flatMap((first) => [first, barEnd(first)].map(lowest)));
			const powers = edges.map((ns) => Math.log10(Math.max(1, ns)));
			this.#axis = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
		}
		const heights = [...this.#bars.values()].map((bar) => countFrom(bar, 0));
		this.#plot.setData([firsts.map(power), heights]);

		const all = countFrom(histogram, 0);
		const shares = byBand(histogram, group?.slow).map((calls, band) => {
			const text = `${BANDS[band]} ${count(calls)} (${percent(calls, all)})`;
			return swatch(colour(BANDS[band]), text);
		});
		fill(this.#legend, ...shares);
	}

	#paint(): void {
		const plot = this.#plot;
		for (const [first, bar] of this.#bars) {
			const left = plot.valToPos(power(first), "x", true);
			const width = plot.valToPos(power(barEnd(first)), "x", true) - left;
			let bottom = plot.valToPos(0, "y", true);
			byBand(bar).forEach((calls, band) => {
				// One slow call among millions must still show.
				const exact = plot.valToPos(0, "y", true) - plot.valToPos(calls, "y", true);
				const height = calls && Math.max(exact, 3 * devicePixelRatio);
				plot.ctx.fillStyle = colour(BANDS[band]);
				plot.ctx.fillRect(left, (bottom -= height), Math.max(1, width - 0.5), height);
			});
		}
		for (const limit of ["fast", "slow"] as const) {
			const handle = this.#handles[limit];
			const ns = state.bands[limit];
			handle.style.left = `${plot.valToPos(Math.log10(Math.max(1, ns)), "x")}px`;
			handle.ariaValueNow = String(ns);
			handle.dataset.label = handle.ariaValueText = roundDuration(ns);
		}
	}

	#nsAt({ clientX }: PointerEvent): number {
		const { left, width } = this.#plot.over.getBoundingClientRect();
		return 10 ** this.#plot.posToVal(Math.min(width, Math.max(0, clientX - left)), "x");
	}

	#hover(event: PointerEvent): void {
		const ns = this.#nsAt(event);
		for (const [first, bar] of this.#dragging ? [] : this.#bars) {
			const [from, to] = [first, barEnd(first)].map(lowest);
			if (from <= ns && ns < to) {
				const calls = plural(countFrom(bar, 0), "time");
				showTooltip(event, `${duration(from)} to ${duration(to)}: ${calls}`);
				return;
			}
		}
		hideTooltip();
	}

	#handle(limit: keyof Bands): HTMLElement {
		const ariaLabel = `Limit of the ${limit} band`;
		const handle = h("div", {
			className: `limit ${limit}`,
			role: "slider",
			tabIndex: 0,
			ariaLabel,
		});
		handle.onpointerdown = (event) => {
			handle.setPointerCapture(event.pointerId);
			this.#dragging = true;
		};
		handle.onlostpointercapture = () => (this.#dragging = false);
		handle.onpointermove = (event) => {
			if (this.#dragging) {
				moveLimit(limit, this.#nsAt(event));
			}
		};
		handle.onkeydown = ({ key }) => {
			if (key === "ArrowLeft" || key === "ArrowRight") {
				moveLimit(limit, state.bands[limit] * KEY_STEP ** (key === "ArrowLeft" ? -1 : 1));
			}
		};
		return handle;
	}
}

function power(bucket: number): number {
	return Math.log10(Math.max(1, lowest(bucket)));
}

const compact = new Intl.NumberFormat("en-US", { notation: "compact" });

function compactCount(tick: number): string {
	return Number.isInteger(tick) ? compact.format(tick) : "";
}
