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

const MOST_BOXES = 1200;
const NARROWEST_PIXELS = 1.5;
const KIND_WORDS: Partial<Record<string, string>> = {
	program: "program",
	runtime: "C library and runtime",
	kernel: "kernel function",
	waiting: "blocked",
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

/** The nodes under one, down to a width at which they are few enough to draw at once. */
function visibleBoxes(top: TreeNode, width: number): Box {
	for (let least = (top.ns * NARROWEST_PIXELS) / width; ; least *= 1.5) {
		let room = MOST_BOXES;
		const box = (node: TreeNode): Box => {
			const wide = --room > 0 ? node.children.filter(({ ns }) => ns > 0 && ns >= least) : [];
			return { name: node.label.name, value: node.ns, children: wide.map(box), node };
		};
		const boxes = box(top);
		if (room > 0 || least > top.ns) {
			return boxes;
		}
	}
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
			let boxes = visibleBoxes(this.#zoom, width);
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
					return colour(this.#matches(node.label) ? "match" : node.label.kind);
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
