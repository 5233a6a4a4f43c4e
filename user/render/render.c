// SPDX-License-Identifier: GPL-2.0-only
#include "render/render.h"

const struct format formats[] = {
	{ "text", ".txt", render_text },
	{ "json", ".json", render_json },
	{ "html", ".html", render_html, .binary = true },
	{},
};
