/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the catalog's entries into the values and stacks that a family of queries shares. */
#pragma once

#include "query/rows.h"
#include "store/contents.h"

struct lexicon {
	struct contents *contents;
	struct arena arena;
	GPtrArray *frames, *stacks; /* by catalog entry, once asked for */
	struct dictionary *distinct_stacks;
	GPtrArray *values[DIMENSION_COUNT]; /* by what value_source() gives */
	struct dictionary *distinct_values[DIMENSION_COUNT];
	uint32_t value_counts[DIMENSION_COUNT];
};

/* What a record has to say on the dimensions. Samples and spans say less than calls. */
struct subject {
	struct call_key key; /* with CLASS_COUNT for no class */
	uint32_t interval;   /* one more than its index in query_intervals(), or zero */
};

struct lexicon *lexicon_new(struct contents *contents);
void lexicon_free(struct lexicon *lexicon);

/* Null for none. */
const struct stack *lexicon_stack(struct lexicon *lexicon, ref stack);
const struct value *lexicon_value(struct lexicon *lexicon, enum dimension dimension,
				  const struct subject *subject);
/* Gives the interval dimension its values. */
void lexicon_set_intervals(struct lexicon *lexicon, struct interval_list intervals);

struct actor lexicon_actor(const struct lexicon *lexicon, ref actor);
const char *lexicon_host(const struct lexicon *lexicon, size_t part);

/* Keeps the serials of merged recordings apart. Zero stays zero. */
static inline uint64_t merged_serial(uint64_t serial, uint64_t part)
{
	return serial ? serial ^ part << 44 : 0;
}

/* The slot @index of an array that grows, filled with nulls, to have it. */
static inline void **slot_at(GPtrArray *array, guint index)
{
	if (index >= array->len)
		g_ptr_array_set_size(array, (gint)(index + index / 2 + 1));
	return &array->pdata[index];
}
