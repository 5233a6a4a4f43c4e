// SPDX-License-Identifier: GPL-2.0-only
// Figures as people read them.

function scaled(value: number, step: number, units: string[]): string {
	let unit = 0;
	for (; value >= 999.5 && unit < units.length - 1; unit++) {
		value /= step;
	}
	const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	return `${value.toFixed(decimals)} ${units[unit]}`;
}

export function duration(ns: number): string {
	return scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

/** Without trailing zeros, for axes and limits. */
export function roundDuration(ns: number): string {
	return duration(ns).replace(/\.0+ |(\.\d)0 /, "$1 ");
}

export function instant(ns: number): string {
	return `${(ns / 1e9).toFixed(3)} s`;
}

export function size(bytes: number): string {
	return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export function count(amount: number): string {
	return grouped.format(amount);
}

export function plural(amount: number, one: string, many = `${one}s`): string {
	return `${count(amount)} ${amount === 1 ? one : many}`;
}

export function percent(part: number, whole: number): string {
	const value = whole > 0 ? (100 * part) / whole : 0;
	if (value > 0 && value < 0.05) {
		return "<0.1%";
	}
	const fine = (value > 0 && value < 9.95) || (value >= 99.5 && value < 99.95);
	return `${value.toFixed(fine ? 1 : 0)}%`;
}

export function baseName(path: string): string {
	return path.slice(path.lastIndexOf("/") + 1) || path;
}
