// SPDX-License-Identifier: GPL-2.0-only
// The top of the page: what was watched, the verdict, and the filters in force.

import { header, rowsOf, sheets } from "../data.ts";
import { button, div, fill, h, span, stackedBar, swatch } from "../dom.ts";
import { count, duration, instant, percent, plural } from "../format.ts";
import { threadName } from "../names.ts";
import { FILTERS, WHOLE, follow, selected, state, update } from "../state.ts";
import { timeByKind } from "./budgets.ts";

const { calls, threads } = sheets;

function about(): HTMLElement {
	const [first] = header.recordings;
	const hosts = new Set(header.recordings.map(({ host }) => host));
	const processes = new Set(
		rowsOf(threads).map((row) => `${threads.host[row]} ${threads.pid[row]}`),
	);
	const lost = header.lost.flatMap(([kind, times]) => (times > 0 ? `${kind} ${count(times)}` : []));
	const started = new Date(first.started).toISOString().slice(0, 19).replace("T", " ");
	const words = [
		duration(header.end - header.start) +
			(header.start > 0 ? ` from ${instant(header.start)}` : ""),
		plural(processes.size, "process", "processes"),
		plural(
			calls.count.reduce((all, some) => all + some, 0),
			"call",
		),
		...(header.recordings.length > 1 ? [plural(header.recordings.length, "recording")] : []),
		hosts.size > 1 ? plural(hosts.size, "host") : `${first.host} (${first.system})`,
		`${started} UTC`,
		...header.filters.map((filter) => `only ${filter}`),
	];
	return h(
		"p",
		{ id: "about" },
		...words.map((text) => span("", text)),
		lost.length > 0 ? span("alarm", `detail lost: ${lost.join(", ")}`) : span("", "nothing lost"),
		header.recordings.some(({ cutShort }) => cutShort) &&
			span("alarm", "the recording is unfinished"),
	);
}

function kindsBar(narrowed: boolean): HTMLElement[] {
	const parts = timeByKind();
	const whole = parts.reduce((all, { ns }) => all + ns, 0);
	const keys = parts.map((part) =>
		swatch(part.colour, `${part.label} ${duration(part.ns)} (${percent(part.ns, whole)})`),
	);
	return [stackedBar(parts), div("legend", narrowed && h("b", {}, "In the selection:"), ...keys)];
}

function showFilters(): void {
	const chips = span("chips");
	const idle = h("input", { type: "checkbox" });
	idle.onchange = () => update({ idle: idle.checked });
	const title = "Rank futex, poll, sleeps and other idle waits with the rest";
	document.getElementById("filters")?.append(chips, h("label", { title }, idle, "Idle waits"));

	follow(FILTERS, () => {
		const { range, thread } = state;
		const words = ({ start, end } = WHOLE) => `${instant(start)} to ${instant(end)}`;
		const widened =
			range && words(range) !== words(selected.range) ? ` (totals: ${words(selected.range)})` : "";
		fill(
			chips,
			range && button(words(range) + widened, () => update({ range: null }), "chip"),
			thread !== null && button(threadName(thread), () => update({ thread: null }), "chip"),
		);
	});
}

export function showSummary(): void {
	const target = [...new Set(header.recordings.map((each) => each.target))].join("; ");
	const headline = h("p");
	const kinds = div("kinds");
	const hints =
		header.hints.length > 0 && h("ul", {}, ...header.hints.map((hint) => h("li", {}, hint)));
	document.title = `${target} - iolat`;
	document
		.querySelector("main")
		?.append(h("h1", {}, target), about(), h("section", { id: "verdict" }, headline, kinds, hints));
	showFilters();
	follow(FILTERS, () => {
		const narrowed = state.range !== null || state.thread !== null;
		fill(
			headline,
			h("strong", {}, header.verdict.title),
			narrowed && "over the whole run: ",
			header.verdict.figures,
		);
		fill(kinds, ...kindsBar(narrowed));
	});
}
