/* SPDX-License-Identifier: GPL-2.0-only */
/* The table compiler and its sources of rules. */
#pragma once

#include "symbols/worker/table_builder.h"

/* A struct iolat_table. */
GBytes *compile_unwind_table(struct object *object);

/* The rules of .eh_frame. */
void add_cfi_rules(struct table_builder *builder, struct object *object);
/* The rules of Go's own function table. */
void add_go_rules(struct table_builder *builder, struct object *object);
/* Rules read off the instructions of the arm64 functions at @entries, an array of uint64_t. */
void add_arm64_code_rules(struct table_builder *builder, struct object *object,
			  const GArray *entries);
