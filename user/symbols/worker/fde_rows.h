/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of every FDE. libdw takes microseconds for each, so large binaries use threads. */
#pragma once

#include "symbols/worker/object.h"

struct fde_row {
	uint64_t end; /* from the function's start */
	struct iolat_rule rule;
	uint32_t table_index; /* 0 at first, and left to the reader */
};

struct fde_rows;

struct fde_rows *fde_rows_new(struct object *object);
void fde_rows_free(struct fde_rows *rows);
/* The rows of the next of eh_frame_functions(). They reach at least to the function's end. */
struct fde_row *fde_rows_next(struct fde_rows *rows);
