// SPDX-License-Identifier: GPL-2.0-only
/* docs/reports.md describes every key. */
#include "query/devices.h"
#include "query/profile.h"
#include "query/threads.h"
#include "query/verdict.h"
#include "render/json_rows.h"
#include "render/render.h"

/* Writes a list of objects, whose members @write writes for each item. */
#define WRITE_LIST(report, key, list, write)                      \
	do {                                                      \
		auto items = (list);                              \
                                                                  \
		json_open(&(report)->json, key, '[');             \
		for_each_item(item, items) {                      \
			json_open(&(report)->json, nullptr, '{'); \
			write(report, item);                      \
			json_close(&(report)->json, '}');         \
		}                                                 \
		json_close(&(report)->json, ']');                 \
	} while (0)

static void write_recording(struct json_report *report, const struct recording *recording)
{
	struct json_writer *json = &report->json;

	json_text(json, "host", recording->host);
	json_text(json, "target", recording->watch.target);
	json_signed(json, "started_unix_ns", recording->watch.started_unix_ns);
	json_count(json, "duration_ns", recording->duration_ns);
	json_flag(json, "finished", !recording->cut_short);
	json_count(json, "slow_ns", recording->watch.slow_ns);
	json_text(json, "kernel", recording->kernel);
	json_text(json, "machine", recording->machine);
	json_text(json, "system", recording->system);
	json_count(json, "cpus", recording->cpus);
	json_count(json, "memory_bytes", recording->memory_bytes);
}

static void write_hint(struct json_report *report, const struct hint *hint)
{
	json_text(&report->json, "kind", hint->kind);
	json_text(&report->json, "text", hint->text);
	json_count(&report->json, "total_ns", hint->ns);
}

static void write_thread(struct json_report *report, const struct thread *thread)
{
	struct json_writer *json = &report->json;
	const struct thread_span *total = &thread->total;

	json_actor(json, thread->host, &total->actor);
	json_count(json, "wall_ns", total->wall_ns);
	json_count(json, "user_ns", total->user_ns);
	json_count(json, "syscall_ns", total->syscall_ns);
	json_count(json, "fault_ns", total->fault_ns);
	json_count(json, "runqueue_ns", total->runqueue_ns);
	json_count(json, "other_ns", total->other_ns);
	json_count(json, "cpu_ns", total->cpu_ns);
	json_count(json, "context_switches", total->context_switches);
}

static void write_process(struct json_report *report, const struct process_node *node)
{
	struct json_writer *json = &report->json;

	json_signed(json, "pid", node->process.pid);
	json_text(json, "comm", node->process.comm);
	json_text(json, "host", node->host);
	json_text(json, "command_line", node->process.command_line);
	json_count(json, "depth", node->depth);
	json_count(json, "start_ns", node->process.start_ns);
	if (node->process.end_ns)
		json_count(json, "end_ns", node->process.end_ns);
	else
		json_text(json, "end_ns", nullptr);
	json_count(json, "count", node->calls);
	json_count(json, "busy_ns", node->busy_ns);
	json_count(json, "cpu_ns", node->cpu_ns);
}

static void write_hot_function(struct json_report *report, const struct hot_function *hot)
{
	struct json_writer *json = &report->json;

	json_text(json, "function", hot->frame->function);
	json_text(json, "module", hot->frame->module);
	json_flag(json, "kernel", hot->kernel);
	json_count(json, "self_ns", hot->self_ns);
	json_count(json, "total_ns", hot->total_ns);
}

static void write_point(struct json_report *report, const struct device_point *point)
{
	struct json_writer *json = &report->json;

	json_count(json, "start_ns", point->start_ns);
	json_count(json, "end_ns", point->end_ns);
	json_count(json, "count", point->count);
	json_count(json, "bytes", point->bytes);
	json_count(json, "watched_bytes", point->watched_bytes);
	json_count(json, "max_ns", point->max_ns);
	json_fraction(json, "mean_queue_depth", point->mean_queue_depth);
	json_count(json, "max_queue_depth", point->max_queue_depth);
}

static void write_device(struct json_report *report, const struct device_total *device)
{
	struct json_writer *json = &report->json;

	json_text(json, "device", device->row.device);
	json_text(json, "operation", operation_names[device->row.operation]);
	json_text(json, "disk", device->row.disk);
	json_text(json, "host", device->host);
	json_latencies(report, &device->row.latencies);
	json_count(json, "watched_bytes", device->row.watched_bytes);
	json_fraction(json, "mean_queue_depth", device->mean_queue_depth);
	json_count(json, "max_queue_depth", device->row.max_queue_depth);
	WRITE_LIST(report, "series", device->series, write_point);
}

static void write_request(struct json_report *report, const struct slow_request *request)
{
	struct json_writer *json = &report->json;

	json_count(json, "start_ns", request->event.start_ns);
	json_count(json, "duration_ns", request->event.duration_ns);
	json_text(json, "device", request->event.device);
	json_text(json, "operation", operation_names[request->event.operation]);
	json_text(json, "host", request->host);
	json_count(json, "bytes", request->event.bytes);
	json_count(json, "sector", request->event.sector);
	json_flag(json, "watched", request->event.watched);
}

static void write_nodes(struct json_writer *json, const struct tree_node *node, uint64_t depth)
{
	static const char *const kinds[] = { "root", "user", "call", "kernel", "wait" };

	for (; node; node = node->next_sibling) {
		json_open(json, nullptr, '{');
		json_count(json, "depth", depth);
		json_text(json, "name", node->name);
		json_text(json, "kind", kinds[node->kind]);
		json_text(json, "module", node->frame ? node->frame->module : nullptr);
		json_count(json, "total_ns", node->total_ns);
		json_count(json, "self_ns", node->self_ns);
		json_count(json, "count", node->calls);
		json_close(json, '}');
		write_nodes(json, node->first_child, depth + 1);
	}
}

/* Flat, because common parsers refuse nesting as deep as a stack can be. */
static void write_tree(struct json_report *report, const char *key, unsigned int options)
{
	json_open(&report->json, key, '[');
	write_nodes(&report->json, query_tree(report->query, options)->first_child, 0);
	json_close(&report->json, ']');
}

static void write_summary(struct json_report *report)
{
	const struct verdict *verdict = query_verdict(report->query);
	struct interval range = query_range(report->query);
	struct loss_list lost = query_lost(report->query);
	struct json_writer *json = &report->json;

	json_count(json, "duration_ns", query_duration(report->query));
	json_count(json, "from_ns", range.start_ns);
	json_count(json, "to_ns", range.end_ns);
	json_text(json, "verdict", verdict_names[verdict->kind]);
	json_open(json, "verdict_figures", '{');
	json_count(json, "io_ns", verdict->io_ns);
	json_count(json, "cpu_ns", verdict->cpu_ns);
	json_count(json, "runqueue_ns", verdict->runqueue_ns);
	json_count(json, "blocked_ns", verdict->blocked_ns);
	json_count(json, "idle_ns", verdict->idle_ns);
	json_close(json, '}');
	json_open(json, "lost", '{');
	for_each_item(loss, lost) {
		g_autofree char *key = g_strdup(loss->kind);

		json_count(json, g_strcanon(key, G_CSET_a_2_z G_CSET_DIGITS, '_'), loss->count);
	}
	json_close(json, '}');
}

bool render_json(FILE *out, struct query *query, GError **error)
{
	struct json_report whole = json_report_begin(out, query), *report = &whole;

	write_summary(report);
	WRITE_LIST(report, "recordings", query_recordings(query), write_recording);
	WRITE_LIST(report, "hints", query_hints(query), write_hint);
	json_rows(report);
	json_events(report, "slow_calls", query_slow_events(query));
	json_events(report, "in_progress", query_in_progress(query));
	WRITE_LIST(report, "threads", query_threads(query), write_thread);
	WRITE_LIST(report, "processes", query_processes(query), write_process);
	WRITE_LIST(report, "hot_functions", query_hot_functions(query), write_hot_function);
	WRITE_LIST(report, "devices", query_devices(query), write_device);
	WRITE_LIST(report, "slow_requests", query_slow_requests(query), write_request);
	if (query_view(query)->top_down)
		write_tree(report, "top_down", TREE_DEFAULT);
	if (query_view(query)->bottom_up)
		write_tree(report, "bottom_up", TREE_DEFAULT | TREE_BOTTOM_UP);
	json_report_end(report);
	return true;
}
