// SPDX-License-Identifier: GPL-2.0-only
#include "capture/decoder.h"

#include "capture/definitions.h"

static const char *const loss_names[IOLAT_LOSSES] = {
	[IOLAT_LOST_THREADS] = "threads",     [IOLAT_LOST_CALLS] = "calls",
	[IOLAT_LOST_DETAIL] = "folded_calls", [IOLAT_LOST_EVENTS] = "dropped_slow_calls",
	[IOLAT_LOST_SAMPLES] = "samples",     [IOLAT_LOST_REQUESTS] = "requests",
};

struct decoder {
	const struct calls *calls;
	struct binaries *binaries;
	struct store_writer *writer;
	struct definitions *definitions;
	struct request_name request;
	char error[sizeof("errno 65535")];
};

struct decoder *decoder_new(int device, const struct calls *calls, struct binaries *binaries,
			    struct store_writer *writer)
{
	struct decoder *decoder = g_new0(struct decoder, 1);

	decoder->calls = calls;
	decoder->binaries = binaries;
	decoder->writer = writer;
	decoder->definitions = definitions_new(device, binaries, writer);
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (decoder)
		definitions_free(decoder->definitions);
	g_free(decoder);
}

static const char *error_name(struct decoder *decoder, uint16_t error)
{
	if (!error || error == IOLAT_ERROR_FOLDED)
		return error ? OTHER : nullptr;
	if (strerrorname_np(error))
		return strerrorname_np(error);
	g_snprintf(decoder->error, sizeof(decoder->error), "errno %u", error);
	return decoder->error;
}

struct call_key {
	uint16_t index, error;
	uint32_t request, file, stack;
};

/* Its strings last until the next one is made. */
static struct call call_of(struct decoder *decoder, struct call_key key)
{
	struct defined_file file = definitions_file(decoder->definitions, key.file);
	struct call call = {
		.activity = call_activity_of(key.index),
		.class = CLASS_OTHER,
		.error = error_name(decoder, key.error),
		.file = file.name,
		.device = file.device,
		.stack = definitions_stack(decoder->definitions, key.stack),
	};

	if (call.activity == ACTIVITY_STRETCH)
		return call;

	const struct call_traits *traits = decoder->calls->traits[key.index];

	call.syscall = decoder->calls->specs[key.index].name;
	call.class = call_class_of(traits, file.kind);
	if (traits->request) {
		decoder->request = call_request_name(traits, key.request);
		call.request = key.error == IOLAT_ERROR_FOLDED ? OTHER : decoder->request.text;
	}
	return call;
}

static struct latencies latencies_of(const struct iolat_latencies *from,
				     const struct iolat_bucket *buckets, const void *end)
{
	return (struct latencies){
		.count = from->count,
		.bytes = from->bytes,
		.total_ns = from->total_ns,
		.min_ns = from->min_ns,
		.max_ns = from->max_ns,
		.buckets = buckets,
		.bucket_count = (size_t)((const struct iolat_bucket *)end - buckets),
	};
}

/* Waits are timed on other CPUs too, whose clocks may be a few nanoseconds apart. */
static void copy_waits(uint64_t *to, const __u64 *from, uint64_t total_ns)
{
	static const __u64 none[IOLAT_WAITS];

	if (!memcmp(from, none, sizeof(none)))
		return;
	for (int wait = 0; wait < IOLAT_WAITS; wait++) {
		to[wait] = MIN(from[wait], total_ns);
		total_ns -= to[wait];
	}
}

static void take_calls(struct decoder *decoder, const struct iolat_calls *calls, const void *end)
{
	struct call_row row = {
		.actor = definitions_actor(decoder->definitions, calls->actor),
		.call = call_of(decoder,
				(struct call_key){ calls->call, calls->error, calls->request,
						   calls->file, calls->stack }),
		.errors = calls->errors,
		.latencies = latencies_of(&calls->latencies, calls->buckets, end),
		.slow_count = calls->slow_count,
	};

	copy_waits(row.wait_ns, calls->wait_ns, row.latencies.total_ns);
	store_add_calls(decoder->writer, &row);
}

static void take_samples(struct decoder *decoder, const struct iolat_samples *samples)
{
	struct sample_row row = {
		.actor = definitions_actor(decoder->definitions, samples->actor),
		.user_stack = definitions_stack(decoder->definitions, samples->stack),
		.kernel_stack = definitions_stack(decoder->definitions, samples->kernel_stack),
		.cpu_ns = samples->cpu_ns,
	};

	if (samples->call != IOLAT_NO_CALL)
		row.syscall = decoder->calls->specs[samples->call].name;
	store_add_samples(decoder->writer, &row);
}

static_assert((int)DEVICE_FLUSH == IOLAT_OP_FLUSH && DEVICE_OPERATIONS == IOLAT_OPERATIONS);

static void take_requests(struct decoder *decoder, const struct iolat_requests *requests,
			  const void *end)
{
	struct defined_file file = definitions_file(decoder->definitions, requests->file);
	struct device_row row = {
		.device = file.device,
		.disk = file.name,
		.operation = (enum device_operation)requests->operation,
		.latencies = latencies_of(&requests->latencies, requests->buckets, end),
		.watched_bytes = requests->watched_bytes,
		.max_queue_depth = (uint32_t)requests->max_depth,
	};

	store_add_device_row(decoder->writer, &row);
}

static void take_span(struct decoder *decoder, const struct iolat_span *from)
{
	struct thread_span span = {
		.actor = definitions_convert_actor(decoder->definitions, &from->actor),
		.start_ns = from->start_ns,
		.wall_ns = from->wall_ns,
		.syscall_ns = from->part_ns[IOLAT_BUDGET_SYSCALL],
		.fault_ns = from->part_ns[IOLAT_BUDGET_FAULT],
		.runqueue_ns = from->part_ns[IOLAT_BUDGET_RUNQUEUE],
		.other_ns = from->part_ns[IOLAT_BUDGET_OTHER],
		.cpu_ns = from->wall_ns - from->off_cpu_ns,
		.context_switches = from->switches,
	};

	span.user_ns =
		span.wall_ns - span.syscall_ns - span.fault_ns - span.runqueue_ns - span.other_ns;
	store_add_thread_span(decoder->writer, &span);
}

static void take_process(struct decoder *decoder, const struct iolat_process_record *record,
			 const char *end)
{
	size_t length = (size_t)(end - record->command_line);
	char line[IOLAT_COMMAND_LINE_SIZE + 1] = {};
	struct process process = {
		.serial = record->serial,
		.parent_serial = record->parent,
		.pid = record->pid,
		.comm = record->comm,
		.command_line = length ? line : nullptr,
		.start_ns = record->start_ns,
		.end_ns = record->end_ns,
	};

	for (size_t i = 0; i < length; i++)
		line[i] = record->command_line[i] ?: ' ';
	g_strchomp(line);
	binaries_note_process(decoder->binaries, record);
	store_add_process(decoder->writer, &process);
}

static struct peer peer_of(const struct iolat_peer *peer)
{
	return peer->comm[0] ? (struct peer){ peer->tid, peer->comm } : (struct peer){};
}

/* Nobody saw a call that began before the watch block, so it is judged by its name and its file. */
static enum iolat_wait likely_wait(struct decoder *decoder, const struct iolat_event *event)
{
	struct defined_file file = definitions_file(decoder->definitions, event->file);
	enum iolat_wait usual = decoder->calls->traits[event->call]->usual_wait;

	if (usual)
		return usual;
	if (file.kind == IOLAT_FILE_STREAM)
		return g_str_has_prefix(file.name, "/dev/") ? IOLAT_WAIT_TERMINAL : IOLAT_WAIT_PIPE;
	return file.kind == IOLAT_FILE_SOCKET ? IOLAT_WAIT_NETWORK : IOLAT_WAIT_OTHER;
}

static struct event event_of(struct decoder *decoder, const struct iolat_event *from)
{
	struct event event = {
		.actor = definitions_convert_actor(decoder->definitions, &from->actor),
		.call = call_of(decoder, (struct call_key){ from->call, from->error, from->request,
							    from->file, from->stack }),
		.start_ns = from->start_ns,
		.duration_ns = from->duration_ns,
		.began_before_watch = from->began_before_watch,
		.result = from->result,
		.size = from->size,
		.offset = from->offset,
		.blocked_in = definitions_stack(decoder->definitions, from->blocked_in),
		.blocked_ns = MIN(from->blocked_ns, from->duration_ns),
		.woken_by = peer_of(&from->woken_by),
		.preempted_by = peer_of(&from->preempted_by),
	};

	copy_waits(event.wait_ns, from->wait_ns, from->duration_ns);
	if (from->began_before_watch) {
		uint64_t unknown_ns = event.wait_ns[IOLAT_WAIT_OTHER];

		event.wait_ns[IOLAT_WAIT_OTHER] = 0;
		event.wait_ns[likely_wait(decoder, from)] += unknown_ns;
	}
	return event;
}

static void take_progress(struct decoder *decoder, const struct iolat_event *from)
{
	struct event event = event_of(decoder, from);
	bool unknown = from->began_before_watch && from->waiting_for == IOLAT_WAIT_OTHER;

	store_set_progress(decoder->writer, &event,
			   unknown ? likely_wait(decoder, from) : from->waiting_for);
}

static void take_slow_request(struct decoder *decoder, const struct iolat_event *from)
{
	struct defined_file file = definitions_file(decoder->definitions, from->file);
	struct device_event event = {
		.device = file.device,
		.disk = file.name,
		.operation = (enum device_operation)from->call,
		.start_ns = from->start_ns,
		.duration_ns = from->duration_ns,
		.bytes = (uint64_t)from->size,
		.sector = (uint64_t)from->offset,
		.watched = from->result,
	};

	store_add_device_event(decoder->writer, &event);
}

void decoder_take_event(const struct iolat_event *event, void *decoder)
{
	if (event->kind == IOLAT_EVENT_REQUEST) {
		take_slow_request(decoder, event);
		return;
	}

	struct event slow = event_of(decoder, event);

	store_add_slow_event(((struct decoder *)decoder)->writer, &slow);
}

static void take_record(struct decoder *decoder, const struct iolat_record *record)
{
	const void *body = record + 1, *end = (const char *)body + record->size;

	switch ((enum iolat_record_type)record->type) {
	case IOLAT_RECORD_ACTOR:
	case IOLAT_RECORD_FILE:
	case IOLAT_RECORD_STACK:
	case IOLAT_RECORD_KERNEL_STACK:
	case IOLAT_RECORD_SYMBOL:
		return definitions_add(decoder->definitions, record);
	case IOLAT_RECORD_PROCESS:
		return take_process(decoder, body, end);
	case IOLAT_RECORD_CALLS:
		return take_calls(decoder, body, end);
	case IOLAT_RECORD_SAMPLES:
		return take_samples(decoder, body);
	case IOLAT_RECORD_REQUESTS:
		return take_requests(decoder, body, end);
	case IOLAT_RECORD_SPAN:
		return take_span(decoder, body);
	case IOLAT_RECORD_PROGRESS:
		return take_progress(decoder, body);
	case IOLAT_RECORD_PROGRESS_END:
		return store_end_progress(decoder->writer, *(const uint64_t *)body);
	case IOLAT_RECORD_BINARY_GONE:
		return binaries_forget(decoder->binaries, *(const uint32_t *)body);
	case IOLAT_RECORD_LOST:
		for (int loss = 0; loss < IOLAT_LOSSES; loss++)
			store_add_lost(decoder->writer, loss_names[loss],
				       ((const uint64_t *)body)[loss]);
	}
}

void decoder_take_records(struct decoder *decoder, const void *records, size_t size)
{
	definitions_begin_drain(decoder->definitions);
	for (size_t at = 0; at < size;) {
		const struct iolat_record *record = (const void *)((const char *)records + at);

		take_record(decoder, record);
		at += sizeof(*record) + ((record->size + 7) & ~7U);
	}
}
