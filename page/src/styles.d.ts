// SPDX-License-Identifier: GPL-2.0-only
// The part of d3-flame-graph that the page uses. The package has no types of its own.

declare module "d3-flame-graph" {
	import type { Selection } from "d3-selection";

	interface FlameGraph<Datum> {
		(selection: Selection<HTMLDivElement, Datum, null, undefined>): void;
		width(pixels: number): this;
		cellHeight(pixels: number): this;
		inverted(rootOnTop: boolean): this;
		resetHeightOnZoom(reset: boolean): this;
		transitionDuration(milliseconds: number): this;
		color(colourOf: (node: { data: Datum }) => string): this;
		onClick(handler: (node: { data: Datum }) => void): this;
		tooltip(
			tip: (() => void) & { show(event: MouseEvent, node: { data: Datum }): void; hide(): void },
		): this;
	}

	export default function flamegraph<Datum>(): FlameGraph<Datum>;
}

declare module "*.css";
