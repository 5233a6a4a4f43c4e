// SPDX-License-Identifier: GPL-2.0-only
// One tree of computing and calls, in wall-clock time. A node's children are found on demand,
// because a large recording has far more nodes than a screen has pixels.

import { header, sheets, strings, sum } from "./data.ts";
import { count } from "./format.ts";
import { Group, WAIT_WORDS, partition } from "./group.ts";
import { FRAME, framesOf, functionOf } from "./names.ts";
import { selected } from "./state.ts";

const { calls, samples, frames } = sheets;

export interface Label {
	name: string;
	/** A colour of style.css: program, runtime, kernel, waiting, narrow, or a class of calls. */
	kind: string;
	module: string;
}

/** Time spent at the end of one path: a stack, then what lies under it. Outermost first. */
interface Path {
	stack: Label[];
	below: Label[];
	ns: number;
	calls: number;
}

const labels = new Map<string, Label>();
const frameLabels = new Map<number, Label>();
const stackLabels = new Map<number, Label[]>();

function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
	let value = cache.get(key);
	if (value === undefined) {
		cache.set(key, (value = make()));
	}
	return value;
}

function label(name: string, kind: string, module = ""): Label {
	return cached(labels, `${kind}\n${module}\n${name}`, () => ({ name, kind, module }));
}

export function frameLabel(frame: number): Label {
	return cached(frameLabels, frame, () => {
		const flags = frames.flags[frame];
		const kind = flags & FRAME.kernel ? "kernel" : flags & FRAME.runtime ? "runtime" : "program";
		return label(functionOf(frame), kind, strings[frames.module[frame]]);
	});
}

function labelsOf(stack: number): Label[] {
	return cached(stackLabels, stack, () => [...framesOf(stack)].map(frameLabel).reverse());
}

const NO_STACK = [label("[no stack]", "runtime")];
const WAITS = WAIT_WORDS.map((words) => label(`[wait: ${words}]`, "waiting"));

function userLabels(stack: number): Label[] {
	return stack ? labelsOf(stack) : NO_STACK;
}

function samplePaths(rows: number[], above: Label[], scale: number): Path[] {
	const keys = [samples.stack, samples.kernelStack].map((column) => (row: number) => column[row]);
	return partition(rows, keys).map((same) => ({
		stack: userLabels(samples.stack[same[0]]),
		below: above.concat(labelsOf(samples.kernelStack[same[0]])),
		ns: Math.floor(sum(same, samples.ns) * scale),
		calls: 0,
	}));
}

/** A call's time is exact. Its waits, and the kernel functions sampled in it, share it out. */
function callPaths(group: Group, sampled: number[]): Path[] {
	const first = group.rows[0];
	const stack = userLabels(calls.stack[first]);
	const call = label(strings[calls.syscall[first]], header.classes[calls.class[first]]);
	const paths: Path[] = [];
	let left = group.total;
	group.waits.forEach((ns, wait) => {
		if (ns > 0) {
			paths.push({ stack, below: [call, WAITS[wait]], ns, calls: 0 });
			left -= ns;
		}
	});
	const scale = Math.max(0, Math.min(1, left / sum(sampled, samples.ns)));
	for (const path of samplePaths(sampled, [call], scale)) {
		paths.push(path);
		left -= path.ns;
	}
	paths.push({ stack, below: [call], ns: left, calls: group.count });
	return paths;
}

export function selectedPaths(): Path[] {
	const site = (sheet: typeof calls | typeof samples) => (row: number) =>
		sheet.syscall[row] && sheet.stack[row] * strings.length + sheet.syscall[row];
	const sampled = Map.groupBy(selected.samples, site(samples));

	return samplePaths(sampled.get(0) ?? [], [], 1).concat(
		[...Map.groupBy(selected.calls, site(calls))].flatMap(([key, rows]) =>
			callPaths(new Group(rows), sampled.get(key) ?? []),
		),
	);
}

export class TreeNode {
	readonly label: Label;
	readonly parent: TreeNode | null;
	readonly ns: number;
	readonly #paths: Path[];
	readonly #bottomUp: boolean;
	readonly #depth: number;
	#children: TreeNode[] | undefined;

	constructor(paths: Path[], bottomUp: boolean, own = label("all", "runtime"), parent?: TreeNode) {
		this.label = own;
		this.parent = parent ?? null;
		this.ns = paths.reduce((total, { ns }) => total + ns, 0);
		this.#paths = paths;
		this.#bottomUp = bottomUp;
		this.#depth = parent ? parent.#depth + (own.kind === "narrow" ? 0 : 1) : 0;
	}

	get calls(): number {
		return this.#paths.reduce((total, path) => total + path.calls, 0);
	}

	/** By falling time. */
	get children(): TreeNode[] {
		return (this.#children ??= [...Map.groupBy(this.#paths, (path) => this.#next(path))]
			.flatMap(([next, paths]) => (next ? [new TreeNode(paths, this.#bottomUp, next, this)] : []))
			.sort((a, b) => b.ns - a.ns));
	}

	/** One node in the place of some of its children, which become its own. */
	bundle(children: TreeNode[]): TreeNode {
		const own = { name: `[${count(children.length)} more]`, kind: "narrow", module: "" };
		return new TreeNode(
			children.flatMap((child) => child.#paths),
			this.#bottomUp,
			own,
			this,
		);
	}

	/** The time of the paths through it that hold a matching label anywhere. */
	timeMatching(matches: (label: Label) => boolean): number {
		const stacks = new Map<Label[], boolean>();
		const holds = ({ stack, below }: Path) =>
			cached(stacks, stack, () => stack.some(matches)) || below.some(matches);
		return this.#paths.reduce((total, path) => (holds(path) ? total + path.ns : total), 0);
	}

	/** Whether a label under it matches. */
	leadsTo(matches: (label: Label) => boolean): boolean {
		return this.#paths.some((path) => {
			let depth = this.#depth;
			for (let next; (next = this.#next(path, depth)); depth++) {
				if (matches(next)) {
					return true;
				}
			}
			return false;
		});
	}

	#next({ stack, below }: Path, depth = this.#depth): Label | undefined {
		const length = stack.length + below.length;
		if (depth >= length) {
			return undefined;
		}
		const at = this.#bottomUp ? length - 1 - depth : depth;
		return at < stack.length ? stack[at] : below[at - stack.length];
	}
}
