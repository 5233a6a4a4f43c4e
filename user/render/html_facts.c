// SPDX-License-Identifier: GPL-2.0-only
#include "render/html_facts.h"

#include "query/devices.h"
#include "query/events.h"
#include "query/source.h"
#include "query/threads.h"

static constexpr uint32_t SOURCE_CONTEXT = 4;

/* The finest grouping that the page offers. */
enum key {
	INTERVAL,
	HOST,
	PID,
	TID,
	SYSCALL,
	CLASS,
	REQUEST,
	ERROR,
	STACK,
	PATH,
	DEVICE,
	KEYS
};

static const enum dimension dimensions[KEYS] = {
	[INTERVAL] = DIMENSION_INTERVAL, [HOST] = DIMENSION_HOST,	[PID] = DIMENSION_PID,
	[TID] = DIMENSION_TID,		 [SYSCALL] = DIMENSION_SYSCALL, [CLASS] = DIMENSION_CLASS,
	[REQUEST] = DIMENSION_REQUEST,	 [ERROR] = DIMENSION_ERROR,	[STACK] = DIMENSION_STACK,
	[PATH] = DIMENSION_FILE,	 [DEVICE] = DIMENSION_DEVICE,
};

#define CALL_COLUMNS "thread syscall class request error file device stack "

struct facts {
	struct book *book;
	struct query *query;
	struct sheet *frames, *stacks, *stack_frames, *threads;
	GHashTable *rows; /* from a frame, stack or value to its row or string */
	GHashTable *thread_rows;
	json_t *sources;
};

static bool recall(GHashTable *table, const void *key, int64_t *row)
{
	void *found = nullptr;
	bool known = g_hash_table_lookup_extended(table, key, nullptr, &found);

	*row = GPOINTER_TO_SIZE(found);
	return known;
}

static int64_t remember(GHashTable *table, const void *key, int64_t row)
{
	g_hash_table_insert(table, (void *)key, GSIZE_TO_POINTER(row));
	return row;
}

static int64_t string_of(struct facts *facts, const char *raw)
{
	return book_string(facts->book, raw);
}

static int64_t value_of(struct facts *facts, const struct value *value)
{
	int64_t id;

	if (recall(facts->rows, value, &id))
		return id;
	return remember(facts->rows, value, string_of(facts, value->text));
}

/* Only from under --source: a page is passed on, and debug data can name any file. */
static void quote_source(struct facts *facts, const struct frame *frame, int64_t row)
{
	if (!query_view(facts->query)->source_dir || !frame->source_file)
		return;

	struct source_lines source = query_source(facts->query, frame, SOURCE_CONTEXT);
	g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, row);

	if (!source.count)
		return;

	json_t *lines = json_array();

	for (size_t i = 0; i < source.count; i++) {
		g_autoptr(GString) line = g_string_new(source.lines[i]);

		g_string_replace(line, "\t", "    ", 0);
		json_array_append_new(lines, shown_string(line->str));
	}
	json_object_set_new(
		facts->sources, key,
		json_pack("{sI so}", "first", (json_int_t)source.first, "lines", lines));
}

static int64_t frame_of(struct facts *facts, const struct frame *frame)
{
	int64_t row = 0;

	if (!frame || recall(facts->rows, frame, &row))
		return row;
	row = sheet_add(facts->frames, string_of(facts, frame->function),
			string_of(facts, frame->module), string_of(facts, frame->source_file),
			frame->source_line, frame->flags);
	quote_source(facts, frame, row);
	return remember(facts->rows, frame, row);
}

static int64_t stack_of(struct facts *facts, const struct stack *stack)
{
	int64_t row = 0;

	if (!stack || recall(facts->rows, stack, &row))
		return row;
	for (size_t i = 0; i < stack->count; i++)
		sheet_add(facts->stack_frames, frame_of(facts, stack->frames[i]));
	row = sheet_add(facts->stacks, stack->count, frame_of(facts, stack->caller),
			frame_of(facts, stack->named_ancestor), stack->complete);
	return remember(facts->rows, stack, row);
}

static int64_t thread_of(struct facts *facts, int64_t host, const struct actor *actor)
{
	constexpr int PID_BITS = 22;
	const void *key =
		GSIZE_TO_POINTER(((size_t)host << PID_BITS ^ (uint32_t)actor->pid) << PID_BITS ^
				 (uint32_t)actor->tid);
	int64_t row;

	if (recall(facts->thread_rows, key, &row))
		return row;
	row = sheet_add(facts->threads, host, actor->pid, actor->tid,
			string_of(facts, actor->comm));
	return remember(facts->thread_rows, key, row);
}

static int64_t thread_of_key(struct facts *facts, const struct value *const *key, const char *comm)
{
	struct actor actor = { .pid = key[PID]->number, .tid = key[TID]->number, .comm = comm };

	return thread_of(facts, value_of(facts, key[HOST]), &actor);
}

static int64_t add_waits(struct sheet *sheet, const uint64_t *wait_ns)
{
	size_t before = sheet->rows;

	for (int wait = 0; wait < IOLAT_WAITS; wait++) {
		if (wait_ns[wait])
			sheet_add(sheet, wait, wait_ns[wait]);
	}
	return sheet->rows - before;
}

static void add_intervals(struct facts *facts)
{
	struct sheet *sheet = book_add_sheet(facts->book, "intervals", "start end");
	struct interval_list intervals = query_intervals(facts->query);

	for_each_item(interval, intervals)
		sheet_add(sheet, interval->start_ns, interval->end_ns);
}

static void add_spans(struct facts *facts)
{
	struct sheet *sheet =
		book_add_sheet(facts->book, "spans",
			       "thread start wall user syscall fault runqueue other cpu switches");
	struct thread_list threads = query_threads(facts->query);

	for_each_item(thread, threads) {
		int64_t row =
			thread_of(facts, string_of(facts, thread->host), &thread->total.actor);

		for_each_item(span, thread->spans)
			sheet_add(sheet, row, span->start_ns, span->wall_ns, span->user_ns,
				  span->syscall_ns, span->fault_ns, span->runqueue_ns,
				  span->other_ns, span->cpu_ns, span->context_switches);
	}
}

static void add_calls(struct facts *facts)
{
	struct sheet *calls = book_add_sheet(
		facts->book, "calls",
		CALL_COLUMNS "interval async count errors bytes total min max slow buckets waits");
	struct sheet *buckets = book_add_sheet(facts->book, "callBuckets", "index count");
	struct sheet *waits = book_add_sheet(facts->book, "callWaits", "wait ns");
	struct group_list groups = query_rows(facts->query);

	for_each_item(group, groups) {
		const struct latencies *latencies = &group->latencies;
		auto key = group->key;

		for (size_t i = 0; i < latencies->bucket_count; i++)
			sheet_add(buckets, latencies->buckets[i].index,
				  latencies->buckets[i].count);
		sheet_add(calls, thread_of_key(facts, key, group->top_comm),
			  value_of(facts, key[SYSCALL]), group->class,
			  value_of(facts, key[REQUEST]), value_of(facts, key[ERROR]),
			  value_of(facts, key[PATH]), value_of(facts, key[DEVICE]),
			  stack_of(facts, key[STACK]->stack), key[INTERVAL]->number,
			  group->activity == ACTIVITY_ASYNC, latencies->count, group->errors,
			  latencies->bytes, latencies->total_ns, latencies->min_ns,
			  latencies->max_ns, group->slow_count, latencies->bucket_count,
			  add_waits(waits, group->wait_ns));
	}
}

static void add_samples(struct facts *facts)
{
	struct sheet *sheet = book_add_sheet(facts->book, "samples",
					     "interval thread stack kernelStack syscall ns");
	struct sample_list samples = query_samples(facts->query);

	for_each_item(sample, samples)
		sheet_add(sheet, sample->key[INTERVAL]->number,
			  thread_of_key(facts, sample->key, nullptr),
			  stack_of(facts, sample->user_stack),
			  stack_of(facts, sample->kernel_stack), string_of(facts, sample->syscall),
			  sample->cpu_ns);
}

static void add_events(struct facts *facts)
{
	struct sheet *events = book_add_sheet(
		facts->book, "events",
		CALL_COLUMNS
		"start duration idle inProgress result size offset blockedIn reason waits");
	struct sheet *waits = book_add_sheet(facts->book, "eventWaits", "wait ns");
	const struct event_list lists[] = { query_in_progress(facts->query),
					    query_slow_events(facts->query) };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		for_each_item(slow, lists[i]) {
			const struct event *event = &slow->event;
			const struct call *call = &event->call;
			g_autofree char *reason = event_reason(slow);

			sheet_add(events,
				  thread_of(facts, string_of(facts, slow->host), &event->actor),
				  string_of(facts, call->syscall), call->class,
				  string_of(facts, call->request), string_of(facts, call->error),
				  string_of(facts, call->file), string_of(facts, call->device),
				  stack_of(facts, slow->stack), event->start_ns, event->duration_ns,
				  event_is_idle(event), slow->in_progress, event->result,
				  event->size, event->offset, stack_of(facts, slow->blocked_in),
				  string_of(facts, reason), add_waits(waits, event->wait_ns));
		}
	}
}

static void add_devices(struct facts *facts)
{
	struct sheet *sheet = book_add_sheet(facts->book, "devices", "host name operation p50 p99");
	struct sheet *traffic = book_add_sheet(
		facts->book, "traffic", "device start end count bytes watched total max maxDepth");
	struct device_list devices = query_devices(facts->query);

	for_each_item(device, devices) {
		const struct device_row *total = &device->row;
		int64_t row = sheet_add(sheet, string_of(facts, device->host),
					string_of(facts, total->device),
					string_of(facts, operation_names[total->operation]),
					percentile_of(&total->latencies, 500),
					percentile_of(&total->latencies, 990));

		for_each_item(point, device->series)
			sheet_add(traffic, row, point->start_ns, point->end_ns, point->count,
				  point->bytes, point->watched_bytes, point->total_ns,
				  point->max_ns, point->max_queue_depth);
	}
}

static void add_requests(struct facts *facts)
{
	struct sheet *sheet = book_add_sheet(
		facts->book, "requests", "host name disk operation start duration bytes watched");
	struct request_list requests = query_slow_requests(facts->query);

	for_each_item(request, requests) {
		const struct device_event *event = &request->event;

		sheet_add(sheet, string_of(facts, request->host), string_of(facts, event->device),
			  string_of(facts, event->disk),
			  string_of(facts, operation_names[event->operation]), event->start_ns,
			  event->duration_ns, event->bytes, event->watched);
	}
}

json_t *html_add_facts(struct book *book, struct query *query)
{
	g_autoptr(Query) finest = query_regroup(query, dimensions, KEYS);
	g_autoptr(GHashTable) rows = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GHashTable) thread_rows = g_hash_table_new(nullptr, nullptr);
	struct facts facts = {
		.book = book,
		.query = finest,
		.frames = book_add_sheet(book, "frames", "function module file line flags"),
		.stacks = book_add_sheet(book, "stacks", "frames caller ancestor complete"),
		.stack_frames = book_add_sheet(book, "stackFrames", "frame"),
		.threads = book_add_sheet(book, "threads", "host pid tid comm"),
		.rows = rows,
		.thread_rows = thread_rows,
		.sources = json_object(),
	};

	/* Row zero of each stands for none. */
	sheet_add(facts.frames, 0, 0, 0, 0, 0);
	sheet_add(facts.stacks, 0, 0, 0, 0);
	add_intervals(&facts);
	add_spans(&facts); /* before all else that names a thread, since it has their last names */
	add_calls(&facts);
	add_events(&facts);
	add_samples(&facts);
	add_devices(&facts);
	add_requests(&facts);
	return facts.sources;
}
