/* SPDX-License-Identifier: GPL-2.0-only */
/* Packs rules for ranges of addresses into a struct iolat_table. */
#pragma once

#include "symbols/worker/object.h"

struct table_builder;

struct table_builder *table_builder_new(const struct object *object);
/* Ranges may come in any order. Where two overlap, the one that starts first holds. */
void table_builder_add(struct table_builder *builder, struct range range,
		       const struct iolat_rule *rule);
/* The index of @rule in the table. */
uint32_t table_builder_rule(struct table_builder *builder, const struct iolat_rule *rule);
/* The quick way, for ranges in rising order. It comes after every table_builder_add(). */
void table_builder_append(struct table_builder *builder, struct range range, uint32_t rule);
/* The index of the same rule with IOLAT_STARTS_THREAD. */
uint32_t table_builder_thread_start(struct table_builder *builder, uint32_t rule);
/* Frees @builder. */
GBytes *table_builder_finish(struct table_builder *builder);

/* CFA = sp + @cfa_offset, with the return address where a call instruction leaves it. */
struct iolat_rule rule_from_stack(enum iolat_machine machine, int32_t cfa_offset);
struct iolat_rule rule_from_frame_pointer(enum iolat_machine machine);
