/* SPDX-License-Identifier: GPL-2.0-only */
/* The pieces that panes and details are made of. */
#pragma once

#include "query/events.h"
#include "screen/passage.h"

/* A line for each frame, innermost first. */
void part_stack(struct passage *out, const struct stack *stack);
void part_folded_stack(struct passage *out, const struct stack *stack);
/* A label, a time and a bar for its share of @whole. */
void part_share(struct passage *out, const char *raw_label, uint64_t ns, uint64_t whole);

/* Each of these starts with a heading, and adds nothing if it has nothing to say. */
void part_latencies(struct passage *out, struct query *query, const struct latencies *latencies,
		    const uint64_t *exact_slow);
void part_causes(struct passage *out, uint64_t total_ns, const uint64_t wait_ns[IOLAT_WAITS]);
/* The costliest parts of @group, a row of @query. */
void part_breakdown(struct passage *out, const char *title, struct query *query,
		    const struct group *group, enum dimension dimension);
void part_slowest(struct passage *out, struct query *query);
void part_source(struct passage *out, struct query *query, const struct frame *frame);
void part_titled_stack(struct passage *out, const char *title, const struct stack *stack);

/* The caller, after its nearest named ancestor if it has no symbol. It may be built in @scratch. */
const char *caller_name(const struct stack *stack, GString *scratch);
/* Words that stand alone, where "a CPU" would read as its opposite. */
const char *cause_words(struct cause cause);
/* "ioctl TCGETS" and the like. It may be built in @scratch. */
const char *call_name(const char *syscall, const char *request, GString *scratch);
