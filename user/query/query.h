/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A query is a store seen through a view. Each answer is worked out when first asked for, and
 * lasts until query_free(), strings included, even if the store grows meanwhile. To see what a
 * live store has gained, make a new query. Strings are raw bytes: see base/text.h.
 */
#pragma once

#include "base/frame.h"
#include "base/model.h"
#include "query/view.h"
#include "store/store.h"

typedef struct query Query;

/* Every list that a query returns has this shape. */
#define LIST_OF(type)              \
	{                          \
		const type *items; \
		size_t count;      \
	}

#define for_each_item(item, list) \
	for (auto item = (list).items; item && item < (list).items + (list).count; item++)

/* Stacks that read the same are one object, so pointers and IDs can serve as keys. */
struct stack {
	uint32_t id;			   /* small and dense within a query */
	const struct frame *const *frames; /* innermost first; the folded stack has one, OTHER */
	size_t count;
	bool complete;
	const struct frame *caller; /* what the dimensions function, source and module name */
	const struct frame *named_ancestor; /* null unless the caller has no symbol */
};

/* A stretch of one recording. Older ones are longer, having been rolled up. */
struct interval {
	uint64_t start_ns, end_ns;
	const char *host;
};

struct interval_list LIST_OF(struct interval);
struct recording_list LIST_OF(struct recording);

/* Copies @view. */
struct query *query_new(struct store *store, const struct view *view);
/* The same store, filters and time range, but every row, grouped by @by. Free it first. */
struct query *query_regroup(struct query *query, const enum dimension *by, size_t by_count);
void query_free(struct query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

/* The view with its defaults filled in: by, the bands and the end of the time range. */
const struct view *query_view(const struct query *query);

/* Merged recordings each count time from their own start. */
struct recording_list query_recordings(struct query *query);
/* Of the longest of them, whatever the time range. */
uint64_t query_duration(const struct query *query);
/* Those whose middle lies in the time range or, if there are none, those it touches. By start. */
struct interval_list query_intervals(struct query *query);
/* Totals are kept per interval, so the time range is moved to whole intervals. */
struct interval query_range(struct query *query);

/* Fails if the time range starts after a recording has ended. A live store always passes. */
[[nodiscard]] bool query_check_range(const struct query *query, GError **error);

struct loss {
	const char *kind;
	uint64_t count;
};

struct loss_list LIST_OF(struct loss);

/* Every kind, those at zero too. */
struct loss_list query_lost(struct query *query);

/* "inner < … < outer" from the caller outward, with no limit on its length. Allocated. */
char *stack_text(const struct stack *stack);
/* "file:line", or null. Allocated. */
char *frame_source(const struct frame *frame);
