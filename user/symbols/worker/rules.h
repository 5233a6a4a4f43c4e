/* SPDX-License-Identifier: GPL-2.0-only */
/* The table compiler and its sources of rules. */
#pragma once

#include "symbols/worker/table_builder.h"

/* A struct iolat_table. */
GBytes *compile_unwind_table(struct object *object);

/* The rules of .eh_frame, which must be added last. */
void add_cfi_rules(struct table_builder *builder, struct object *object);
/* The rules of Go's own function table. */
void add_go_rules(struct table_builder *builder, struct object *object);
/* Rules read off the instructions of the arm64 functions at @entries. */
void add_arm64_code_rules(struct table_builder *builder, struct object *object,
			  const uint64_t *entries, size_t count);
