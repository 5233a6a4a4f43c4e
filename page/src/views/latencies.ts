// SPDX-License-Identifier: GPL-2.0-only
// The histograms of reads, writes and flushes.

import { header, sheets } from "../data.ts";
import { div, fill, h, section, span } from "../dom.ts";
import { duration, plural } from "../format.ts";
import { Group } from "../group.ts";
import { FILTERS, follow, selected } from "../state.ts";
import { LatencyChart } from "./latency-chart.ts";

const { calls } = sheets;

export function showLatencies(): void {
	const charts = div("charts");
	const note = "Drag a limit to move the bands. The counts of slow calls follow.";
	section("latencies", "Latencies", note).append(charts);

	const present = new Set(calls.class);
	for (const name of ["read", "write", "flush", "metadata", "network"]) {
		const callClass = header.classes.indexOf(name);
		if (!present.has(callClass)) {
			continue;
		}
		const chart = new LatencyChart();
		const title = h("h3");
		charts.append(h("div", { className: "panel", dataset: { class: name } }, title, chart.element));
		follow(FILTERS, () => {
			const group = new Group(selected.calls.filter((row) => calls.class[row] === callClass));
			const [p50, p99] = [500, 990].map((permille) => duration(group.percentile(permille)));
			const figures = group.count > 0 ? `, P50 ${p50}, P99 ${p99}` : "";
			fill(title, name, span("note", plural(group.count, "call") + figures));
			chart.show(group);
		});
		follow(["bands"], () => chart.show());
	}
	if (charts.childElementCount === 0) {
		charts.append(div("empty", "Nothing was read, written or flushed."));
	}
}
