// SPDX-License-Identifier: GPL-2.0-only
// Colours live in style.css, where they follow the reader's light or dark scheme.

import type uPlot from "uplot";

const styles = getComputedStyle(document.documentElement);

const colours = new Map<string, string>();

export function colour(name: string): string {
	const found = colours.get(name) ?? (styles.getPropertyValue(`--${name}`) || colour("other"));
	colours.set(name, found);
	return found;
}

/** Canvases keep the colours that they were painted in. */
export function onSchemeChange(repaint: () => void): void {
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
		colours.clear();
		repaint();
	});
}

export const axisStyle: uPlot.Axis = {
	stroke: () => colour("muted"),
	font: "11px system-ui, sans-serif",
	grid: { stroke: () => colour("line"), width: 1 },
	ticks: { show: false },
	gap: 4,
};
