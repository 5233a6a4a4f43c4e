// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/table_builder.h"

#include <string.h>

static constexpr uint32_t NO_RULE = 0;
static constexpr uint64_t PAGE_BYTES = 1 << IOLAT_PAGE_BITS;
/* Code further than this from a file's first code gets no rules. */
static constexpr uint64_t MAX_CODE_BYTES = 2UL << 30;

struct span {
	struct range offsets;
	uint32_t rule;
};

struct table_builder {
	const struct object *object;
	GArray *rules;
	GHashTable *rule_indexes;
	GArray *waiting; /* of struct span, to be merged with those that come in order */
	size_t next_waiting;
	bool is_packing;

	GArray *pages;
	GArray *rows;
	uint64_t first_page;
	uint64_t packed_end;
};

struct iolat_rule rule_from_stack(enum iolat_machine machine, int32_t cfa_offset)
{
	struct iolat_rule rule = {
		.kind = IOLAT_RULE_DIRECT,
		.base = IOLAT_BASE_STACK,
		.machine = machine,
		.cfa_offset = cfa_offset,
		.return_offset = machine == IOLAT_MACHINE_I386 ? -4 : -8,
	};

	if (machine == IOLAT_MACHINE_ARM64) {
		rule.flags = IOLAT_RETURN_IN_REGISTER;
		rule.return_offset = IOLAT_ARM64_X30;
	}
	return rule;
}

struct iolat_rule rule_from_frame_pointer(enum iolat_machine machine)
{
	return (struct iolat_rule){
		.kind = IOLAT_RULE_FRAME_POINTER,
		.base = IOLAT_BASE_FRAME,
		.base_register = machine == IOLAT_MACHINE_ARM64 ? IOLAT_ARM64_X29 : IOLAT_X86_RBP,
		.machine = machine,
	};
}

static guint hash_rule(const void *rule)
{
	uint32_t words[sizeof(struct iolat_rule) / sizeof(uint32_t)];
	guint hash = 0;

	memcpy(words, rule, sizeof(words));
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		hash = hash * 0x01000193 + words[i];
	return hash;
}

static gboolean rules_equal(const void *first, const void *second)
{
	return !memcmp(first, second, sizeof(struct iolat_rule));
}

uint32_t table_builder_rule(struct table_builder *builder, const struct iolat_rule *rule)
{
	void *index;

	if (g_hash_table_lookup_extended(builder->rule_indexes, rule, nullptr, &index))
		return GPOINTER_TO_UINT(index);
	if (builder->rules->len > IOLAT_RULE_MASK || !iolat_rule_valid(rule))
		return NO_RULE;
	g_hash_table_insert(builder->rule_indexes, g_memdup2(rule, sizeof(*rule)),
			    GUINT_TO_POINTER(builder->rules->len));
	g_array_append_vals(builder->rules, rule, 1);
	return builder->rules->len - 1;
}

uint32_t table_builder_thread_start(struct table_builder *builder, uint32_t rule)
{
	struct iolat_rule flagged = g_array_index(builder->rules, struct iolat_rule, rule);

	flagged.flags |= IOLAT_STARTS_THREAD;
	return table_builder_rule(builder, &flagged);
}

struct table_builder *table_builder_new(const struct object *object)
{
	struct table_builder *builder = g_new(struct table_builder, 1);

	*builder = (struct table_builder){
		.object = object,
		.rules = g_array_new(false, false, sizeof(struct iolat_rule)),
		.rule_indexes = g_hash_table_new_full(hash_rule, rules_equal, g_free, nullptr),
		.waiting = g_array_new(false, false, sizeof(struct span)),
		.pages = g_array_new(false, false, sizeof(uint32_t)),
		.rows = g_array_new(false, false, sizeof(uint32_t)),
	};
	table_builder_rule(builder, iolat_no_rule());
	return builder;
}

static bool make_span(const struct object *object, struct range range, uint32_t rule,
		      struct span *span)
{
	const GElf_Phdr *segment = object_segment_at(object, range.start);

	if (!segment || range.end <= range.start || rule == NO_RULE)
		return false;
	uint64_t into_segment = range.start - segment->p_vaddr;
	uint64_t start = segment->p_offset + into_segment;
	uint64_t size = MIN(range.end - range.start, segment->p_filesz - into_segment);

	*span = (struct span){ { start, start + size }, rule };
	return true;
}

void table_builder_add(struct table_builder *builder, struct range range,
		       const struct iolat_rule *rule)
{
	struct span span;

	if (make_span(builder->object, range, table_builder_rule(builder, rule), &span))
		g_array_append_val(builder->waiting, span);
}

/* Gives @rule to everything from where the rows end up to @end. */
static void pack_until(struct table_builder *builder, uint64_t end, uint32_t rule)
{
	GArray *rows = builder->rows;

	while (builder->packed_end < end) {
		uint32_t in_page = builder->packed_end % PAGE_BYTES;
		uint32_t row = in_page << IOLAT_RULE_BITS | rule;

		if (!in_page)
			g_array_append_val(builder->pages, rows->len);
		if (!in_page ||
		    (g_array_index(rows, uint32_t, rows->len - 1) & IOLAT_RULE_MASK) != rule)
			g_array_append_val(rows, row);
		builder->packed_end = MIN(end, builder->packed_end - in_page + PAGE_BYTES);
	}
}

static void pack_span(struct table_builder *builder, const struct span *span)
{
	if (!builder->rows->len) {
		builder->first_page = span->offsets.start / PAGE_BYTES;
		builder->packed_end = builder->first_page * PAGE_BYTES;
	}
	if (span->offsets.end - builder->first_page * PAGE_BYTES > MAX_CODE_BYTES)
		return;
	pack_until(builder, span->offsets.start, NO_RULE);
	pack_until(builder, span->offsets.end, span->rule);
}

static void pack_waiting_before(struct table_builder *builder, uint64_t offset)
{
	if (!builder->is_packing)
		ranges_sort(builder->waiting);
	builder->is_packing = true;
	for (; builder->next_waiting < builder->waiting->len; builder->next_waiting++) {
		const struct span *span =
			&g_array_index(builder->waiting, struct span, builder->next_waiting);

		if (span->offsets.start >= offset)
			break;
		pack_span(builder, span);
	}
}

void table_builder_append(struct table_builder *builder, struct range range, uint32_t rule)
{
	struct span span;

	if (!make_span(builder->object, range, rule, &span))
		return;
	pack_waiting_before(builder, span.offsets.start);
	pack_span(builder, &span);
}

static void move_into(GByteArray *bytes, GArray *array)
{
	g_byte_array_append(bytes, (uint8_t *)array->data,
			    array->len * g_array_get_element_size(array));
	g_array_unref(array);
}

GBytes *table_builder_finish(struct table_builder *builder)
{
	pack_waiting_before(builder, UINT64_MAX);
	pack_until(builder, (builder->first_page + builder->pages->len) * PAGE_BYTES, NO_RULE);
	struct iolat_table header = {
		.first_page = builder->first_page,
		.page_count = builder->pages->len,
		.row_count = builder->rows->len,
		.rule_count = builder->rules->len,
	};
	GByteArray *bytes = g_byte_array_sized_new(iolat_table_size(&header));

	g_array_append_val(builder->pages, header.row_count);
	g_byte_array_append(bytes, (uint8_t *)&header, sizeof(header));
	move_into(bytes, builder->pages);
	move_into(bytes, builder->rows);
	move_into(bytes, builder->rules);
	g_hash_table_unref(builder->rule_indexes);
	g_array_unref(builder->waiting);
	g_free(builder);
	return g_byte_array_free_to_bytes(bytes);
}
