// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/fde_rows.h"

#include <dwarf.h>
#include <string.h>

#include "base/dictionary.h"
#include "symbols/worker/cfi_reader.h"
#include "symbols/worker/cfi_row.h"

static constexpr uint8_t LOW_BITS = 0x3f;
static constexpr uint64_t NOWHERE = UINT64_MAX;

/* A state is an earlier one, and the instructions that follow it. */
struct state_key {
	uint32_t earlier;
	uint8_t instructions[124];
};

/* IDs of keys, or 0. */
struct state {
	uint32_t whole;
	/* A new CFA offset replaces the last, so functions of any frame size share an epilogue. */
	uint32_t but_for_offset;
};

struct fde_rows {
	struct table_builder *builder;
	enum iolat_machine machine;
	struct cfi_reader reader;
	struct dictionary *states; /* each with its rule's index, or 0 */

	const struct fde *fde;
	const uint8_t *unread;
	struct state state, remembered;
	struct range row;
};

struct fde_rows *fde_rows_new(struct object *object, struct table_builder *builder)
{
	struct fde_rows *rows = g_new(struct fde_rows, 1);

	*rows = (struct fde_rows){
		.builder = builder,
		.machine = object->machine,
		.reader = cfi_reader_new(object),
		.states = dictionary_new(sizeof(uint32_t)),
	};
	return rows;
}

void fde_rows_free(struct fde_rows *rows)
{
	cfi_reader_clear(&rows->reader);
	dictionary_free(rows->states);
	g_free(rows);
}

void fde_rows_begin(struct fde_rows *rows, const struct fde *fde)
{
	/* No other key has 0 for its earlier state. */
	uint32_t key[] = { 0, (uint32_t)fde->cie };
	uint32_t first = dictionary_add(rows->states, key, sizeof(key));

	rows->fde = fde;
	rows->unread = fde->instructions;
	rows->state = (struct state){ first, first };
	rows->remembered = (struct state){};
	rows->row = (struct range){ .end = fde->range.start };
}

/* How many LEB128 numbers follow each usual instruction that changes a rule. -1 for others. */
static int operand_count(uint8_t opcode)
{
	switch (opcode & ~LOW_BITS ?: opcode) {
	case DW_CFA_restore:
	case DW_CFA_AARCH64_negate_ra_state:
		return 0;
	case DW_CFA_offset:
	case DW_CFA_restore_extended:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_GNU_args_size:
		return 1;
	case DW_CFA_offset_extended:
	case DW_CFA_def_cfa:
		return 2;
	default:
		return -1;
	}
}

/* Returns what follows the instruction at @at, or null if it is not one of those. */
static const uint8_t *skip_instruction(const uint8_t *at, const uint8_t *end)
{
	int operands = operand_count(*at);

	for (at++; operands > 0 && at < end; at++)
		operands -= *at < 0x80;
	return operands ? nullptr : at;
}

/* Returns what follows the advance at @at, or null if that is none. */
static const uint8_t *read_advance(const uint8_t *at, const uint8_t *end, uint32_t *distance)
{
	if ((*at & ~LOW_BITS) == DW_CFA_advance_loc) {
		*distance = *at & LOW_BITS;
		return at + 1;
	}
	if (*at < DW_CFA_advance_loc1 || *at > DW_CFA_advance_loc4)
		return nullptr;
	ptrdiff_t size = 1 << (*at - DW_CFA_advance_loc1);

	if (end - at <= size)
		return nullptr;
	*distance = 0;
	memcpy(distance, at + 1, size);
	return at + 1 + size;
}

/* Fails if there are too many for a key. */
static bool take_instructions(struct fde_rows *rows, const uint8_t *stop)
{
	size_t size = stop - rows->unread;
	bool sets_offset = *rows->unread == DW_CFA_def_cfa_offset &&
			   skip_instruction(rows->unread, stop) == stop;
	struct state_key key;

	if (size > sizeof(key.instructions))
		return false;
	key.earlier = sets_offset ? rows->state.but_for_offset : rows->state.whole;
	memcpy(key.instructions, rows->unread, size);
	rows->state.whole = dictionary_add(rows->states, &key, sizeof(key.earlier) + size);
	if (!sets_offset)
		rows->state.but_for_offset = rows->state.whole;
	rows->unread = stop;
	return true;
}

/* Reads an instruction or more. Fails at one that is left to libdw. */
static bool read_on(struct fde_rows *rows)
{
	const uint8_t *end = rows->fde->instructions + rows->fde->instructions_size;
	const uint8_t *at = rows->unread, *next;
	uint32_t distance;

	if (at == end) {
		rows->row = (struct range){ rows->row.end, NOWHERE };
	} else if ((next = read_advance(at, end, &distance))) {
		rows->row.start = rows->row.end;
		rows->row.end += distance * rows->fde->code_alignment;
		rows->unread = next;
	} else if (*at == DW_CFA_nop) {
		rows->unread++;
	} else if (*at == DW_CFA_remember_state && !rows->remembered.whole) {
		rows->remembered = rows->state;
		rows->unread++;
	} else if (*at == DW_CFA_restore_state && rows->remembered.whole) {
		rows->state = rows->remembered;
		rows->remembered.whole = 0;
		rows->unread++;
	} else {
		while (at < end && (next = skip_instruction(at, end)))
			at = next;
		return at > rows->unread && take_instructions(rows, at);
	}
	return true;
}

uint32_t fde_rows_next(struct fde_rows *rows, struct range *range)
{
	while (rows->row.end <= range->start) {
		if (!read_on(rows)) {
			rows->state.whole = 0;
			rows->row.end = NOWHERE;
		}
	}
	uint32_t *known =
		rows->state.whole ? dictionary_payload(rows->states, rows->state.whole) : nullptr;
	uint64_t end = MIN(range->end, rows->row.end);

	if (known && *known) {
		range->end = end;
		return *known;
	}
	struct iolat_rule rule =
		translate_cfi_row(cfi_reader_use(&rows->reader), rows->machine, range);
	uint32_t index = table_builder_rule(rows->builder, &rule);

	/* Only if libdw saw the same row. It may have read another, overlapping FDE. */
	if (known && range->start == rows->row.start && range->end == end)
		*known = index;
	range->end = MIN(range->end, end);
	return index;
}
