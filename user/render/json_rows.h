/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a JSON report that describe calls. */
#pragma once

#include "query/events.h"
#include "render/json_writer.h"

struct json_report {
	struct json_writer json;
	struct query *query;
	GHashTable *stacks; /* each as JSON, since many rows and events share one */
};

struct json_report json_report_begin(FILE *out, struct query *query);
void json_report_end(struct json_report *report);

/* These write members of the object that is open. */
void json_key(struct json_report *report, const struct value *const *key);
void json_figures(struct json_report *report, const struct group *group);
void json_latencies(struct json_report *report, const struct latencies *latencies);
void json_actor(struct json_writer *json, const char *host, const struct actor *actor);

void json_rows(struct json_report *report);
void json_events(struct json_report *report, const char *key, struct event_list events);
