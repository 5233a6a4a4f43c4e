/* SPDX-License-Identifier: GPL-2.0-only */
/* How a watch fills a store: an interval at a time, each whole or not at all. */
#pragma once

#include <glib.h>

#include "base/frame.h"
#include "base/model.h"

struct store;
struct store_writer;

/*
 * With @path, a new recording there, which must not exist unless @overwrite. Without, a temporary
 * store that leaves nothing behind and stays bounded however long the watch runs.
 */
[[nodiscard]] struct store_writer *store_writer_new(const char *path, bool overwrite,
						    const struct watch_description *watch,
						    GError **error);
/* The store, to query between intervals. */
struct store *store_writer_store(struct store_writer *writer);
/* Leaves a recording as one finished file. Frees @writer in any case. */
[[nodiscard]] bool store_writer_close(struct store_writer *writer, GError **error);

/* Everything below is copied. A failure surfaces in store_end_interval(). */
void store_begin_interval(struct store_writer *writer, uint64_t start_ns, uint64_t end_ns);

/*
 * Equal stacks get equal IDs. An ID holds until store_stack_generation() changes, which it does
 * only between intervals. No frames and not complete is the folded stack, OTHER.
 */
stack_id store_add_stack(struct store_writer *writer, const struct frame *frames, size_t count,
			 bool complete);
uint64_t store_stack_generation(const struct store_writer *writer);

void store_add_process(struct store_writer *writer, const struct process *process);
void store_add_calls(struct store_writer *writer, const struct call_row *row);
void store_add_samples(struct store_writer *writer, const struct sample_row *row);
void store_add_thread_span(struct store_writer *writer, const struct thread_span *span);
void store_add_slow_event(struct store_writer *writer, const struct event *event);
void store_add_device_row(struct store_writer *writer, const struct device_row *row);
void store_add_device_event(struct store_writer *writer, const struct device_event *event);

/*
 * Replaces its thread's earlier call in progress. It stays in progress, and grows with each
 * interval as more of the wait @waiting_for (IOLAT_WAITS: on a CPU), until store_end_progress().
 */
void store_set_progress(struct store_writer *writer, const struct event *event,
			enum iolat_wait waiting_for);
void store_end_progress(struct store_writer *writer, uint64_t thread_serial);

/* Adds to a count of lost detail. Adding zero makes the kind show. */
void store_add_lost(struct store_writer *writer, const char *kind, uint64_t count);

[[nodiscard]] bool store_end_interval(struct store_writer *writer, GError **error);

/* Drops a temporary store's intervals and single events, for a reader that has its own totals. */
void store_forget(struct store_writer *writer);

/* What a store holds at most. docs/recordings.md says what happens past each limit. */
struct store_limits {
	size_t intervals, rows, name_bytes;
	size_t slow_calls; /* and half as many each of idle calls, stretches and block requests */
};

/* For tools that make recordings of their own. Both come before the first interval. */
void store_set_limits(struct store_writer *writer, struct store_limits limits);
void store_set_host(struct store_writer *writer, const char *host);
