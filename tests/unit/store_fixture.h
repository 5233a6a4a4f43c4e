/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of the store, the queries and the reports share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/units.h"
#include "query/rows.h"
#include "store/writer.h"

/* A recording at @path, or without one a temporary store, whose --slow is 10 ms. */
struct store_writer *fixture_writer(const char *path);
void fixture_end_interval(struct store_writer *writer);
void fixture_close(struct store_writer *writer);

/* Thread @thread of a process of its own. */
struct actor fixture_actor(int thread);
/* One function, called from main, that calls into the C library. */
stack_id fixture_stack(struct store_writer *writer, const char *function);

/* Adds @count calls that each took @ns, of which @wait_ns were the wait @wait. */
void fixture_calls(struct store_writer *writer, int thread, struct call call, uint64_t count,
		   uint64_t ns, enum iolat_wait wait, uint64_t wait_ns);

uint64_t fixture_lost(struct query *query, const char *kind);
/* A name in a new folder. Allocated; fixture_remove() deletes both and frees it. */
char *fixture_path(void);
void fixture_remove(char *path);
