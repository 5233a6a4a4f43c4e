// SPDX-License-Identifier: GPL-2.0-only
/* The text report: the answer first, then the evidence. */
#include "query/threads.h"
#include "query/verdict.h"
#include "render/render.h"
#include "render/text_sections.h"
#include "symbols/symbols.h"

static char *describe_losses(struct query *query)
{
	struct loss_list lost = query_lost(query);
	GString *text = g_string_new(nullptr);

	for_each_item(loss, lost)
		if (loss->count)
			g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
					       format_count(loss->count).text, loss->kind);
	g_strdelimit(text->str, "_", ' ');
	return g_string_free(text, false);
}

static void print_heading(struct text_page *page, bool anything_lost)
{
	struct recording_list recordings = query_recordings(page->query);
	struct interval range = query_range(page->query);
	uint64_t calls = query_totals(page->query)->all.latencies.count;
	size_t processes = query_processes(page->query).count;
	g_autoptr(GString) facts = g_string_new("   ");
	g_autofree char *target = recordings.count > 1 ?
					  g_strdup_printf("%zu recordings", recordings.count) :
					  text_for_terminal(recordings.items->watch.target);

	if (range.end_ns - range.start_ns < query_duration(page->query))
		g_string_append_printf(facts, "%s to %s of ", format_instant(range.start_ns).text,
				       format_instant(range.end_ns).text);
	g_string_append_printf(facts, "%s   %s process%s   %s call%s   %s",
			       format_duration_spaced(query_duration(page->query)).text,
			       format_count(processes).text, processes == 1 ? "" : "es",
			       format_count(calls).text, plural(calls),
			       anything_lost ? "some detail lost" : "nothing lost");

	g_autofree char *cut = text_fit(target, MAX(less(page->width, facts->len), 12), CUT_END);

	say(page, "%s%s", cut, facts->str);
}

static void print_hints(struct text_page *page)
{
	struct hint_list hints = query_hints(page->query);

	for_each_item(hint, hints)
		say(page, "Hint: %s", hint->text);
}

static void print_missing_symbols(struct text_page *page, GHashTable *unnamed)
{
	g_autoptr(GList) modules =
		g_list_sort(g_hash_table_get_keys(unnamed), (GCompareFunc)strcmp);
	int room = 4;

	for (GList *item = modules; item && room; item = item->next, room--) {
		const char *module = item->data;
		g_autofree char *package = *module == '/' ? symbols_debug_package(module) : nullptr;

		if (package)
			say(page, "%s is stripped: the package %s would name its functions.",
			    strrchr(module, '/') + 1, package);
		else if (*module == '/')
			say(page, "%s is stripped: its debug file would name its functions.",
			    module);
		else if (g_str_equal(module, "[jit]"))
			say(page,
			    "Generated code has no names: a perf map (/tmp/perf-PID.map) would give them.");
	}
}

static void print_caveats(struct text_page *page, const char *lost)
{
	struct recording_list recordings = query_recordings(page->query);

	if (*lost)
		say(page, "Lost, or folded into %s: %s.", OTHER, lost);
	for_each_item(recording, recordings)
		if (recording->cut_short)
			say(page, "The recording from %s is unfinished: it holds the first %s.",
			    recording->host, format_duration_spaced(recording->duration_ns).text);
}

static void print_answer(struct text_page *page, GHashTable *unnamed)
{
	const struct verdict *verdict = query_verdict(page->query);
	const struct totals *totals = query_totals(page->query);
	/* What takes the time goes first. */
	bool code_first = totals->busy.latencies.total_ns < query_busy_ns(page->query) / 4 &&
			  !query_view(page->query)->where_count;

	say(page, "%s: %s", verdict_titles[verdict->kind], verdict->figures);
	page->gap_due = true;
	if (code_first)
		text_hot_functions(page, unnamed);
	page->gap_due = true;
	text_rows(page, unnamed);
	if (!totals->all.latencies.count)
		say(page, query_view(page->query)->where_count ? "No call matches --where." :
								 "No call returned in this time.");
	page->gap_due = true;
	text_slowest(page);
	text_in_progress(page);
	text_idle(page);
	print_hints(page);
	page->gap_due = true;
	if (!code_first)
		text_hot_functions(page, unnamed);
}

static void print_requested(struct text_page *page)
{
	const struct view *view = query_view(page->query);

	if (view->histogram)
		text_histograms(page);
	page->gap_due = true;
	if (view->top_down)
		text_tree(page, false);
	page->gap_due = true;
	if (view->bottom_up)
		text_tree(page, true);
	if (view->source_dir)
		text_sources(page);
	page->gap_due = true;
	if (!query_recordings(page->query).items->watch.slow_ns)
		text_every_call(page);
}

bool render_text(FILE *out, struct query *query, GError **error)
{
	static void (*const evidence[])(struct text_page *) = { text_devices, text_threads,
								text_processes, print_requested };
	struct text_page page = text_page_begin(out, query);
	g_autoptr(GHashTable) unnamed = g_hash_table_new(nullptr, nullptr);
	g_autofree char *lost = describe_losses(query);

	print_heading(&page, *lost);
	print_answer(&page, unnamed);
	for (size_t i = 0; i < G_N_ELEMENTS(evidence); i++) {
		page.gap_due = true;
		evidence[i](&page);
	}
	page.gap_due = true;
	print_missing_symbols(&page, unnamed);
	print_caveats(&page, lost);
	return true;
}
