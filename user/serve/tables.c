// SPDX-License-Identifier: GPL-2.0-only
#include "serve/tables.h"

static const struct family of_calls[] = {
	{ "iolat_call_duration_seconds", HISTOGRAM, "How long calls took.",
	  offsetof(struct call_totals, durations) },
	{ "iolat_call_errors_total", COUNTER, "Calls that failed.",
	  offsetof(struct call_totals, errors) },
	{ "iolat_call_bytes_total", COUNTER, "Bytes that calls moved.",
	  offsetof(struct call_totals, bytes) },
	{ "iolat_slow_calls_total", COUNTER, "Calls that took as long as --slow or longer.",
	  offsetof(struct call_totals, slow) },
	{ "iolat_call_cpu_seconds_total", COUNTER, "Time in calls on a CPU.",
	  offsetof(struct call_totals, cpu_ns) },
	{ "iolat_call_wait_seconds_total", COUNTER, "Time in calls off a CPU, by what was awaited.",
	  offsetof(struct call_totals, wait_ns), "waited_for", wait_names, IOLAT_WAITS,
	  .sparse = true },
	{},
};

static const char *const state_names[STATES] = { "user", "syscall", "fault", "runqueue", "other" };

static const struct family of_threads[] = {
	{ "iolat_thread_seconds_total", COUNTER, "Threads' wall-clock time, by where it went.",
	  offsetof(struct thread_totals, state_ns), "state", state_names, STATES },
	{ "iolat_thread_cpu_seconds_total", COUNTER, "Threads' time on a CPU.",
	  offsetof(struct thread_totals, cpu_ns) },
	{ "iolat_thread_context_switches_total", COUNTER, "Times that threads left their CPU.",
	  offsetof(struct thread_totals, context_switches) },
	{ "iolat_oldest_call_seconds", GAUGE,
	  "Age of the oldest call that has not returned, leaving out the class wait.",
	  offsetof(struct thread_totals, oldest_call_ns) },
	{},
};

static const struct family of_devices[] = {
	{ "iolat_device_request_duration_seconds", HISTOGRAM,
	  "How long everybody's block requests took.", offsetof(struct device_totals, durations) },
	{ "iolat_device_bytes_total", COUNTER, "Bytes in everybody's block requests.",
	  offsetof(struct device_totals, bytes) },
	{ "iolat_device_watched_bytes_total", COUNTER,
	  "Bytes in the watched processes' block requests.",
	  offsetof(struct device_totals, watched_bytes) },
	{},
};

static const struct family of_losses[] = {
	{ "iolat_lost_total", COUNTER, "Detail that was lost, by kind." },
	{},
};

static const struct family of_watch[] = {
	{ "iolat_watched_seconds_total", COUNTER, "The time that the other figures cover.",
	  offsetof(struct watch_totals, watched_ns) },
	{ "iolat_label_sets", GAUGE, "Label sets that calls are counted under.",
	  offsetof(struct watch_totals, label_sets) },
	{ "iolat_label_sets_limit", GAUGE,
	  "Label sets past which new ones are folded into (other).",
	  offsetof(struct watch_totals, label_set_limit) },
	{},
};

static const struct family of_build[] = {
	{ "iolat_build_info", GAUGE, "Always 1, with iolatctl's version as a label." },
	{},
};

const struct metric_layout metric_tables[METRIC_TABLES] = {
	[OF_CALLS] = { of_calls, sizeof(struct call_totals) },
	[OF_THREADS] = { of_threads, sizeof(struct thread_totals) },
	[OF_DEVICES] = { of_devices, sizeof(struct device_totals) },
	[OF_LOSSES] = { of_losses, sizeof(uint64_t) },
	[OF_WATCH] = { of_watch, sizeof(struct watch_totals) },
	[OF_BUILD] = { of_build, sizeof(uint64_t) },
};
