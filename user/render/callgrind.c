// SPDX-License-Identifier: GPL-2.0-only
/* The Callgrind format, version 1, for KCachegrind and callgrind_annotate. */
#include <inttypes.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "base/version.h"
#include "query/graph.h"
#include "render/render.h"

/* Each kind of name is numbered apart. */
struct writer {
	FILE *out;
	struct dictionary *objects, *files, *functions;
};

/* A name is spelled out once, and is only a number after that. A blank one would read as such. */
static void put_name(FILE *out, const char *field, struct dictionary *known, const void *identity,
		     const char *name)
{
	uint32_t before = known->count, id = dictionary_add(known, &identity, sizeof(identity));
	g_autofree char *safe = id > before ? g_strstrip(text_for_terminal(name ?: "")) : nullptr;

	if (safe)
		fprintf(out, "%s=(%u) %s\n", field, id, *safe ? safe : "???");
	else
		fprintf(out, "%s=(%u)\n", field, id);
}

/* KCachegrind takes a function's number to mean its object and file too. */
static void put_function(struct writer *writer, const struct graph_function *function, bool called)
{
	put_name(writer->out, called ? "cob" : "ob", writer->objects, function->module,
		 function->module);
	put_name(writer->out, called ? "cfi" : "fl", writer->files, function->source_file,
		 function->source_file);
	put_name(writer->out, called ? "cfn" : "fn", writer->functions, function, function->name);
}

static void put_costs(FILE *out, const uint64_t costs[COSTS])
{
	for (int cost = 0; cost < COSTS; cost++)
		fprintf(out, " %" PRIu64, costs[cost]);
	fputc('\n', out);
}

static void put_header(FILE *out, struct query *query, const struct graph *graph)
{
	g_autofree char *target = text_for_terminal(query_recordings(query).items->watch.target);

	fprintf(out, "# callgrind format\nversion: 1\ncreator: iolatctl %s\ncmd: %s\n",
		TOOL_VERSION, target);
	fputs("positions: line\n", out);
	for (int cost = 0; cost < COSTS; cost++)
		fprintf(out, "event: %s : %s (%s)\n", cost_kinds[cost].name,
			cost_kinds[cost].meaning, cost_kinds[cost].unit);
	fputs("events:", out);
	for (int cost = 0; cost < COSTS; cost++)
		fprintf(out, " %s", cost_kinds[cost].name);
	fputs("\nsummary:", out);
	put_costs(out, graph->totals);
}

bool render_callgrind(FILE *out, struct query *query, GError **error)
{
	g_autoptr(Dictionary) objects = dictionary_new(0);
	g_autoptr(Dictionary) files = dictionary_new(0);
	g_autoptr(Dictionary) functions = dictionary_new(0);
	struct writer writer = { out, objects, files, functions };
	struct graph graph = query_graph(query);

	put_header(out, query, &graph);
	for (auto function = graph.root; function; function = function->next) {
		fputc('\n', out);
		put_function(&writer, function, false);
		for (auto arc = function->arcs; arc; arc = arc->next) {
			/* After a count of zero, readers take the cost for the caller's own. */
			if (arc->callee) {
				put_function(&writer, arc->callee, true);
				fprintf(out, "calls=%" PRIu64 " 0\n",
					MAX(arc->costs[COST_CALLS], 1));
			}
			fprintf(out, "%u", arc->line);
			put_costs(out, arc->costs);
		}
	}
	return true;
}
