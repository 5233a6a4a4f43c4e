// SPDX-License-Identifier: GPL-2.0-only
/*
 * Derives rules for compiled arm64 code that has no unwind data, by following every branch from a
 * function's entry and noting what each instruction does to sp, x29 and x30.
 */
#include "symbols/worker/rules.h"

static constexpr unsigned int MAX_INSTRUCTIONS = 1 << 16;
static constexpr int32_t MAX_FRAME_BYTES = 1 << 20;
static constexpr uint32_t SP = 31;

/* An instruction, and the rule that holds before it runs. */
struct position {
	uint64_t address;
	struct iolat_rule rule;
};

static uint32_t field(uint32_t instruction, int low, int width)
{
	return (instruction >> low) & ((1U << width) - 1);
}

static int32_t signed_field(uint32_t instruction, int low, int width)
{
	return (int32_t)(instruction << (32 - low - width)) >> (32 - width);
}

static void transfer(struct iolat_rule *rule, bool is_load, uint32_t number, int32_t from_sp)
{
	int32_t from_cfa = from_sp - rule->cfa_offset;

	if (number == IOLAT_ARM64_X29) {
		rule->saved[IOLAT_BASE_FRAME] =
			is_load ? IOLAT_SAVED_UNCHANGED : IOLAT_SAVED_AT_CFA;
		rule->saved_offset[IOLAT_BASE_FRAME] = is_load ? 0 : from_cfa;
	} else if (number == IOLAT_ARM64_X30) {
		rule->flags = is_load ? IOLAT_RETURN_IN_REGISTER : 0;
		rule->return_offset = is_load ? IOLAT_ARM64_X30 : from_cfa;
	}
}

/* Loads and stores of one or two 64-bit registers at sp. */
static void apply_memory_access(uint32_t instruction, struct iolat_rule *rule)
{
	enum {
		POST_INDEX = 1,
		OFFSET,
		PRE_INDEX
	} mode;
	bool is_pair = (instruction & 0xfe000000) == 0xa8000000;
	bool is_load = field(instruction, 22, 1);
	int32_t offset;

	if (is_pair) {
		mode = field(instruction, 23, 2) ?: OFFSET;
		offset = 8 * signed_field(instruction, 15, 7);
	} else if ((instruction & 0xffa00400) == 0xf8000400) {
		mode = field(instruction, 10, 2);
		offset = signed_field(instruction, 12, 9);
	} else if ((instruction & 0xff800000) == 0xf9000000) {
		mode = OFFSET;
		offset = 8 * (int32_t)field(instruction, 10, 12);
	} else {
		return;
	}
	int32_t from_sp = mode == POST_INDEX ? 0 : offset;

	transfer(rule, is_load, field(instruction, 0, 5), from_sp);
	if (is_pair)
		transfer(rule, is_load, field(instruction, 10, 5), from_sp + 8);
	if (mode != OFFSET)
		rule->cfa_offset -= offset;
}

/* Returns false if sp gets a value that cannot be followed. */
static bool apply_to_stack(uint32_t instruction, struct iolat_rule *rule)
{
	bool from_sp = field(instruction, 5, 5) == SP, to_sp = field(instruction, 0, 5) == SP;
	bool adds_immediate = (instruction & 0xbf800000) == 0x91000000;
	bool adds_register = (instruction & 0xbfe00000) == 0x8b200000;

	if (adds_immediate && to_sp && from_sp) {
		int32_t size = (int32_t)field(instruction, 10, 12)
			       << 12 * field(instruction, 22, 1);

		rule->cfa_offset += field(instruction, 30, 1) ? size : -size;
	} else if ((adds_immediate || adds_register) && to_sp) {
		return false;
	} else if (from_sp) {
		apply_memory_access(instruction, rule);
	}
	return rule->cfa_offset >= 0 && rule->cfa_offset <= MAX_FRAME_BYTES;
}

static void enqueue(GArray *queue, uint64_t address, struct iolat_rule rule)
{
	g_array_append_vals(queue, &(struct position){ address, rule }, 1);
}

static void enqueue_entry(GArray *queue, uint64_t address)
{
	struct iolat_rule rule = rule_from_stack(IOLAT_MACHINE_ARM64, 0);

	rule.saved[IOLAT_BASE_SPARE] = IOLAT_SAVED_LOST;
	enqueue(queue, address, rule);
}

static void enqueue_successors(GArray *queue, struct position at, uint32_t instruction)
{
	bool is_call = field(instruction, 31, 1);

	if ((instruction & 0x7c000000) == 0x14000000) { /* b, bl */
		uint64_t target = at.address + 4L * signed_field(instruction, 0, 26);

		if (!is_call) {
			enqueue(queue, target, at.rule);
			return;
		}
		enqueue_entry(queue, target);
	} else if ((instruction & 0xff000000) == 0x54000000 || /* b.cond */
		   (instruction & 0x7e000000) == 0x34000000) { /* cbz, cbnz */
		enqueue(queue, at.address + 4L * signed_field(instruction, 5, 19), at.rule);
	} else if ((instruction & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
		enqueue(queue, at.address + 4L * signed_field(instruction, 5, 14), at.rule);
	} else if ((instruction & 0xfe200000) == 0xd6000000 || /* ret, br */
		   (instruction & 0xffe0001f) == 0xd4200000 || /* brk */
		   !apply_to_stack(instruction, &at.rule)) {
		return;
	}
	enqueue(queue, at.address + 4, at.rule);
}

void add_arm64_code_rules(struct table_builder *builder, struct object *object,
			  const uint64_t *entries, size_t count)
{
	g_autoptr(GArray) queue = g_array_new(false, false, sizeof(struct position));
	g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);

	for (size_t i = 0; i < count; i++)
		enqueue_entry(queue, entries[i]);
	for (size_t i = 0; i < queue->len && g_hash_table_size(seen) < MAX_INSTRUCTIONS; i++) {
		struct position at = g_array_index(queue, struct position, i);
		uint32_t instruction = object_number(object, at.address, 4);

		if (!instruction || !g_hash_table_add(seen, GSIZE_TO_POINTER(at.address)))
			continue;
		table_builder_add(builder, (struct range){ at.address, at.address + 4 }, &at.rule);
		enqueue_successors(queue, at, instruction);
	}
}
