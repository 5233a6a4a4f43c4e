// SPDX-License-Identifier: GPL-2.0-only
#include "render/render.h"

const struct format formats[] = {
	{ "text", ".txt", render_text },
	{ "json", ".json", render_json },
	{ "csv", ".csv", render_csv },
	{ "folded", ".folded", render_folded },
	{ "pprof", ".pb.gz", render_pprof, .binary = true },
	{ "callgrind", ".callgrind", render_callgrind },
	{ "trace", ".trace.json", render_trace },
	{ "html", ".html", render_html, .binary = true },
	{},
};
