// SPDX-License-Identifier: GPL-2.0-only
// Colours live in style.css, where they follow the reader's light or dark scheme.

import type uPlot from "uplot";

const styles = getComputedStyle(document.documentElement);

export function colour(name: string): string {
	return styles.getPropertyValue(`--${name}`) || styles.getPropertyValue("--other");
}

export const axisStyle: uPlot.Axis = {
	stroke: () => colour("muted"),
	font: "11px system-ui, sans-serif",
	grid: { stroke: () => colour("line"), width: 1 },
	ticks: { show: false },
	gap: 4,
};
