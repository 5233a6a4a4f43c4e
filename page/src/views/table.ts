// SPDX-License-Identifier: GPL-2.0-only
// A sortable table that holds any number of rows and draws only the first few.

import { type Child, button, div, fill, h, span } from "../dom.ts";
import { count } from "../format.ts";

const FIRST_ROWS = 12;
const FIRST_CHILDREN = 8;

export interface Column<Row> {
	title: string;
	/** A figure sorts from the largest down, and a name from A. */
	kind: "figure" | "name" | "picture";
	/** A path is cut at its start, since its end says the most. */
	path?: boolean;
	cell: (row: Row) => Child;
	key?: (row: Row) => number | string;
	help?: string;
	/** Takes the room that the others leave. */
	wide?: boolean;
}

export interface TableOptions<Row> {
	empty: string;
	/** Makes rows open, at their first name, into these rows. */
	children?: (row: Row) => Row[];
	opens?: (row: Row) => boolean;
	onSelect?: (row: Row | undefined) => void;
}

export function figure<Row>(
	title: string,
	key: (row: Row) => number,
	show: (value: number, row: Row) => Child,
	help?: string,
): Column<Row> {
	return { title, kind: "figure", key, cell: (row) => show(key(row), row), help };
}

export function name<Row>(
	title: string,
	key: (row: Row) => string,
	shorten = (text: string) => text,
): Column<Row> {
	const cell = (row: Row) =>
		h("span", { title: key(row) }, h("bdi", { dir: "ltr" }, shorten(key(row))));
	return { title, kind: "name", key, cell };
}

/** Names give way when there is no room, so that the figures always show. */
function track<Row>({ kind, wide }: Column<Row>): string {
	return wide
		? "minmax(min(30%, 400px), 1fr)"
		: kind === "name"
			? "minmax(64px, auto)"
			: "minmax(max-content, auto)";
}

export class Table<Row> {
	readonly element = div("table");
	readonly #options: TableOptions<Row>;
	readonly #open = new Map<Row, { rows: Row[]; limit: number }>();
	#columns: Column<Row>[] = [];
	#rows: Row[] = [];
	#summary: Child = null;
	#limit = FIRST_ROWS;
	#sortTitle: string;
	#reversed = false;
	#selected: Row | undefined;

	constructor(sortTitle: string, options: TableOptions<Row>) {
		this.#sortTitle = sortTitle;
		this.#options = options;
	}

	show(columns: Column<Row>[], rows: Row[], summary: Child = null): void {
		this.#columns = columns;
		this.#rows = this.#sorted(rows);
		this.#summary = summary;
		this.#limit = FIRST_ROWS;
		this.#open.clear();
		this.select(this.#rows[0]);
	}

	select(row: Row | undefined): void {
		this.#selected = row;
		this.#draw();
		this.#options.onSelect?.(row);
	}

	/** For when the rows are the same but what a column says of them has changed. */
	refresh(changedTitle = this.#sortTitle): void {
		if (changedTitle === this.#sortTitle) {
			this.#rows = this.#sorted(this.#rows);
			this.#open.forEach((open) => (open.rows = this.#sorted(open.rows)));
		}
		this.#draw();
	}

	#sorted(rows: Row[]): Row[] {
		const column =
			this.#columns.find(({ title }) => title === this.#sortTitle) ??
			this.#columns.find(({ kind }) => kind === "figure");
		if (!column?.key) {
			return rows;
		}
		const keys = rows.map(column.key);
		const direction = (column.kind === "name") === this.#reversed ? -1 : 1;
		const order = [...keys.keys()].sort(
			(a, b) => direction * (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : 0),
		);
		return order.map((index) => rows[index]);
	}

	#draw(): void {
		if (this.#rows.length === 0) {
			fill(this.element, div("empty", this.#options.empty));
			return;
		}
		const hadFocus = this.element.contains(document.activeElement);
		const lines = this.#rows.slice(0, this.#limit).flatMap((row) => this.#lines(row, 0));
		const head = h("thead", {}, h("tr", {}, ...this.#columns.map((each) => this.#heading(each))));
		const more = this.#more(this.#rows.length - this.#limit, () => (this.#limit *= 3));
		fill(
			this.element,
			div(
				"scroller",
				h(
					"table",
					{ style: { gridTemplateColumns: this.#columns.map(track).join(" ") } },
					head,
					h("tbody", {}, ...lines),
				),
			),
			div("footer", this.#summary, more),
		);
		if (hadFocus) {
			this.element.querySelector<HTMLElement>(".selected")?.focus({ preventScroll: true });
		}
	}

	#more(left: number, grow: () => void): Child {
		const showMore = () => {
			grow();
			this.#draw();
		};
		return left > 0 && button(`Show more (${count(left)} left)`, showMore, "link");
	}

	#heading({ title, kind, key, help = "" }: Column<Row>): HTMLElement {
		const sort = () => {
			this.#reversed = title === this.#sortTitle && !this.#reversed;
			this.#sortTitle = title;
			this.refresh();
		};
		const cell = h("th", { className: kind, title: help }, key ? button(title, sort) : title);
		if (title === this.#sortTitle) {
			cell.ariaSort = (kind === "name") === this.#reversed ? "descending" : "ascending";
		}
		return cell;
	}

	#lines(row: Row, depth: number): HTMLElement[] {
		const cells = this.#columns.map(({ kind, cell, path }) =>
			h("td", { className: path ? `${kind} path` : kind }, cell(row)),
		);
		const line = h("tr", { className: row === this.#selected ? "selected" : "" }, ...cells);
		if (this.#options.children) {
			cells[0].prepend(this.#opener(row, depth));
		}
		if (this.#options.onSelect) {
			this.#makeSelectable(line, row);
		}
		const open = this.#open.get(row);
		if (!open) {
			return [line];
		}
		const more = this.#more(open.rows.length - open.limit, () => (open.limit *= 3));
		return [
			line,
			...open.rows.slice(0, open.limit).flatMap((child) => this.#lines(child, depth + 1)),
			...(more ? [h("tr", {}, h("td", { className: "whole" }, more))] : []),
		];
	}

	#makeSelectable(line: HTMLElement, row: Row): void {
		line.tabIndex = row === this.#selected ? 0 : -1;
		line.onclick = () => this.select(row);
		line.onkeydown = (event) => {
			const targets: Partial<Record<string, Element | null>> = {
				ArrowDown: line.nextElementSibling,
				ArrowUp: line.previousElementSibling,
				Enter: line.querySelector("button.opener"),
			};
			const target = targets[event.key];
			if (target instanceof HTMLElement) {
				event.preventDefault();
				target.click();
			}
		};
	}

	#opener(row: Row, depth: number): HTMLElement {
		const toggle = () => {
			if (!this.#open.delete(row)) {
				const rows = this.#sorted(this.#options.children?.(row) ?? []);
				this.#open.set(row, { rows, limit: FIRST_CHILDREN });
			}
			this.#draw();
		};
		const opener = this.#options.opens?.(row) ? button("", toggle, "opener") : span("opener");
		if (opener instanceof HTMLButtonElement) {
			opener.ariaExpanded = String(this.#open.has(row));
			opener.ariaLabel = opener.title = "Break down by caller";
			opener.tabIndex = -1;
		}
		opener.style.marginLeft = `${Math.min(depth, 12) * 10}px`;
		return opener;
	}
}
