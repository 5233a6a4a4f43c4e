// SPDX-License-Identifier: GPL-2.0-only
/* Block devices, with everybody's traffic. */
#include <math.h>

#include "base/units.h"
#include "query/devices.h"
#include "screen/parts.h"
#include "screen/tab.h"

static constexpr size_t MOST_REQUESTS = 8;

static const char *operation(const void *row, size_t unused, GString *scratch)
{
	return operation_names[((const struct device_total *)row)->row.operation];
}

static uint64_t percentile(const void *row, size_t permille)
{
	return percentile_of(&((const struct device_total *)row)->row.latencies, permille);
}

static uint64_t depth_in_hundredths(const void *row, size_t unused)
{
	return llround(((const struct device_total *)row)->mean_queue_depth * 100);
}

#define ROW(field) offsetof(struct device_total, row.field)

static const struct table_column columns[] = {
	{ "DEVICE", LOOK_NAME, 0, ROW(device), .name = string_at },
	{ "OP", LOOK_NAME, .name = operation },
	{ "DEPTH", LOOK_HUNDREDTHS, .figure = depth_in_hundredths },
	{ "PEAK", LOOK_COUNT, 1, ROW(max_queue_depth), int32_at },
	{ "REQUESTS", LOOK_COUNT, 0, ROW(latencies.count) },
	{ "BYTES", LOOK_SIZE, 0, ROW(latencies.bytes) },
	{ "WATCHED", LOOK_SIZE, 0, ROW(watched_bytes) },
	{ "P50", LOOK_DURATION, 0, 500, percentile },
	{ "P99", LOOK_DURATION, 0, 990, percentile },
	{ "MAX", LOOK_DURATION, 0, ROW(latencies.max_ns) },
	{ "HOST", LOOK_NAME, 2, offsetof(struct device_total, host), .name = string_at },
};

static void load(struct tab *tab)
{
	table_add_columns(&tab->table, columns, G_N_ELEMENTS(columns));
	tab_add_rows(tab, query_devices(tab->query));
}

static double queue_depth(const struct device_point *point)
{
	return point->mean_queue_depth;
}

static double bytes_a_second(const struct device_point *point)
{
	return scale(point->bytes, NS_PER_S, point->end_ns - point->start_ns);
}

/* A line with a block for each slice of the run, as high as its peak. Returns the highest. */
static double add_graph(struct passage *out, struct query *query, const struct device_total *device,
			double (*measure)(const struct device_point *point))
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	struct interval range = query_range(query);
	uint64_t width = out->width, length_ns = range.end_ns - range.start_ns;
	g_autofree double *heights = g_new0(double, width);
	g_autoptr(GString) line = g_string_new(nullptr);
	double peak = 0;

	for_each_item(point, device->series) {
		uint64_t first = scale(less(point->start_ns, range.start_ns), width, length_ns);
		uint64_t end = scale(less(point->end_ns, range.start_ns), width, length_ns);

		for (uint64_t x = first; x < MIN(width, MAX(end, first + 1)); x++)
			heights[x] = fmax(heights[x], measure(point));
		peak = fmax(peak, measure(point));
	}
	for (uint64_t x = 0; x < width; x++)
		g_string_append(line,
				blocks[peak > 0 ? (int)fmin(8, ceil(8 * heights[x] / peak)) : 0]);
	passage_line(out);
	passage_cell(out, STYLE_HEADING, width, CUT_END, line->str);
	passage_line(out);
	return peak;
}

static void picture(struct tab *tab, const void *row, struct passage *out)
{
	passage_add(out, STYLE_FAINT, "mean queue depth, up to %.2f",
		    add_graph(out, tab->query, row, queue_depth));
	passage_add(out, STYLE_FAINT, "throughput, up to %s/s",
		    format_size(add_graph(out, tab->query, row, bytes_a_second)).text);
}

static char *hint(struct tab *tab, const void *row)
{
	const struct device_total *device = row;
	const struct device_row *total = &device->row;
	const char *advice = "Requests seldom queue, so each one's wait is the device's own speed.";

	if (total->watched_bytes < total->latencies.bytes / 2)
		advice =
			"Most bytes are from other processes or the kernel; watch --all shows whose.";
	else if (device->mean_queue_depth > 1)
		advice = "Requests overlap; if latency rises with depth, the device is saturated.";
	return g_strdup_printf("%s %s request%s, %.2f in flight on average. %s",
			       format_count(total->latencies.count).text,
			       operation_names[total->operation], plural(total->latencies.count),
			       device->mean_queue_depth, advice);
}

static bool is_request_of(const struct slow_request *request, const struct device_total *device)
{
	const char *name = device->partition ? request->event.device : request->event.disk;

	return request->event.operation == device->row.operation &&
	       !g_strcmp0(name, device->row.device) && !g_strcmp0(request->host, device->host);
}

static void details(struct tab *tab, const void *row, struct passage *out)
{
	const struct device_total *device = row;
	struct request_list requests = query_slow_requests(tab->query);
	g_autofree char *advice = hint(tab, row);
	size_t listed = 0;

	passage_fact(out, "device", device->row.device);
	passage_fact(out, "part of", device->partition ? device->row.disk : nullptr);
	passage_fact(out, "hint", advice);
	part_latencies(out, tab->query, &device->row.latencies, nullptr);
	passage_heading(out, "Over time");
	picture(tab, row, out);
	for_each_item(request, requests) {
		const struct device_event *event = &request->event;

		if (listed == MOST_REQUESTS || !is_request_of(request, device))
			continue;
		if (!listed++)
			passage_heading(out, "Slowest requests");
		passage_line(out);
		passage_cell(out, STYLE_STRONG, -8, CUT_END,
			     format_duration(event->duration_ns).text);
		passage_add(out, STYLE_PLAIN, " at %s, %s, %s",
			    format_instant(event->start_ns).text, format_size(event->bytes).text,
			    event->watched ? "watched" : "not watched");
	}
}

const struct tab_operations devices_tab = {
	.name = "Devices",
	.empty = "No block request was seen.",
	.pane_title = "Over time",
	.load = load,
	.picture = picture,
	.hint = hint,
	.details = details,
};
