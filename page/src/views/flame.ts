// SPDX-License-Identifier: GPL-2.0-only
// The flame graph.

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
const ROW_PIXELS = 19;
const KIND_WORDS: Partial<Record<string, string>> = {
	program: "program",
	runtime: "C library and runtime",
	kernel: "kernel function",
	waiting: "blocked",
	narrow: "too narrow to draw",
};

/** Its left edge and width are shares of the graph's width. */
interface Box {
	node: TreeNode;
	row: number;
	left: number;
	width: number;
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
function drawnChildren(node: TreeNode, least: number, leastChildren: number): TreeNode[] {
	const wide = node.children.filter(
		({ ns }, index) => ns >= least || (ns > 0 && index < leastChildren),
	);
	const narrow = node.children.slice(wide.length);
	return narrow.reduce((all, { ns }) => all + ns, 0) >= least
		? [...wide, node.bundle(narrow)]
		: wide;
}

/** The node zoomed to and its ancestors take the whole width. */
function layOut(zoom: TreeNode, least: number): Box[] {
	const ancestors: TreeNode[] = [];
	for (let node = zoom.parent; node; node = node.parent) {
		ancestors.unshift(node);
	}
	const boxes = ancestors.map((node, row) => ({ node, row, left: 0, width: 1 }));
	const place = (node: TreeNode, row: number, left: number) => {
		boxes.push({ node, row, left, width: node.ns / zoom.ns });
		if (node !== zoom && node.label.kind === "narrow") {
			return;
		}
		for (const child of drawnChildren(node, least, node === zoom ? TOP_CHILDREN : 0)) {
			place(child, row + 1, left);
			left += child.ns / zoom.ns;
		}
	};
	place(zoom, ancestors.length, 0);
	return boxes;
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
		hideTooltip();
		this.#draw();
	}

	readonly #matches = ({ name }: Label): boolean =>
		this.#search !== "" && name.toLowerCase().includes(this.#search);

	#draw(): void {
		if (this.#root.ns === 0) {
			fill(this.#graph, div("empty", "No time was measured here."));
			this.#showStatus([]);
			return;
		}
		const boxes = layOut(this.#zoom, leastVisible(this.#zoom, this.#graph.clientWidth));
		const rows = 1 + Math.max(...boxes.map(({ row }) => row));
		const zoomRow = boxes.findIndex(({ node }) => node === this.#zoom);
		const elements = boxes.map((box) => this.#element(box, box.row < zoomRow));
		const style = { height: `${rows * ROW_PIXELS}px` };
		fill(this.#graph, h("div", { className: "boxes", style }, ...elements));
		this.#showStatus([...new Set(boxes.map(({ node }) => node.label.kind))].sort());
	}

	#element({ node, row, left, width }: Box, faded: boolean): HTMLElement {
		const hidesMatch =
			node.label.kind === "narrow" && this.#search !== "" && node.leadsTo(this.#matches);
		const style = {
			top: `${row * ROW_PIXELS}px`,
			left: `${left * 100}%`,
			width: `${width * 100}%`,
			background: colour(this.#matches(node.label) || hidesMatch ? "match" : node.label.kind),
		};
		return h(
			"div",
			{
				className: faded ? "faded" : "",
				style,
				onclick: () => this.#zoomTo(node),
				onmousemove: (event) => this.#describe(event, node),
				onmouseleave: hideTooltip,
			},
			node.label.name,
		);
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
