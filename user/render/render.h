/* SPDX-License-Identifier: GPL-2.0-only */
/* The output formats. A new one is a file here, a declaration below and a row in render.c. */
#pragma once

#include <stdio.h>

#include "query/query.h"

/* The caller checks @out for write errors. */
typedef bool render_function(FILE *out, struct query *query, GError **error);

struct format {
	const char *name;
	const char *suffix; /* of an -o name that selects it when --format is not given, or null */
	render_function *render;
	bool binary; /* refused on a terminal */
};

/* The first is the default, and the last has no name. */
extern const struct format formats[];

render_function render_text;
render_function render_json;
render_function render_csv;
render_function render_folded;
render_function render_pprof;
render_function render_callgrind;
render_function render_trace;
render_function render_html;
