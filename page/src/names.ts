// SPDX-License-Identifier: GPL-2.0-only
// What frames, stacks, threads and calls are called.

import { header, offsets, sheets, strings } from "./data.ts";
import { baseName } from "./format.ts";

const { frames, stacks, stackFrames, threads } = sheets;
const stackStarts = offsets(stacks.frames);

/** As in user/base/frame.h. */
export const FRAME = { runtime: 2, inlined: 4, tailCall: 8, kernel: 16 };

export const manyHosts = new Set(header.recordings.map(({ host }) => host)).size > 1;

/** Innermost first. */
export function framesOf(stack: number): Float64Array {
	return stackFrames.frame.subarray(stackStarts[stack], stackStarts[stack + 1]);
}

export function functionOf(frame: number): string {
	return strings[frames.function[frame]];
}

export function sourceOf(frame: number): string {
	return frames.file[frame] ? `${strings[frames.file[frame]]}:${frames.line[frame]}` : "";
}

/** Its source line, or failing that its binary. */
export function placeOf(frame: number): string {
	return baseName(sourceOf(frame) || strings[frames.module[frame]]);
}

/** A caller with no symbol comes after its nearest named ancestor. */
export function callerOf(stack: number): string {
	const ancestor = stacks.ancestor[stack];
	return (ancestor ? `${functionOf(ancestor)} > ` : "") + functionOf(stacks.caller[stack]);
}

export function onHost(host: number, name: string): string {
	return manyHosts ? `${strings[host]}: ${name}` : name;
}

export function threadName(thread: number): string {
	const tid = threads.tid[thread];
	return onHost(threads.host[thread], strings[threads.comm[thread]] + (tid ? ` ${tid}` : ""));
}

export function eventName(event: number): string {
	const { syscall, request } = sheets.events;
	const name = syscall[event] ? strings[syscall[event]] : "between calls";
	return request[event] ? `${name} ${strings[request[event]]}` : name;
}
