// SPDX-License-Identifier: GPL-2.0-only
/* Threads, processes and devices. */
#include "query/devices.h"
#include "query/threads.h"
#include "render/text_sections.h"

static bool has_many_hosts(struct text_page *page)
{
	return query_recordings(page->query).count > 1;
}

void text_threads(struct text_page *page)
{
	struct thread_list threads = query_threads(page->query);
	g_autoptr(TextTable) table = text_table_new();
	size_t count = MIN(threads.count, text_limit(page, 5));

	text_figure_columns(table, "WALL USER CALLS FAULTS RUNQ OTHER SWITCHES");
	text_column(table, "THREAD", TEXT_FILLER);
	for (size_t i = 0; i < count; i++) {
		const struct thread_span *total = &threads.items[i].total;
		const uint64_t parts[] = { total->wall_ns,  total->user_ns,	total->syscall_ns,
					   total->fault_ns, total->runqueue_ns, total->other_ns };

		for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
			text_duration_cell(table, parts[part]);
		text_count_cell(table, total->context_switches);
		text_cellf(table, "%d %s%s%s", total->actor.tid, total->actor.comm,
			   has_many_hosts(page) ? " on " : "",
			   has_many_hosts(page) ? threads.items[i].host : "");
	}
	text_table_print(table, page);
	if (threads.count > count)
		say(page, "      and %s more, with less CPU time",
		    format_count(threads.count - count).text);
}

void text_processes(struct text_page *page)
{
	struct process_list all = query_processes(page->query);

	if (all.count < 2)
		return;

	struct process_list shown = query_busiest_processes(page->query, text_limit(page, 8));
	g_autoptr(TextTable) table = text_table_new();

	text_figure_columns(table, "CPU IN-CALLS CALLS PID");
	text_column(table, "PROCESS", TEXT_FILLER);
	for_each_item(node, shown) {
		text_duration_cell(table, node->cpu_ns);
		text_duration_cell(table, node->busy_ns);
		text_count_cell(table, node->calls);
		text_cellf(table, "%d", node->process.pid);
		text_cellf(table, "%*s%s%s%s", (int)MIN(node->depth, 12) * 2, "",
			   has_many_hosts(page) ? node->host : "", has_many_hosts(page) ? ": " : "",
			   node->process.command_line && *node->process.command_line ?
				   node->process.command_line :
				   node->process.comm);
	}
	text_table_print(table, page);
	if (all.count > shown.count)
		say(page, "      and %s more, which took less time",
		    format_count(all.count - shown.count).text);
}

/* A disk says nothing new if one of its partitions has all its traffic. */
static bool repeats_partition(struct device_list devices, const struct device_total *disk)
{
	for_each_item(other, devices)
		if (other->partition && other->row.disk == disk->row.device &&
		    other->host == disk->host && other->row.operation == disk->row.operation &&
		    other->row.latencies.count == disk->row.latencies.count)
			return true;
	return false;
}

void text_devices(struct text_page *page)
{
	struct device_list devices = query_devices(page->query);
	struct request_list slow = query_slow_requests(page->query);
	g_autoptr(TextTable) table = text_table_new();
	size_t limit = text_limit(page, 12), shown = 0;

	text_figure_columns(table, "REQUESTS BYTES WATCHED AVG P50 P99 MAX QUEUE PEAK");
	text_column(table, "DEVICE", TEXT_NAME);
	for_each_item(device, devices) {
		const struct latencies *latencies = &device->row.latencies;

		if (repeats_partition(devices, device) || shown++ >= limit)
			continue;
		text_count_cell(table, latencies->count);
		text_cell(table, latencies->bytes ? format_size(latencies->bytes).text : "-");
		text_cellf(table, latencies->bytes ? "%.0f%%" : "-",
			   percent(device->row.watched_bytes, latencies->bytes));
		text_duration_cell(table, scale(latencies->total_ns, 1, latencies->count));
		text_duration_cell(table, percentile_of(latencies, 500));
		text_duration_cell(table, percentile_of(latencies, 990));
		text_duration_cell(table, latencies->max_ns);
		text_cellf(table, "%.2f", device->mean_queue_depth);
		text_count_cell(table, device->row.max_queue_depth);
		text_cellf(table, "%s %s%s%s", device->row.device,
			   operation_names[device->row.operation],
			   has_many_hosts(page) ? " on " : "",
			   has_many_hosts(page) ? device->host : "");
	}
	text_table_print(table, page);
	if (shown > limit)
		say(page, "      and %zu more", shown - limit);
	if (!slow.count)
		return;

	const struct device_event *worst = &slow.items->event;

	say(page, "%s slow request%s; the slowest: %s %s, %s at %s%s",
	    format_count(slow.count).text, plural(slow.count), worst->device,
	    operation_names[worst->operation], format_duration_spaced(worst->duration_ns).text,
	    format_instant(worst->start_ns).text, worst->watched ? ", for a watched process" : "");
}
