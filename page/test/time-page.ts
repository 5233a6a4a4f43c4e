// SPDX-License-Identifier: GPL-2.0-only
// For the benchmark: prints the milliseconds until a page is whole and has answered a click, those
// of its main thread's CPU, those of its slowest regrouping, and the megabytes of its heap.

import { launch, load, newPage } from "./browser.ts";

const browser = await launch();
const page = await newPage(browser);
const session = await page.context().newCDPSession(page);
await session.send("Performance.enable");
const start = performance.now();
await load(page, process.argv[2]);
await page.locator("#calls tbody tr").nth(1).dispatchEvent("click");
await page.evaluate(() => new Promise(requestAnimationFrame));
const usable = performance.now() - start;

const { metrics } = await session.send("Performance.getMetrics");
const threadSeconds = metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN;
await session.send("HeapProfiler.collectGarbage");
const heap = await session.send("Runtime.getHeapUsage");
const regroupings = await page
	.locator("#calls .choice button")
	.evaluateAll((buttons: HTMLElement[]) =>
		buttons.map((button) => {
			const before = performance.now();
			button.click();
			return performance.now() - before;
		}),
	);
console.log(
	usable,
	threadSeconds * 1000,
	Math.max(...regroupings),
	(heap.usedSize + heap.backingStorageSize) / 2 ** 20,
);
await browser.close();
