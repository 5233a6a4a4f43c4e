// SPDX-License-Identifier: GPL-2.0-only
// Sampled CPU time, function by function.

import { type Label, frameLabel } from "../call-tree.ts";
import { sheets, sum } from "../data.ts";
import { div, fill, searchBox, section, span } from "../dom.ts";
import { baseName, duration, plural } from "../format.ts";
import { framesOf } from "../names.ts";
import { follow, selected } from "../state.ts";
import { shareBar, stackPanel } from "./parts.ts";
import { type Column, Table, figure, name } from "./table.ts";

const { samples } = sheets;

interface Hot {
	label: Label;
	self: number;
	total: number;
	/** The sample row with the most time that passes through it. */
	heaviest: number;
	/** The last row counted, so that recursion counts once. */
	seen: number;
}

function hotFunctions(): Hot[] {
	const found = new Map<Label, Hot>();
	const place = (row: number) => samples.stack[row] * sheets.stacks.rows + samples.kernelStack[row];
	for (const rows of Map.groupBy(selected.samples, place).values()) {
		const [row, ns] = [rows[0], sum(rows, samples.ns)];
		const all = [...framesOf(samples.kernelStack[row]), ...framesOf(samples.stack[row])];
		all.forEach((frame, depth) => {
			const label = frameLabel(frame);
			const hot = found.get(label) ?? { label, self: 0, total: 0, heaviest: row, seen: -1 };
			found.set(label, hot);
			hot.self += depth === 0 ? ns : 0;
			hot.total += hot.seen === row ? 0 : ns;
			hot.seen = row;
			hot.heaviest = ns > samples.ns[hot.heaviest] ? row : hot.heaviest;
		});
	}
	return [...found.values()].sort((a, b) => b.total - a.total);
}

export function showHotFunctions(): void {
	if (samples.rows === 0) {
		return;
	}
	let all: Hot[] = [];
	let search = "";
	const pane = div("column");
	const table = new Table<Hot>("Self", {
		empty: "No sample matches.",
		onSelect: (hot) =>
			fill(
				pane,
				hot ? stackPanel("In the kernel", samples.kernelStack[hot.heaviest]) : null,
				hot ? stackPanel("A costly stack", samples.stack[hot.heaviest]) : null,
			),
	});
	const show = () => {
		const whole = sum(selected.samples, samples.ns);
		const columns: Column<Hot>[] = [
			name("Function", ({ label }) => label.name),
			name("Module", ({ label }) => label.module, baseName),
			figure("Self", (hot) => hot.self, duration, "In the function itself"),
			{ title: "Share", kind: "picture", cell: (hot) => shareBar(hot.self, whole) },
			figure("Total", (hot) => hot.total, duration, "With all that it calls"),
		];
		const found = all.filter(({ label }) => label.name.toLowerCase().includes(search));
		const words = `${plural(found.length, "function")}, ${duration(whole)} sampled`;
		table.show(columns, found, span("totals", words));
	};
	const box = searchBox("Search functions", (text) => {
		search = text;
		show();
	});
	section(
		"hot",
		"Hot functions",
		"Sampled CPU time, in the program and in the kernel.",
		box,
	).append(div("beside", table.element, pane));
	follow(["range", "thread"], () => {
		all = hotFunctions();
		show();
	});
}
