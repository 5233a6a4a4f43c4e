// SPDX-License-Identifier: GPL-2.0-only
#include "query/devices.h"
#include "render/text_sections.h"

constexpr int BAR_WIDTH = 50;

/* One bar for each power of two, and a new one where a band starts. */
static void draw(struct text_page *page, const char *title, const struct latencies *latencies)
{
	static const char *const band_names[] = { "fast", "good", "slow" };
	static const char *const inks[] = { "░", "▒", "█" };
	const struct view *view = query_view(page->query);
	struct bands bands = bands_of(latencies, view->fast_ns, view->slow_ns);
	g_autoptr(GArray) bars = bars_of(latencies, view->fast_ns, view->slow_ns);
	g_autoptr(TextTable) table = text_table_new();
	uint64_t tallest = 0;

	if (!latencies->count)
		return;
	page->gap_due = true;
	say(page, "%s: %s fast (under %s), %s good, %s slow (from %s)", title,
	    format_count(bands.fast).text, format_duration_spaced(view->fast_ns).text,
	    format_count(bands.good).text, format_count(bands.slow).text,
	    format_duration_spaced(view->slow_ns).text);
	text_figure_columns(table, "FROM TO COUNT");
	text_column(table, "BAND", TEXT_WORD);
	text_column(table, "", TEXT_FILLER);
	for (guint i = 0; i < bars->len; i++)
		tallest = MAX(tallest, g_array_index(bars, struct bar, i).count);
	for (guint i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);
		g_autoptr(GString) ink = g_string_new(nullptr);

		for (uint64_t n = scale(bar->count, BAR_WIDTH - 1, tallest) + !!bar->count; n; n--)
			g_string_append(ink, inks[bar->band]);
		text_duration_cell(table, bar->from_ns);
		text_duration_cell(table, bar->to_ns);
		text_count_cell(table, bar->count);
		text_cell(table, band_names[bar->band]);
		text_cell(table, ink->str);
	}
	text_table_print(table, page);
}

void text_histograms(struct text_page *page)
{
	const struct totals *totals = query_totals(page->query);
	struct device_list devices = query_devices(page->query);

	for (int class = 0; class < CLASS_COUNT; class++) {
		const struct latencies *latencies = &totals->classes[class].latencies;
		g_autofree char *title = g_strconcat(class_names[class], " calls", nullptr);

		/* Reads, writes and flushes always, and the rest where they matter. */
		if (class <= CLASS_FLUSH ||
		    (class == CLASS_WAIT ?
			     !totals->busy.latencies.count :
			     latencies->total_ns >= totals->busy.latencies.total_ns / 10))
			draw(page, title, latencies);
	}
	for_each_item(device, devices) {
		g_autofree char *title = g_strdup_printf("%s %s requests", device->row.device,
							 operation_names[device->row.operation]);

		draw(page, title, &device->row.latencies);
	}
}
