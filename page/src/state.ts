// SPDX-License-Identifier: GPL-2.0-only
// What the reader has chosen, and the part of the recording that it leaves.

import { header, rowsOf, sheets } from "./data.ts";

export interface Range {
	start: number;
	end: number;
}

export interface Bands {
	fast: number;
	slow: number;
}

interface State {
	range: Range | null;
	thread: number | null;
	/** Whether calls of class wait are ranked with the others. */
	idle: boolean;
	bands: Bands;
}

export const state: State = { range: null, thread: null, idle: false, bands: header.bands };
export const WHOLE: Range = { start: header.start, end: Math.max(header.end, header.start + 1) };
export const FILTERS: (keyof State)[] = ["range", "thread", "idle"];
export const WAIT_CLASS = header.classes.indexOf("wait");

const { intervals, calls, samples, events } = sheets;
const listeners: { keys: (keyof State)[]; redraw: () => void }[] = [];

/** Draws now, and again whenever one of the keys changes. */
export function follow(keys: (keyof State)[], redraw: () => void): void {
	listeners.push({ keys, redraw });
	redraw();
}

export function update(change: Partial<State>): void {
	Object.assign(state, change);
	if (FILTERS.some((key) => key in change)) {
		selected = select();
	}
	for (const { keys, redraw } of listeners) {
		if (keys.some((key) => key in change)) {
			redraw();
		}
	}
}

export function overlaps(range: Range | null, start: number, end: number): boolean {
	return !range || (start < range.end && end > range.start);
}

export function threadIsChosen(thread: number): boolean {
	return state.thread === null || state.thread === thread;
}

/** Totals are kept per interval. These are the intervals that --from and --to would choose. */
function chosenIntervals(range: Range | null): number[] {
	const byMiddle = rowsOf(intervals, (row) => {
		const middle = (intervals.start[row] + intervals.end[row]) / 2;
		return !range || (range.start <= middle && middle < range.end);
	});
	return byMiddle.length > 0
		? byMiddle
		: rowsOf(intervals, (row) => overlaps(range, intervals.start[row], intervals.end[row]));
}

function select() {
	const chosen = chosenIntervals(state.range);
	const touched = new Uint8Array(intervals.rows);
	chosen.forEach((row) => (touched[row] = 1));
	const range =
		state.range && chosen.length > 0
			? {
					start: intervals.start[chosen[0]],
					end: chosen.reduce((end, row) => Math.max(end, intervals.end[row]), 0),
				}
			: (state.range ?? WHOLE);
	const within = (sheet: typeof calls | typeof samples) =>
		rowsOf(sheet, (row) => touched[sheet.interval[row]] === 1 && threadIsChosen(sheet.thread[row]));
	const everyCall = within(calls);
	const eventIsChosen = (row: number) =>
		overlaps(state.range, events.start[row], events.start[row] + events.duration[row]) &&
		threadIsChosen(events.thread[row]) &&
		(state.idle || !events.idle[row]);
	return {
		range,
		everyCall,
		calls: state.idle ? everyCall : everyCall.filter((row) => calls.class[row] !== WAIT_CLASS),
		samples: within(samples),
		events: rowsOf(events, eventIsChosen),
	};
}

/** Row numbers in the sheets of the same names. */
export let selected = select();
