// SPDX-License-Identifier: GPL-2.0-only
#include "render/json_rows.h"

struct json_report json_report_begin(FILE *out, struct query *query)
{
	struct json_report report = { json_begin(out), query,
				      g_hash_table_new_full(nullptr, nullptr, nullptr, g_free) };

	json_open(&report.json, nullptr, '{');
	json_count(&report.json, "version", 1);
	return report;
}

void json_report_end(struct json_report *report)
{
	json_close(&report->json, '}');
	json_end(&report->json);
	g_hash_table_unref(report->stacks);
}

static void write_frame(struct json_writer *json, const struct frame *frame)
{
	g_autofree char *source = frame ? frame_source(frame) : nullptr;

	json_text(json, "function", frame ? frame->function : nullptr);
	json_text(json, "module", frame ? frame->module : nullptr);
	json_text(json, "source", source);
}

static char *stack_as_json(const struct stack *stack)
{
	struct json_writer json = json_begin(nullptr);

	json_open(&json, nullptr, '[');
	for (size_t i = 0; stack && i < stack->count; i++) {
		json_open(&json, nullptr, '{');
		write_frame(&json, stack->frames[i]);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	return g_string_free(json.text, false);
}

static void write_stack(struct json_report *report, const struct stack *stack)
{
	char *text = g_hash_table_lookup(report->stacks, stack);

	if (!text) {
		text = stack_as_json(stack);
		g_hash_table_insert(report->stacks, (void *)stack, text);
	}
	json_verbatim(&report->json, "stack", text);
	json_flag(&report->json, "stack_complete", stack && stack->complete);
}

void json_key(struct json_report *report, const struct value *const *key)
{
	const struct view *view = query_view(report->query);
	struct json_writer *json = &report->json;

	for (size_t i = 0; i < view->by_count; i++) {
		enum dimension dimension = view->by[i];
		const char *name = dimension_names[dimension];

		if (dimension == DIMENSION_STACK)
			write_stack(report, key[i]->stack);
		else if (dimension == DIMENSION_INTERVAL)
			json_count(json, name,
				   query_intervals(report->query).items[key[i]->number].start_ns);
		else if ((dimension == DIMENSION_PID || dimension == DIMENSION_TID) &&
			 !g_str_equal(key[i]->text, OTHER))
			json_signed(json, name, key[i]->number);
		else
			json_text(json, name, key[i]->text);
	}
}

static void write_histogram(struct json_report *report, const struct latencies *latencies)
{
	const struct view *view = query_view(report->query);
	struct bands bands = bands_of(latencies, view->fast_ns, view->slow_ns);
	struct json_writer *json = &report->json;

	json_open(json, "bands", '{');
	json_count(json, "fast", bands.fast);
	json_count(json, "good", bands.good);
	json_count(json, "slow", bands.slow);
	json_close(json, '}');
	json_open(json, "histogram", '[');
	for (size_t i = 0; i < latencies->bucket_count; i++) {
		json_open(json, nullptr, '{');
		json_count(json, "min_ns",
			   iolat_bucket_lowest((uint32_t)latencies->buckets[i].index));
		json_count(json, "max_ns",
			   iolat_bucket_highest((uint32_t)latencies->buckets[i].index));
		json_count(json, "count", latencies->buckets[i].count);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void json_latencies(struct json_report *report, const struct latencies *latencies)
{
	struct group group = { .latencies = *latencies };

	for (enum column column = 0; column <= COLUMN_P999; column++)
		if (column != COLUMN_ERRORS)
			json_count(&report->json, column_names[column],
				   group_figure(&group, column));
	if (query_view(report->query)->histogram)
		write_histogram(report, latencies);
}

static void write_causes(struct json_writer *json, uint64_t total_ns, const uint64_t *wait_ns)
{
	struct split split = split_of(total_ns, wait_ns);

	json_count(json, "cpu_ns", split.cpu_ns);
	json_count(json, "runqueue_ns", split.runqueue_ns);
	json_count(json, "io_wait_ns", split.io_wait_ns);
	json_count(json, "sleep_ns", split.sleep_ns);
	json_open(json, "waited_for", '{');
	for (int wait = 0; wait < IOLAT_WAITS; wait++)
		if (wait_ns[wait])
			json_count(json, wait_names[wait], wait_ns[wait]);
	json_close(json, '}');
}

void json_figures(struct json_report *report, const struct group *group)
{
	json_latencies(report, &group->latencies);
	json_count(&report->json, "errors", group->errors);
	json_count(&report->json, "slow_count", group->slow_count);
	write_causes(&report->json, group->latencies.total_ns, group->wait_ns);
}

void json_rows(struct json_report *report)
{
	struct group_list rows = query_rows(report->query);

	json_open(&report->json, "rows", '[');
	for_each_item(group, rows) {
		json_open(&report->json, nullptr, '{');
		json_key(report, group->key);
		json_figures(report, group);
		json_close(&report->json, '}');
	}
	json_close(&report->json, ']');
}

void json_actor(struct json_writer *json, const char *host, const struct actor *actor)
{
	if (actor->thread_serial) {
		json_signed(json, "pid", actor->pid);
		json_signed(json, "tid", actor->tid);
	} else {
		json_text(json, "pid", OTHER);
		json_text(json, "tid", OTHER);
	}
	json_text(json, "comm", actor->comm);
	json_text(json, "host", host);
}

static void write_peer(struct json_writer *json, const char *key, struct peer peer)
{
	if (!peer.comm) {
		json_text(json, key, nullptr);
		return;
	}
	json_open(json, key, '{');
	json_signed(json, "tid", peer.tid);
	json_text(json, "comm", peer.comm);
	json_close(json, '}');
}

static void write_optional(struct json_writer *json, const char *key, int64_t value, bool known)
{
	if (known)
		json_signed(json, key, value);
	else
		json_text(json, key, nullptr);
}

static void write_event(struct json_report *report, const struct slow_event *slow)
{
	struct json_writer *json = &report->json;
	const struct event *event = &slow->event;
	bool stretch = event->call.activity == ACTIVITY_STRETCH;

	json_count(json, "start_ns", event->start_ns);
	json_count(json, "duration_ns", event->duration_ns);
	json_actor(json, slow->host, &event->actor);
	json_text(json, "syscall", event->call.syscall);
	json_text(json, "class", stretch ? nullptr : class_names[event->call.class]);
	json_text(json, "request", event->call.request);
	write_optional(json, "result", event->result, !stretch && !slow->in_progress);
	json_text(json, "error", event->call.error);
	write_optional(json, "size", event->size, event->size >= 0);
	write_optional(json, "offset", event->offset, event->offset >= 0);
	json_text(json, "file", event->call.file);
	json_text(json, "device", event->call.device);
	write_frame(json, slow->stack ? slow->stack->caller : nullptr);
	write_causes(json, event->duration_ns, event->wait_ns);
	json_open(json, "blocked_in", '[');
	for (size_t i = 0; slow->blocked_in && i < slow->blocked_in->count; i++)
		json_text(json, nullptr, slow->blocked_in->frames[i]->function);
	json_close(json, ']');
	write_peer(json, "woken_by", event->woken_by);
	write_peer(json, "preempted_by", event->preempted_by);
	json_flag(json, "began_before_watch", event->began_before_watch);
	write_stack(report, slow->stack);
}

void json_events(struct json_report *report, const char *key, struct event_list events)
{
	json_open(&report->json, key, '[');
	for_each_item(slow, events) {
		json_open(&report->json, nullptr, '{');
		write_event(report, slow);
		json_close(&report->json, '}');
	}
	json_close(&report->json, ']');
}
