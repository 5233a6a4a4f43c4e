// SPDX-License-Identifier: GPL-2.0-only
// Drives the page on made-up recordings. Its own sums must equal those of --format json.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { count, duration, instant, size } from "../src/format.ts";
import { launch, load, newPage } from "./browser.ts";

type Figures<Name extends string> = Record<Name, number>;
type Row = Figures<
	"total_ns" | "count" | "slow_count" | "errors" | "p50_ns" | "p99_ns" | "max_ns"
> &
	Partial<Record<string, string | number | null>>;

interface Report {
	rows: Row[];
	slow_calls: (Figures<"start_ns" | "duration_ns" | "tid"> & { class: string; syscall: string })[];
	hot_functions: (Figures<"self_ns" | "total_ns"> & { function: string })[];
	threads: Figures<"tid" | "user_ns" | "cpu_ns" | "context_switches">[];
	devices: (Figures<"count" | "bytes" | "max_ns"> & Record<"device" | "operation", string>)[];
	top_down: (Figures<"depth" | "total_ns"> & { name: string })[];
	hints: { text: string }[];
	verdict_figures: Figures<"runqueue_ns">;
}

const folder = mkdtempSync(`${tmpdir()}/iolat-page-`);
const browser = await launch();
after(async () => {
	await browser.close();
	rmSync(folder, { recursive: true });
});

function run(program: string, ...words: string[]): string {
	return execFileSync(program, words, { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 });
}

run("make_recording", "--rows", "300", "--stacks", "40", "shop.rec");

function json(...view: string[]): Report {
	return JSON.parse(run("iolatctl", "report", "shop.rec", "--format", "json", ...view)) as Report;
}

/** Any error, dialog, request or breach of the content policy fails the test. */
function pageTest(name: string, words: string[], body: (page: Page) => Promise<void>): void {
	test(name, async () => {
		const page = await newPage(browser);
		const faults: string[] = [];
		page.setDefaultTimeout(20_000);
		page.on("pageerror", (error) => faults.push(error.message));
		page.on("console", (message) => faults.push(message.text()));
		page.on("dialog", (dialog) => faults.push(dialog.message()));
		page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
		run("iolatctl", "report", ...words, "-o", "page.html");
		await load(page, `${folder}/page.html`);
		await body(page);
		assert.deepEqual(faults, []);
		await page.close();
	});
}

function press(page: Page, section: string, name: string): Promise<void> {
	return page.locator(section).getByRole("button", { name, exact: true }).first().click();
}

/** The named columns of each row that a section's table shows. */
async function cells(page: Page, section: string, ...titles: string[]): Promise<string[][]> {
	const [head, ...rows] = await page
		.locator(`${section} tr`)
		.evaluateAll((lines) =>
			lines.map((line) => [...line.children].map((cell) => cell.textContent)),
		);
	return rows.map((row) => titles.map((title) => row[head.indexOf(title)]));
}

async function exactNs(element: Locator): Promise<number> {
	return Number(await element.getAttribute("data-ns"));
}

async function assertCalls(page: Page, ...view: string[]): Promise<void> {
	const { rows } = json("--where", "class!=wait", ...view);
	const unlessZero = (value: number) => (value ? count(value) : "");
	const shown = await cells(
		page,
		"#calls",
		"Total",
		"Calls",
		"Slow",
		"Errors",
		"P50",
		"P99",
		"Max",
	);
	const expected = rows
		.slice(0, 12)
		.map((row) => [
			duration(row.total_ns),
			count(row.count),
			unlessZero(row.slow_count),
			unlessZero(row.errors),
			...[row.p50_ns, row.p99_ns, row.max_ns].map(duration),
		]);
	const totals = page.locator("#calls .totals");
	assert.deepEqual(shown, expected);
	assert.equal(
		await exactNs(totals),
		rows.reduce((ns, row) => ns + row.total_ns, 0),
	);
	assert.ok((await totals.innerText()).startsWith(`${count(rows.length)} row`));
}

async function assertOtherViews(page: Page, ...view: string[]): Promise<void> {
	const report = json("--top-down", ...view);
	const slow = report.slow_calls.filter((call) => call.class !== "wait").slice(0, 12);
	const hot = report.hot_functions.slice(0, 5);
	assert.deepEqual(
		await cells(page, "#slow", "Took", "At"),
		slow.map((call) => [duration(call.duration_ns), instant(call.start_ns)]),
	);
	assert.deepEqual(
		(await cells(page, "#hot", "Function", "Self", "Total")).slice(0, 5),
		hot.map((each) => [each.function, duration(each.self_ns), duration(each.total_ns)]),
	);
	assert.deepEqual(
		await cells(page, "#threads", "Thread", "User code", "Switches"),
		report.threads.map((each) => [
			`shopd ${each.tid}`,
			duration(each.user_ns),
			count(each.context_switches),
		]),
	);
	assert.deepEqual(
		(await cells(page, "#devices", "Device", "Operation", "Requests", "Bytes", "Max")).sort(),
		report.devices
			.map((each) => [
				each.device,
				each.operation,
				count(each.count),
				size(each.bytes),
				duration(each.max_ns),
			])
			.sort(),
	);
	assert.equal(
		await exactNs(page.locator(".flame")),
		report.top_down.reduce((ns, node) => (node.depth ? ns : ns + node.total_ns), 0),
	);

	const [flush] = json("--by", "class", "--where", "class=flush", ...view).rows;
	const chart = await page.locator("#latencies [data-class=flush]").innerText();
	assert.ok(
		chart.includes(`${count(flush.count)} calls`) &&
			chart.includes(`slow ${count(flush.slow_count)} `),
		chart,
	);
}

/** The point so far across an element, and so many pixels above its lower edge. */
async function pointIn(element: Locator, share: number, above: number): Promise<[number, number]> {
	await element.evaluate((node) => node.scrollIntoView({ block: "center" }));
	const box = await element.boundingBox();
	assert.ok(box);
	return [box.x + box.width * share, box.y + box.height - above];
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
	await page.mouse.move(...from);
	await page.mouse.down();
	await page.mouse.move(...to, { steps: 3 });
	await page.mouse.up();
}

pageTest("every view has the JSON's figures, in every grouping", ["shop.rec"], async (page) => {
	const verdict = await page.locator("#verdict").innerText();
	assert.match(verdict, /^I\/O-bound.* flush/);
	const queued = duration(json().verdict_figures.runqueue_ns);
	assert.ok(verdict.includes(`waiting for a CPU ${queued}`), verdict);
	assert.ok(json().hints.every(({ text }) => verdict.includes(text)));
	await assertCalls(page);
	await assertOtherViews(page);
	const groupings = {
		Function: "function,module",
		Line: "source,function,syscall",
		File: "file",
		Device: "device,class",
		Call: "syscall,request,error",
		Thread: "tid",
	};
	for (const [label, by] of Object.entries(groupings)) {
		await press(page, "#calls .choice", label);
		await assertCalls(page, "--by", by);
	}
	await page.getByLabel("Idle waits").check();
	assert.equal(
		await exactNs(page.locator("#calls .totals")),
		json().rows.reduce((ns, row) => ns + row.total_ns, 0),
	);
});

pageTest("a row lists its own slowest calls, longest first", ["shop.rec"], async (page) => {
	const [row] = json("--where", "class!=wait").rows;
	const slowest = json("--where", `function=${row.function}`).slow_calls.slice(0, 5);
	assert.equal(slowest.length, 5);
	assert.deepEqual(
		await page.locator("#calls .details li:has(button.words)").allTextContents(),
		slowest.map(
			(call) => `${call.syscall} at ${instant(call.start_ns)}${duration(call.duration_ns)}`,
		),
	);
});

pageTest("a time range or a thread filters every view", ["shop.rec"], async (page) => {
	const lane = page.locator(".lane.whole .u-over");
	await drag(page, await pointIn(lane, 0.32, 20), await pointIn(lane, 0.68, 20));
	const chip = page.locator("#filters .chip");
	const [, from, to] =
		/^(\S+) s to (\S+) s \(totals: 3.000 s to 7.000 s\)/.exec(await chip.innerText()) ?? [];
	await assertCalls(page, "--from", from, "--to", to);
	await assertOtherViews(page, "--from", from, "--to", to);
	await chip.click();
	await press(page, "#timeline", "shopd 1002");
	await assertCalls(page, "--where", "tid=1002");
	await assertOtherViews(page, "--where", "tid=1002");
});

pageTest(
	"a slow call's mark gives its cause, and leads to its stacks",
	["shop.rec"],
	async (page) => {
		const call = json("--where", "class=flush").slow_calls[1];
		const lane = page.locator(".lane.thread", { hasText: `shopd ${call.tid}` }).locator(".u-over");
		const point = await pointIn(lane, (call.start_ns + call.duration_ns / 2) / 10e9, 5);
		await page.mouse.move(...point);
		assert.match(
			await page.locator("#tooltip").innerText(),
			new RegExp(`${call.syscall}\\s+Took\\s+${duration(call.duration_ns)}\\s+Why\\s+.*journal`),
		);
		await page.mouse.click(...point);
		assert.match(
			await page.locator("#slow .details").innerText(),
			new RegExp(`${instant(call.start_ns)}.*ext4_sync_file.*run_query`, "s"),
		);
		await page.mouse.move(
			...(await pointIn(page.locator(".lane.device .u-over").first(), 0.5, 40)),
		);
		assert.match(
			await page.locator("#tooltip").innerText(),
			/Queue depth\s+0\.\d+\s+Throughput\s+.*MiB\/s/,
		);
	},
);

pageTest("dragging a band's limit recounts the slow calls", ["shop.rec"], async (page) => {
	const chart = page.locator("#latencies [data-class=flush]");
	const limit = chart.getByRole("slider", { name: "slow" });
	const [x, y] = await pointIn(limit, 0.5, 30);
	await drag(page, [x, y], [x - 40, y]);
	const ns = Number(await limit.getAttribute("aria-valuenow"));
	assert.ok(ns > 1e6 && ns < 8e6, String(ns));
	await assertCalls(page, "--bands", `1ms,${ns}ns`);
	await assertOtherViews(page, "--bands", `1ms,${ns}ns`);
});

pageTest("rows sort, search and open into their callers", ["shop.rec"], async (page) => {
	await press(page, "#calls thead", "Calls");
	await assertCalls(page, "--sort", "count");
	await page.getByLabel("Search rows").fill(" SHOP.DB-j");
	await assertCalls(page, "--sort", "count", "--where", "file=shop.db-journal");
	await page.getByLabel("Search rows").fill("sync_journal");
	await page.locator("#calls button.opener").last().click();
	await page.locator("#calls button.opener").last().click();
	assert.deepEqual((await cells(page, "#calls", "Caller")).flat(), [
		"sync_journal",
		"commit",
		"run_query",
	]);
});

pageTest("the flame graph searches and zooms", ["shop.rec"], async (page) => {
	const tree = json("--top-down").top_down;
	const timeOf = (name: string) =>
		tree.reduce((ns, node) => (node.name === name ? ns + node.total_ns : ns), 0);
	const box = (name: string) => page.locator(".flame").getByText(name, { exact: true });
	await page.locator("#flame").getByLabel("Search functions").fill("Copy_To");
	assert.match(
		await page.locator("#flame .matched").innerText(),
		new RegExp(`: ${duration(timeOf("copy_to_user"))} `),
	);
	await box("sync_pages").hover();
	assert.match(
		await page.locator("#tooltip").innerText(),
		new RegExp(duration(timeOf("sync_pages"))),
	);
	await box("sync_pages").click();
	const width = (name: string) => box(name).evaluate((element) => element.clientWidth);
	assert.ok((await width("all")) > 100);
	assert.equal(await width("sync_pages"), await width("all"));
	assert.equal(await box("sync_journal").count(), 0);
	await press(page, "#flame", "Reset zoom");
	assert.equal(await box("sync_journal").count(), 1);
});

mkdirSync(`${folder}/source`);
const lines = Array.from({ length: 400 }, (_, index) => `\t<b>line ${index + 1}</b>`);
writeFileSync(`${folder}/source/query.c`, lines.join("\n"));

pageTest("--source quotes the caller's lines", ["shop.rec", "--source", "source"], async (page) => {
	const line = String(json("--by", "source").rows[0].source).split(":")[1];
	assert.equal(
		await page.locator("#calls details[open] .here").textContent(),
		`${line}    <b>line ${line}</b>`,
	);
});

run("make_recording", "--hostile", "--host", "<img src=x onerror=alert(1)>", "hostile.rec");

pageTest(
	"hostile names stay text, in merged recordings too",
	["hostile.rec", "shop.rec"],
	async (page) => {
		for (const button of await page.locator(".choice button").all()) {
			await button.click();
		}
		const text = await page.locator("main").innerText();
		for (const name of [
			"shopd \\x1b[2J</script>\\xff",
			"<script>alert(1)</script>",
			"<img src=x",
			"\\u202ertl",
		]) {
			assert.ok(text.includes(name), name);
		}
		assert.equal(await page.locator("script").count(), 2);
		assert.equal(await page.locator("img").count(), 0);
		assert.doesNotMatch(readFileSync(`${folder}/page.html`, "utf8"), /alert\(1\)/);
	},
);

pageTest(
	"a view with nothing in it says so",
	["shop.rec", "--where", "comm=nobody"],
	async (page) => {
		assert.match(await page.locator("#calls").innerText(), /No call matches/);
		assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Infinity/);
	},
);

test("the content policy stops any other script", async () => {
	const page = await newPage(browser);
	const html = run("iolatctl", "report", "shop.rec", "--format", "html");
	writeFileSync(
		`${folder}/page.html`,
		html.replace("<main>", "<script>window.ran = 1</script><main>"),
	);
	await load(page, `${folder}/page.html`);
	assert.equal(await page.evaluate(() => "ran" in window), false);
});
