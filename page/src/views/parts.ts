// SPDX-License-Identifier: GPL-2.0-only
// The pieces that details are made of.

import { header, sheets } from "../data.ts";
import { type Child, div, h, panel, span } from "../dom.ts";
import { duration, percent } from "../format.ts";
import { FRAME, framesOf, functionOf, placeOf, sourceOf } from "../names.ts";

const { frames, stacks } = sheets;

export function shareBar(part: number, whole: number, tint = "var(--accent)"): HTMLElement {
	const width = `${whole > 0 ? (100 * part) / whole : 0}%`;
	const bar = span("track", h("i", { style: { width, background: tint } }));
	return span("share", bar, span("", percent(part, whole)));
}

/** The largest few of some parts of a whole. */
export function ranking(parts: { words: string; ns: number }[], whole: number): HTMLElement {
	const most = 5;
	const rest = parts.slice(most);
	const others = { words: `${rest.length} more`, ns: rest.reduce((ns, part) => ns + part.ns, 0) };
	const lines = (rest.length > 1 ? [...parts.slice(0, most), others] : parts).map(({ words, ns }) =>
		h(
			"li",
			{},
			h(
				"span",
				{ className: "words tail", title: words },
				h("bdi", { dir: "ltr" }, words || "none"),
			),
			span("", duration(ns)),
			shareBar(ns, whole),
		),
	);
	return h("ul", { className: "ranking" }, ...lines);
}

function sourceLines(frame: number): Child {
	const source = header.sources[frame];
	const lines = source?.lines.map((text, index) => {
		const line = source.first + index;
		return div(line === frames.line[frame] ? "here" : "", span("number", String(line)), text);
	});
	return lines ? h("pre", {}, ...lines) : null;
}

function frameLine(frame: number, isCaller: boolean): HTMLElement {
	const flags = frames.flags[frame];
	const how = flags & FRAME.inlined ? "inlined, " : flags & FRAME.tailCall ? "tail call, " : "";
	const place = flags & FRAME.kernel ? "" : how + placeOf(frame);
	const words = [
		h("span", { className: "words", title: functionOf(frame) }, functionOf(frame)),
		h("small", { title: sourceOf(frame) }, place),
	];
	const className = isCaller ? "caller" : flags & FRAME.runtime ? "runtime" : "";
	const source = sourceLines(frame);
	if (!source) {
		return h("li", { className }, div("frame", ...words));
	}
	const summary = h("summary", { className: "frame" }, ...words);
	return h("li", { className }, h("details", { open: isCaller }, summary, source));
}

/** Innermost first. A frame whose source is in the page opens to show it. */
export function stackPanel(title: string, stack: number): Child {
	if (!stack) {
		return null;
	}
	const all = [...framesOf(stack)];
	const kernel = frames.flags[all[0]] & FRAME.kernel;
	const caller = kernel ? -1 : all.indexOf(stacks.caller[stack]);
	const lines = all.map((frame, index) => frameLine(frame, index === caller));
	const cut =
		!kernel && !stacks.complete[stack] && h("li", { className: "runtime" }, "(incomplete)");
	return panel(title, h("ol", { className: "stack" }, ...lines, cut));
}
