// SPDX-License-Identifier: GPL-2.0-only
// The page, from top to bottom.

import "uplot/dist/uPlot.min.css";
import "./style.css";
import { onSchemeChange } from "./palette.ts";
import { state, update } from "./state.ts";
import { showDevices, showThreads } from "./views/budgets.ts";
import { showCalls } from "./views/calls.ts";
import { showFlameGraph } from "./views/flame.ts";
import { showHotFunctions } from "./views/hot.ts";
import { showLatencies } from "./views/latencies.ts";
import { showSlowCalls } from "./views/slow.ts";
import { showSummary } from "./views/summary.ts";
import { showTimeline } from "./views/timeline.ts";

const views = [
	showSummary,
	showTimeline,
	showCalls,
	showFlameGraph,
	showLatencies,
	showSlowCalls,
	showHotFunctions,
	showThreads,
	showDevices,
];
const opening = document.getElementById("opening");

for (const show of views) {
	show();
	document.querySelector("main")?.append(opening ?? "");
	// The top of a large page can be read while the rest is worked out.
	await new Promise((resolve) => setTimeout(resolve));
}
opening?.remove();
onSchemeChange(() => update({ ...state }));
