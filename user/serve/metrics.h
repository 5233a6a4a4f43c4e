/* SPDX-License-Identifier: GPL-2.0-only */
/* What `serve` keeps of a watch: totals since its start, under a bounded number of label sets. */
#pragma once

#include <stdio.h>

#include "query/view.h"
#include "store/writer.h"

typedef struct metrics Metrics;

/* @view's by are the labels, and its filters apply. It must outlive the result. */
struct metrics *metrics_new(const struct view *view, size_t max_label_sets);
void metrics_free(struct metrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metrics, metrics_free)

/* A temporary store for the watch to fill. It belongs to @metrics. */
struct store_writer *metrics_open_store(struct metrics *metrics,
					const struct watch_description *watch);
/* Adds the intervals that the store has gained, and drops them from it. */
void metrics_drain(struct metrics *metrics);

/* In Prometheus's text format. */
void metrics_write(const struct metrics *metrics, FILE *out);
