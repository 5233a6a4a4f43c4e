/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rules of each FDE's rows. libdw starts from the function's first instruction for every row,
 * so it is asked only about a row that is unlike all before it.
 */
#pragma once

#include "symbols/worker/eh_frame.h"
#include "symbols/worker/table_builder.h"

struct fde_rows;

struct fde_rows *fde_rows_new(struct object *object, struct table_builder *builder);
void fde_rows_free(struct fde_rows *rows);
void fde_rows_begin(struct fde_rows *rows, const struct fde *fde);
/*
 * Returns the builder's index of the rule at the start of @range, and shortens @range to where
 * that holds. Within an FDE, the ranges must come in order.
 */
uint32_t fde_rows_next(struct fde_rows *rows, struct range *range);
