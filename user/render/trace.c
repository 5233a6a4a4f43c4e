// SPDX-License-Identifier: GPL-2.0-only
/* Chrome's trace events, for Perfetto and speedscope: slow events as slices, totals as counters. */
#include <inttypes.h>

#include "base/dictionary.h"
#include "base/units.h"
#include "query/devices.h"
#include "query/threads.h"
#include "query/timeline.h"
#include "render/json_writer.h"
#include "render/render.h"

/* Above every PID. */
constexpr int64_t FIRST_MADE_UP_ID = 1 << 22;

/* Viewers know processes and threads by number, so a number that comes again is replaced. */
struct numbering {
	struct dictionary *by_serial, *taken;
};

struct lane {
	int64_t pid, tid;
};

struct writer {
	struct json_writer json;
	struct numbering processes, threads;
	struct dictionary *hosts, *stacks;
	int64_t next_id;
	bool many_hosts;
};

static void put_microseconds(struct json_writer *json, const char *key, uint64_t ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%" PRIu64 ".%03" PRIu64, ns / NS_PER_US, ns % NS_PER_US);
	json_verbatim(json, key, text);
}

static void begin_event(struct json_writer *json, const char *phase, const char *name,
			struct lane lane, uint64_t ns)
{
	json_open(json, nullptr, '{');
	json_text(json, "ph", phase);
	json_text(json, "name", name);
	json_signed(json, "pid", lane.pid);
	json_signed(json, "tid", lane.tid);
	put_microseconds(json, "ts", ns);
}

static void begin_arguments(struct json_writer *json)
{
	json_open(json, "args", '{');
}

static void end_event(struct json_writer *json)
{
	json_close(json, '}');
	json_close(json, '}');
}

static void put_name(struct writer *writer, const char *of, struct lane lane, const char *name)
{
	begin_event(&writer->json, "M", of, lane, 0);
	begin_arguments(&writer->json);
	json_text(&writer->json, "name", name);
	end_event(&writer->json);
}

/* Sets @number, and returns true if @serial had none yet. */
static bool is_new(struct writer *writer, struct numbering *numbering, uint64_t serial,
		   int32_t real, int64_t *number)
{
	int64_t *known = dictionary_at(numbering->by_serial, &serial, sizeof(serial));
	bool first = !*known;

	if (first) {
		uint32_t before = numbering->taken->count;
		bool is_free = dictionary_add(numbering->taken, &real, sizeof(real)) > before;

		*known = is_free && real > 0 && real < FIRST_MADE_UP_ID ? real : writer->next_id++;
	}
	*number = *known;
	return first;
}

static char *task_name(const char *comm, int32_t real, int64_t shown, const char *host)
{
	GString *name = g_string_new(comm);

	if (real && real != shown)
		g_string_append_printf(name, " %d", real);
	if (host)
		g_string_append_printf(name, " on %s", host);
	return g_string_free(name, false);
}

static int64_t process_number(struct writer *writer, const struct actor *actor, const char *host)
{
	int64_t pid;

	if (is_new(writer, &writer->processes, actor->process_serial, actor->pid, &pid)) {
		g_autofree char *name = task_name(actor->comm, actor->pid, pid,
						  writer->many_hosts ? host : nullptr);

		put_name(writer, "process_name", (struct lane){ pid, pid }, name);
	}
	return pid;
}

static struct lane thread_lane(struct writer *writer, const struct actor *actor, const char *host)
{
	struct lane lane = { process_number(writer, actor, host) };

	if (is_new(writer, &writer->threads, actor->thread_serial, actor->tid, &lane.tid)) {
		g_autofree char *name = task_name(actor->comm, actor->tid, lane.tid, nullptr);

		put_name(writer, "thread_name", lane, name);
	}
	return lane;
}

/* What belongs to no process goes under one that is made up for its host. */
static struct lane host_lane(struct writer *writer, const char *host)
{
	struct lane *lane = dictionary_at(writer->hosts, host, strlen(host));

	if (!lane->pid) {
		g_autofree char *name = g_strconcat("host ", host, nullptr);

		lane->pid = lane->tid = writer->next_id++;
		put_name(writer, "process_name", *lane, name);
	}
	return *lane;
}

struct slice_event {
	const char *name, *category;
	struct lane lane;
	uint64_t start_ns, duration_ns;
	int64_t async_id; /* for one that may overlap others, or zero */
};

static void begin_slice_part(struct json_writer *json, const struct slice_event *slice,
			     const char *phase, uint64_t ns)
{
	begin_event(json, phase, slice->name, slice->lane, ns);
	json_text(json, "cat", slice->category);
	if (slice->async_id)
		json_signed(json, "id", slice->async_id);
	else
		put_microseconds(json, "dur", slice->duration_ns);
	begin_arguments(json);
}

static void begin_slice(struct json_writer *json, const struct slice_event *slice)
{
	begin_slice_part(json, slice, slice->async_id ? "b" : "X", slice->start_ns);
}

static void end_slice(struct json_writer *json, const struct slice_event *slice)
{
	end_event(json);
	if (slice->async_id) {
		begin_slice_part(json, slice, "e", slice->start_ns + slice->duration_ns);
		end_event(json);
	}
}

static void put_if_known(struct json_writer *json, const char *key, const char *text)
{
	if (text && *text)
		json_text(json, key, text);
}

static void put_stack(struct writer *writer, const char *key, const struct stack *stack)
{
	char **text = dictionary_at(writer->stacks, &stack->id, sizeof(stack->id));

	*text = *text ?: arena_adopt(&writer->stacks->arena, stack_text(stack));
	json_text(&writer->json, key, *text);
}

static void put_details(struct writer *writer, const struct slow_event *slow)
{
	struct json_writer *json = &writer->json;
	const struct event *event = &slow->event;
	struct split split = split_of(event->duration_ns, event->wait_ns);
	g_autofree char *reason = event_reason(slow);
	g_autofree char *source = slow->stack ? frame_source(slow->stack->caller) : nullptr;

	put_if_known(json, "file", event->call.file);
	put_if_known(json, "request", event->call.request);
	put_if_known(json, "error", event->call.error);
	put_if_known(json, "why", reason);
	put_if_known(json, "source", source);
	if (slow->stack)
		put_stack(writer, "stack", slow->stack);
	if (slow->in_progress)
		json_flag(json, "in_progress", true);
	else if (event->call.activity != ACTIVITY_STRETCH)
		json_signed(json, "result", event->result);
	if (event->size >= 0)
		json_signed(json, "size", event->size);
	if (event->offset >= 0)
		json_signed(json, "offset", event->offset);
	json_count(json, "cpu_ns", split.cpu_ns);
	json_count(json, "runqueue_ns", split.runqueue_ns);
	json_count(json, "io_wait_ns", split.io_wait_ns);
	json_count(json, "sleep_ns", split.sleep_ns);
}

static void put_event(struct writer *writer, const struct placed_event *placed)
{
	const struct slow_event *slow = placed->slow;
	const struct event *event = &slow->event;
	const char *function = slow->stack ? slow->stack->caller->function : "between calls";
	struct slice_event slice = {
		event->call.syscall ?: function,
		event->call.activity == ACTIVITY_STRETCH ? "stretch" :
							   class_names[event->call.class],
		thread_lane(writer, &event->actor, slow->host),
		event->start_ns,
		event->duration_ns,
		placed->overlaps ? writer->next_id++ : 0,
	};

	begin_slice(&writer->json, &slice);
	put_details(writer, slow);
	end_slice(&writer->json, &slice);
}

static void put_request(struct writer *writer, const struct slow_request *request)
{
	const struct device_event *event = &request->event;
	g_autofree char *name =
		g_strdup_printf("%s %s", event->device, operation_names[event->operation]);
	struct slice_event slice = { name, "device", host_lane(writer, request->host),
				     event->start_ns, event->duration_ns };

	slice.async_id = writer->next_id++;
	begin_slice(&writer->json, &slice);
	json_count(&writer->json, "bytes", event->bytes);
	json_count(&writer->json, "sector", event->sector);
	json_flag(&writer->json, "watched", event->watched);
	end_slice(&writer->json, &slice);
}

struct counter {
	const char *name;
	struct lane lane;
	const char *const *series;
	size_t count;
};

/* A counter holds its values until its next event. With no @values, it drops to zero. */
static void put_counter(struct json_writer *json, const struct counter *counter, uint64_t ns,
			const double *values)
{
	begin_event(json, "C", counter->name, counter->lane, ns);
	begin_arguments(json);
	for (size_t i = 0; i < counter->count; i++)
		json_fraction(json, counter->series[i], values ? values[i] : 0);
	end_event(json);
}

static void put_thread(struct writer *writer, const struct thread *thread)
{
	static const char *const series[] = { "user", "syscall", "fault", "runqueue" };
	g_autofree char *name = g_strdup_printf("thread %d, %% in", thread->total.actor.tid);
	struct counter counter = { name, thread_lane(writer, &thread->total.actor, thread->host),
				   series, G_N_ELEMENTS(series) };
	const struct thread_span *last = nullptr;

	for_each_item(span, thread->spans) {
		put_counter(&writer->json, &counter, span->start_ns,
			    (double[]){ percent(span->user_ns, span->wall_ns),
					percent(span->syscall_ns, span->wall_ns),
					percent(span->fault_ns, span->wall_ns),
					percent(span->runqueue_ns, span->wall_ns) });
		last = span;
	}
	if (last)
		put_counter(&writer->json, &counter, last->start_ns + last->wall_ns, nullptr);
}

static void put_device(struct writer *writer, const struct device_total *device)
{
	static const char *const series[] = { "queue depth", "MB/s" };
	g_autofree char *name = g_strdup_printf("%s %s", device->row.device,
						operation_names[device->row.operation]);
	struct counter counter = { name, host_lane(writer, device->host), series,
				   G_N_ELEMENTS(series) };

	for_each_item(point, device->series) {
		bool is_last = point + 1 == device->series.items + device->series.count;
		double length_us = (double)MAX(less(point->end_ns, point->start_ns), 1) / NS_PER_US;

		put_counter(
			&writer->json, &counter, point->start_ns,
			(double[]){ point->mean_queue_depth, (double)point->bytes / length_us });
		if (is_last || point[1].start_ns > point->end_ns)
			put_counter(&writer->json, &counter, point->end_ns, nullptr);
	}
}

static void put_load(struct writer *writer, const struct load *load)
{
	struct counter counter = { "calls under way", host_lane(writer, load->interval.host),
				   class_names, CLASS_COUNT };

	put_counter(&writer->json, &counter, load->interval.start_ns, load->calls);
}

/* A process goes by its own name, which that of its first thread to be seen need not be. */
static void put_process(struct writer *writer, const struct process_node *node)
{
	const struct process *process = &node->process;

	process_number(
		writer,
		&(struct actor){ process->serial, .pid = process->pid, .comm = process->comm },
		node->host);
}

#define PUT_ALL(writer, list, put)         \
	do {                               \
		auto items = (list);       \
                                           \
		for_each_item(item, items) \
			put(writer, item); \
	} while (0)

bool render_trace(FILE *out, struct query *query, GError **error)
{
	g_autoptr(Dictionary) processes = dictionary_new(sizeof(int64_t));
	g_autoptr(Dictionary) threads = dictionary_new(sizeof(int64_t));
	g_autoptr(Dictionary) pids = dictionary_new(0);
	g_autoptr(Dictionary) tids = dictionary_new(0);
	g_autoptr(Dictionary) hosts = dictionary_new(sizeof(struct lane));
	g_autoptr(Dictionary) stacks = dictionary_new(sizeof(char *));
	struct writer writer = {
		json_begin(out),
		{ processes, pids },
		{ threads, tids },
		hosts,
		stacks,
		FIRST_MADE_UP_ID,
		query_recordings(query).count > 1,
	};

	json_open(&writer.json, nullptr, '{');
	json_open(&writer.json, "traceEvents", '[');
	PUT_ALL(&writer, query_processes(query), put_process);
	PUT_ALL(&writer, query_threads(query), put_thread);
	PUT_ALL(&writer, query_placed_events(query), put_event);
	PUT_ALL(&writer, query_loads(query), put_load);
	PUT_ALL(&writer, query_devices(query), put_device);
	PUT_ALL(&writer, query_slow_requests(query), put_request);
	json_close(&writer.json, ']');
	json_close(&writer.json, '}');
	json_end(&writer.json);
	return true;
}
