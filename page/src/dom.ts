// SPDX-License-Identifier: GPL-2.0-only
// Small builders of elements. Text only ever becomes text nodes, so a name cannot turn into markup.

export type Child = Node | string | null | false;

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
	Omit<HTMLElementTagNameMap[Tag], "style" | "dataset" | "innerHTML" | "outerHTML">
> & { style?: Partial<CSSStyleDeclaration>; dataset?: Record<string, string> };

export function h<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag,
	given?: Properties<Tag>,
	...children: Child[]
): HTMLElementTagNameMap[Tag] {
	const { style, dataset, ...properties } = given ?? {};
	const element = Object.assign(document.createElement(tag), properties);
	Object.assign(element.style, style);
	Object.assign(element.dataset, dataset);
	return fill(element, ...children);
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
	parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
	return parent;
}

export function div(className: string, ...children: Child[]): HTMLDivElement {
	return h("div", { className }, ...children);
}

export function span(className: string, ...children: Child[]): HTMLSpanElement {
	return h("span", { className }, ...children);
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
	return h("button", { type: "button", className, onclick }, label);
}

export function searchBox(label: string, onSearch: (lowerCase: string) => void): HTMLInputElement {
	const box = h("input", { type: "search", placeholder: label, ariaLabel: label });
	box.oninput = () => onSearch(box.value.trim().toLowerCase());
	return box;
}

/** Buttons of which one is pressed: at first, the first. */
export function choice<Option>(
	options: Record<string, Option>,
	onChoose: (option: Option) => void,
): HTMLElement {
	const buttons = Object.entries(options).map(([label, option], chosen) =>
		button(label, () => {
			press(chosen);
			onChoose(option);
		}),
	);
	const press = (chosen: number) =>
		buttons.forEach((each, index) => (each.ariaPressed = String(index === chosen)));
	press(0);
	return h("div", { className: "choice", role: "group" }, ...buttons);
}

/** Adds a titled section to the page, and a link to it, and returns the section. */
export function section(
	id: string,
	title: string,
	note: string,
	...controls: Child[]
): HTMLElement {
	const heading = h("header", {}, h("h2", {}, title), span("note", note), ...controls);
	const element = h("section", { id }, heading);
	document.querySelector("main")?.append(element);
	document.querySelector("nav")?.append(h("a", { href: `#${id}` }, title));
	return element;
}

export function panel(title: string, ...children: Child[]): HTMLElement {
	return div("panel", h("h3", {}, title), ...children);
}

export function facts(entries: [string, string | null | false][]): HTMLElement {
	const pairs = entries.flatMap(([name, value]) =>
		value ? [h("dt", {}, name), h("dd", {}, value)] : [],
	);
	return h("dl", {}, ...pairs);
}

export function swatch(colour: string, label: string): HTMLElement {
	return span("swatch", h("i", { style: { background: colour } }), label);
}

/** A bar cut in proportion to the parts. */
export function stackedBar(parts: { label: string; ns: number; colour: string }[]): HTMLElement {
	const pieces = parts
		.filter((part) => part.ns > 0)
		.map((part) =>
			h("i", { title: part.label, style: { flexGrow: String(part.ns), background: part.colour } }),
		);
	return div("stacked", ...pieces);
}

/** Calls back whenever the element's width changes. */
export function onResize(element: HTMLElement, callback: (width: number) => void): void {
	let width = element.clientWidth;
	new ResizeObserver(() => {
		if (element.clientWidth > 0 && element.clientWidth !== width) {
			callback((width = element.clientWidth));
		}
	}).observe(element);
}

const tooltip = h("div", { id: "tooltip", role: "tooltip", hidden: true });

export function showTooltip(at: { clientX: number; clientY: number }, ...content: Child[]): void {
	const gap = 14;
	document.body.append(fill(tooltip, ...content));
	tooltip.hidden = false;
	const place = (point: number, size: number, room: number) =>
		`${Math.max(0, point + gap + size < room ? point + gap : point - gap - size)}px`;
	tooltip.style.left = place(at.clientX, tooltip.offsetWidth, innerWidth - gap);
	tooltip.style.top = place(at.clientY, tooltip.offsetHeight, innerHeight);
}

export function hideTooltip(): void {
	tooltip.hidden = true;
}
