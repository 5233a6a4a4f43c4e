// SPDX-License-Identifier: GPL-2.0-only
#include "serve/metrics.h"

#include "base/version.h"
#include "query/devices.h"
#include "query/events.h"
#include "query/threads.h"
#include "serve/tables.h"
#include "store/bounds.h"

constexpr size_t MAX_FOLDED_SETS = 500;

struct metrics {
	const struct view *view;
	size_t limit;
	struct dictionary *sets[METRIC_TABLES];
	struct watch_totals *watch;
	GString *labels;
	struct store_writer *writer;
};

struct metrics *metrics_new(const struct view *view, size_t max_label_sets)
{
	struct metrics *metrics = g_new(struct metrics, 1);

	*metrics = (struct metrics){ view, max_label_sets, .labels = g_string_new(nullptr) };
	for (int table = 0; table < METRIC_TABLES; table++)
		metrics->sets[table] = dictionary_new(metric_tables[table].totals_size);
	metrics->watch = totals_under(metrics->sets[OF_WATCH], metrics->labels, 1);
	metrics->watch->label_set_limit = max_label_sets;
	labels_add(metrics->labels, "version", TOOL_VERSION);
	*(uint64_t *)totals_under(metrics->sets[OF_BUILD], metrics->labels, 1) = 1;
	return metrics;
}

void metrics_free(struct metrics *metrics)
{
	for (int table = 0; table < METRIC_TABLES; table++)
		dictionary_free(metrics->sets[table]);
	g_string_free(metrics->labels, true);
	if (metrics->writer)
		(void)store_writer_close(metrics->writer, nullptr);
	g_free(metrics);
}

struct store_writer *metrics_open_store(struct metrics *metrics,
					const struct watch_description *watch)
{
	/* It holds one interval, and disused names until they reach this limit. */
	struct store_limits limits = default_limits(watch->slow_ns);

	limits.name_bytes = 8 << 20;
	metrics->writer = store_writer_new(nullptr, false, watch, nullptr);
	store_set_limits(metrics->writer, limits);
	return metrics->writer;
}

struct label {
	const char *name, *value;
	bool is_bounded; /* it has few values, whatever the watched programs do */
};

/*
 * Past the limit, labels that could take any value become OTHER, so that totals stay whole. A
 * program can try any number as a system call, so past a second limit all of them do.
 */
static void *totals_of(struct metrics *metrics, enum metric_table table, const struct label *labels,
		       size_t count)
{
	enum {
		KEEP_ALL,
		KEEP_BOUNDED,
		KEEP_NONE
	};
	const size_t limits[] = { metrics->limit, metrics->limit + MAX_FOLDED_SETS, SIZE_MAX };
	void *totals = nullptr;

	for (int keep = KEEP_ALL; keep <= KEEP_NONE && !totals; keep++) {
		g_string_truncate(metrics->labels, 0);
		for (size_t i = 0; i < count; i++) {
			bool kept = keep <= (labels[i].is_bounded ? KEEP_BOUNDED : KEEP_ALL);

			labels_add(metrics->labels, labels[i].name, kept ? labels[i].value : OTHER);
		}
		totals = totals_under(metrics->sets[table], metrics->labels, limits[keep]);
	}
	return totals;
}

/* Rows come costliest first, so those get the last free label sets. */
static void add_calls(struct metrics *metrics, struct query *query)
{
	const struct view *view = metrics->view;
	struct group_list rows = query_rows(query);
	struct label labels[DIMENSION_COUNT];

	for_each_item(group, rows) {
		for (size_t i = 0; i < view->by_count; i++)
			labels[i] =
				(struct label){ dimension_names[view->by[i]], group->key[i]->text,
						view->by[i] == DIMENSION_SYSCALL ||
							view->by[i] == DIMENSION_CLASS };

		struct call_totals *totals = totals_of(metrics, OF_CALLS, labels, view->by_count);

		histogram_add(&totals->durations, &group->latencies);
		totals->errors += group->errors;
		totals->bytes += group->latencies.bytes;
		totals->slow += group->slow_count;
		totals->cpu_ns += group_figure(group, COLUMN_CPU);
		for (int wait = 0; wait < IOLAT_WAITS; wait++)
			totals->wait_ns[wait] += group->wait_ns[wait];
	}
	metrics->watch->label_sets = metrics->sets[OF_CALLS]->count;
}

static struct thread_totals *totals_of_actor(struct metrics *metrics, const struct actor *actor)
{
	const struct view *view = metrics->view;
	g_autofree char *pid = g_strdup_printf("%d", actor->pid);
	g_autofree char *tid = g_strdup_printf("%d", actor->tid);
	const char *values[] = {
		[DIMENSION_PID] = actor->process_serial ? pid : OTHER,
		[DIMENSION_TID] = actor->thread_serial ? tid : OTHER,
		[DIMENSION_COMM] = actor->comm,
		[DIMENSION_CGROUP] = actor->cgroup,
	};
	struct label labels[DIMENSION_COUNT];
	size_t count = 0;

	for (size_t i = 0; i < view->by_count; i++)
		if (view->by[i] < G_N_ELEMENTS(values))
			labels[count++] =
				(struct label){ dimension_names[view->by[i]], values[view->by[i]] };
	return totals_of(metrics, OF_THREADS, labels, count);
}

static void add_threads(struct metrics *metrics, struct query *query)
{
	struct thread_list threads = query_threads(query);

	for_each_item(thread, threads) {
		for_each_item(span, thread->spans) {
			struct thread_totals *totals = totals_of_actor(metrics, &span->actor);

			totals->state_ns[STATE_USER] += span->user_ns;
			totals->state_ns[STATE_SYSCALL] += span->syscall_ns;
			totals->state_ns[STATE_FAULT] += span->fault_ns;
			totals->state_ns[STATE_RUNQUEUE] += span->runqueue_ns;
			totals->state_ns[STATE_OTHER] += span->other_ns;
			totals->cpu_ns += span->cpu_ns;
			totals->context_switches += span->context_switches;
		}
	}
}

/* A call that hangs reaches no histogram, so it shows here or nowhere. */
static void set_oldest_calls(struct metrics *metrics, struct query *query)
{
	const struct dictionary *sets = metrics->sets[OF_THREADS];
	struct event_list calls = query_in_progress(query);

	for (uint32_t id = 1; id <= sets->count; id++)
		((struct thread_totals *)dictionary_payload(sets, id))->oldest_call_ns = 0;
	for_each_item(call, calls) {
		if (event_is_idle(&call->event))
			continue;

		struct thread_totals *totals = totals_of_actor(metrics, &call->event.actor);

		totals->oldest_call_ns = MAX(totals->oldest_call_ns, call->event.duration_ns);
	}
}

static void add_devices(struct metrics *metrics, struct query *query)
{
	struct device_list devices = query_devices(query);

	for_each_item(device, devices) {
		const struct label labels[] = {
			{ "device", device->row.device },
			{ "kind", device->partition ? "partition" : "disk", true },
			{ "operation", operation_names[device->row.operation], true },
		};
		struct device_totals *totals =
			totals_of(metrics, OF_DEVICES, labels, G_N_ELEMENTS(labels));

		histogram_add(&totals->durations, &device->row.latencies);
		totals->bytes += device->row.latencies.bytes;
		totals->watched_bytes += device->row.watched_bytes;
	}
}

/* The store's counts of these are running totals already. */
static void set_losses(struct metrics *metrics, struct query *query)
{
	struct loss_list losses = query_lost(query);

	for_each_item(loss, losses) {
		g_string_truncate(metrics->labels, 0);
		labels_add(metrics->labels, "kind", loss->kind);
		*(uint64_t *)totals_under(metrics->sets[OF_LOSSES], metrics->labels, SIZE_MAX) =
			loss->count;
	}
}

void metrics_drain(struct metrics *metrics)
{
	struct query *query = query_new(store_writer_store(metrics->writer), metrics->view);

	add_calls(metrics, query);
	add_threads(metrics, query);
	set_oldest_calls(metrics, query);
	add_devices(metrics, query);
	set_losses(metrics, query);
	metrics->watch->watched_ns = query_recordings(query).items->duration_ns;
	query_free(query);
	store_forget(metrics->writer);
}

void metrics_write(const struct metrics *metrics, FILE *out)
{
	for (int table = 0; table < METRIC_TABLES; table++)
		families_write(out, metric_tables[table].families, metrics->sets[table]);
}
