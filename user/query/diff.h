/* SPDX-License-Identifier: GPL-2.0-only */
/* What changed between two stores. Both queries must group alike, and have no top. */
#pragma once

#include "query/rows.h"

struct change {
	const struct group *before, *after; /* one of them is null if the row came or went */
	uint64_t size;			    /* of the change in the view's sort column */
};

struct change_list LIST_OF(struct change);

/* Largest first, with the idle rows last. One query may be null, which has no rows. */
struct change_list query_changes(struct query *before, struct query *after);
int64_t change_in(const struct change *change, enum column column);

/* The row to name a change by. */
static inline const struct group *change_row(const struct change *change)
{
	return change->after ? change->after : change->before;
}

/* In a function's own CPU time. A binary's unnamed functions count as one, under its name. */
struct hot_change {
	const char *function, *module;
	uint64_t before_ns, after_ns;
};

struct hot_change_list LIST_OF(struct hot_change);

struct hot_change_list query_hot_changes(struct query *before, struct query *after);
