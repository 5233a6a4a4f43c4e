// SPDX-License-Identifier: GPL-2.0-only
// The page, from top to bottom.

import "uplot/dist/uPlot.min.css";
import "./style.css";
import { showDevices, showThreads } from "./views/budgets.ts";
import { showCalls } from "./views/calls.ts";
import { showFlameGraph } from "./views/flame.ts";
import { showHotFunctions } from "./views/hot.ts";
import { showLatencies } from "./views/latencies.ts";
import { showSlowCalls } from "./views/slow.ts";
import { showSummary } from "./views/summary.ts";
import { showTimeline } from "./views/timeline.ts";

showSummary();
showTimeline();
showCalls();
showFlameGraph();
showLatencies();
showSlowCalls();
showHotFunctions();
showThreads();
showDevices();
document.getElementById("opening")?.remove();
