// SPDX-License-Identifier: GPL-2.0-only
// Usage: node speedscope.ts FILE...
// Opens each export in speedscope, and saves what it understood as FILE.speedscope.

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });

try {
	for (const file of process.argv.slice(2)) {
		const page = await browser.newPage();

		await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
		await page.setInputFiles("input[type=file]", file);
		await page.getByText("Left Heavy").waitFor();

		const [saved] = await Promise.all([page.waitForEvent("download"), page.click("text=Export")]);

		await saved.saveAs(`${file}.speedscope`);
		await page.close();
	}
} finally {
	await browser.close();
}
