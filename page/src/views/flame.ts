// SPDX-License-Identifier: GPL-2.0-only
// The flame graph.

import flamegraph from "d3-flame-graph";
import { select } from "d3-selection";
import { type Label, TreeNode, selectedPaths } from "../call-tree.ts";
import {
	button,
	choice,
	div,
	facts,
	fill,
	h,
	hideTooltip,
	onResize,
	searchBox,
	section,
	showTooltip,
	span,
	swatch,
} from "../dom.ts";
import { count, duration, percent } from "../format.ts";
import { colour } from "../palette.ts";
import { FILTERS, follow } from "../state.ts";

const MOST_BOXES = 1000;
/** Of the node zoomed to, so that a click on a bundle always leads further. */
const TOP_CHILDREN = 100;
const NARROWEST_PIXELS = 3;
const KIND_WORDS: Partial<Record<string, string>> = {
	program: "program",
	runtime: "C library and runtime",
	kernel: "kernel function",
	waiting: "blocked",
	narrow: "too narrow to draw",
};

interface Box {
	name: string;
	value: number;
	children: Box[];
	node: TreeNode;
	fade?: boolean;
}

function kindWords(kind: string): string {
	return KIND_WORDS[kind] ?? `${kind} call`;
}

/** The least time at which the nodes under one are few enough to draw at once. */
function leastVisible(top: TreeNode, width: number): number {
	let least = (top.ns * NARROWEST_PIXELS) / width;
	let room = MOST_BOXES;
	const fits = (node: TreeNode): boolean =>
		node.ns < least || (--room > 0 && node.children.every(fits));
	while (!fits(top)) {
		least *= 1.5;
		room = MOST_BOXES;
	}
	return least;
}

/** Narrow children are bundled, since a gap would read as time in their parent itself. */
function boxOf(node: TreeNode, least: number, leastChildren = 0): Box {
	const wide = node.children.filter(
		({ ns }, index) => ns >= least || (ns > 0 && index < leastChildren),
	);
	const narrow = node.children.slice(wide.length);
	const children = wide.map((child) => boxOf(child, least));
	if (narrow.reduce((all, { ns }) => all + ns, 0) >= least) {
		const bundle = node.bundle(narrow);
		children.push({ name: bundle.label.name, value: bundle.ns, children: [], node: bundle });
	}
	return { name: node.label.name, value: node.ns, children, node };
}

class FlameView {
	readonly #graph = div("flame");
	readonly #status = div("footer");
	#paths: ReturnType<typeof selectedPaths> = [];
	#root = new TreeNode([], false);
	#zoom = this.#root;
	#bottomUp = false;
	#search = "";

	constructor() {
		const direction = choice({ "Top down": false, "Bottom up": true }, (bottomUp) => {
			this.#bottomUp = bottomUp;
			this.#plant();
		});
		const search = searchBox("Search functions", (text) => {
			this.#search = text;
			this.#draw();
		});
		const note = "Computing and calls, by wall-clock time. Click to zoom.";
		section("flame", "Flame graph", note, direction, search).append(this.#graph, this.#status);
		onResize(this.#graph, () => this.#draw());
		follow(FILTERS, () => {
			this.#paths = selectedPaths();
			this.#plant();
		});
	}

	#plant(): void {
		this.#root = new TreeNode(this.#paths, this.#bottomUp);
		this.#zoomTo(this.#root);
	}

	#zoomTo(node: TreeNode): void {
		this.#zoom = node;
		this.#draw();
	}

	readonly #matches = ({ name }: Label): boolean =>
		this.#search !== "" && name.toLowerCase().includes(this.#search);

	#draw(): void {
		const width = this.#graph.clientWidth;
		const kinds = new Set<string>();
		const canvas = div("");
		fill(this.#graph, this.#root.ns > 0 ? canvas : div("empty", "No time was measured here."));
		if (this.#root.ns > 0) {
			let boxes = boxOf(this.#zoom, leastVisible(this.#zoom, width), TOP_CHILDREN);
			for (let node = this.#zoom.parent; node; node = node.parent) {
				boxes = { name: node.label.name, value: 0, children: [boxes], node, fade: true };
			}
			const show = (event: MouseEvent, { data }: { data: Box }) => this.#describe(event, data.node);
			const chart = flamegraph<Box>()
				.width(width)
				.cellHeight(19)
				.inverted(true)
				.transitionDuration(0)
				.color(({ data: { node } }) => {
					kinds.add(node.label.kind);
					const hidesMatch =
						node.label.kind === "narrow" && this.#search !== "" && node.leadsTo(this.#matches);
					return colour(this.#matches(node.label) || hidesMatch ? "match" : node.label.kind);
				})
				.tooltip(Object.assign(() => undefined, { show, hide: hideTooltip }))
				.onClick(({ data }) => this.#zoomTo(data.node));
			chart(select(canvas).datum(boxes));
		}
		this.#showStatus([...kinds].sort());
	}

	#showStatus(kinds: string[]): void {
		const matched = this.#search ? this.#root.timeMatching(this.#matches) : 0;
		this.#graph.dataset.ns = String(this.#root.ns);
		fill(
			this.#status,
			div("legend", ...kinds.map((kind) => swatch(colour(kind), kindWords(kind)))),
			this.#search !== "" &&
				span("matched", `Matches: ${duration(matched)} (${percent(matched, this.#root.ns)})`),
			this.#zoom !== this.#root && button("Reset zoom", () => this.#zoomTo(this.#root), "link"),
		);
	}

	#describe(event: MouseEvent, node: TreeNode): void {
		const { name, kind, module } = node.label;
		showTooltip(
			event,
			h("b", {}, name),
			facts([
				["Time", `${duration(node.ns)} (${percent(node.ns, this.#root.ns)})`],
				["Calls", node.calls > 0 && count(node.calls)],
				["In", module],
				["Kind", node.parent && kindWords(kind)],
			]),
		);
	}
}

export function showFlameGraph(): void {
	new FlameView();
}
