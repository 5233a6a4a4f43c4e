// SPDX-License-Identifier: GPL-2.0-only
// Opens pages in the Chromium on PATH, or the one that CHROMIUM names.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { type Browser, type Page, chromium } from "playwright-core";

export function launch(): Promise<Browser> {
	const executablePath =
		process.env.CHROMIUM ??
		execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
	return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function newPage(browser: Browser): Promise<Page> {
	return browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true });
}

/** Returns once every view is there. */
export async function load(page: Page, path: string): Promise<void> {
	await page.goto(pathToFileURL(path).href, { timeout: 120_000 });
	await page.locator("#opening").waitFor({ state: "detached", timeout: 120_000 });
}
