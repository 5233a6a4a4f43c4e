// SPDX-License-Identifier: GPL-2.0-only
// Writes the page, with its script and style inside it, to the file that the argument names.

import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
	absWorkingDir: import.meta.dirname,
	entryPoints: ["src/main.ts"],
	outdir: "out",
	bundle: true,
	format: "esm",
	minify: true,
	metafile: true,
	write: false,
});

/** The page carries the libraries' code, so it carries their licences too. */
async function licences(): Promise<string> {
	const folders = Object.keys(metafile.inputs).flatMap(
		(path) => /^node_modules\/[^/]+/.exec(path) ?? [],
	);
	const texts = [...new Set(folders)].sort().map(async (folder) => {
		const text = await readFile(`${import.meta.dirname}/${folder}/LICENSE`, "utf8");
		return `${folder.replace("node_modules/", "")}:\n${text.replace(/\s+/g, " ").trim()}`;
	});
	return `/*\n${(await Promise.all(texts)).join("\n\n")}\n*/\n`;
}

function output(suffix: string): string {
	return outputFiles.filter(({ path }) => path.endsWith(suffix))[0].text;
}

function hash(text: string): string {
	return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

const script = output(".js") + (await licences());
const style = output(".css");
const parts: Record<string, string> = {
	"@SCRIPT@": script,
	"@STYLE@": style,
	"@POLICY@": [
		"default-src 'none'",
		`script-src ${hash(script)}`,
		`style-src ${hash(style)}`,
		"base-uri 'none'",
		"form-action 'none'",
		"require-trusted-types-for 'script'",
		"trusted-types 'none'",
	].join("; "),
};
const template = await readFile(`${import.meta.dirname}/src/page.html`, "utf8");
await writeFile(
	process.argv[2],
	template.replace(/@(SCRIPT|STYLE|POLICY)@/g, (name) => parts[name]),
);
