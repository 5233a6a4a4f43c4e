// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/fde_rows.h"

#include "base/dictionary.h"
#include "symbols/worker/cfi_reader.h"
#include "symbols/worker/cfi_row.h"
#include "symbols/worker/cfi_steps.h"

static constexpr uint64_t NOWHERE = UINT64_MAX;
static constexpr size_t MAX_REMEMBERED = 8;

/* All that a rule depends on: the instruction that last set each part, or 0 for the CIE's own. */
struct origin {
	uint32_t cie;
	uint32_t cfa_base, cfa_offset;
	uint32_t return_address;
	uint32_t tracked[IOLAT_TRACKED_BASES];
};

struct fde_rows {
	struct table_builder *builder;
	enum iolat_machine machine;
	const int *tracked;
	struct cfi_reader reader;
	struct dictionary *rules; /* by struct origin: an index, or 0 */
	struct dictionary *long_instructions;

	const struct fde *fde;
	const uint8_t *unread; /* null once the rest of the FDE is left to libdw */
	struct range row;
	struct origin origin, remembered[MAX_REMEMBERED];
	size_t remembered_count;
};

struct fde_rows *fde_rows_new(struct object *object, struct table_builder *builder)
{
	struct fde_rows *rows = g_new(struct fde_rows, 1);

	*rows = (struct fde_rows){
		.builder = builder,
		.machine = object->machine,
		.tracked = tracked_registers(object->machine),
		.reader = cfi_reader_new(object),
		.rules = dictionary_new(sizeof(uint32_t)),
		.long_instructions = dictionary_new(0),
	};
	return rows;
}

void fde_rows_free(struct fde_rows *rows)
{
	cfi_reader_clear(&rows->reader);
	dictionary_free(rows->rules);
	dictionary_free(rows->long_instructions);
	g_free(rows);
}

void fde_rows_begin(struct fde_rows *rows, const struct fde *fde)
{
	rows->fde = fde;
	rows->unread = fde->instructions;
	rows->row = (struct range){ .end = fde->range.start };
	rows->origin = (struct origin){ .cie = fde->cie };
	rows->remembered_count = 0;
}

/* A short instruction is its own ID, with its opcode in the low byte. No opcode here is 0. */
static uint32_t instruction_id(struct fde_rows *rows, const uint8_t *start, const uint8_t *end)
{
	uint32_t id = 0;

	if (end - start > (ptrdiff_t)sizeof(id))
		return dictionary_add(rows->long_instructions, start, end - start) << 8;
	while (end > start)
		id = id << 8 | *--end;
	return id;
}

static uint32_t *register_origin(struct fde_rows *rows, uint64_t number)
{
	for (int i = 0; i < IOLAT_TRACKED_BASES; i++) {
		if (number == (uint64_t)rows->tracked[i])
			return &rows->origin.tracked[i];
	}
	return number == rows->fde->return_column ? &rows->origin.return_address : nullptr;
}

static bool apply(struct fde_rows *rows, struct cfi_step step)
{
	struct origin *origin = &rows->origin;
	uint32_t *part = nullptr;

	switch (step.effect) {
	case CFI_UNKNOWN:
		return false;
	case CFI_NOTHING:
		break;
	case CFI_ADVANCES:
		rows->row.start = rows->row.end;
		rows->row.end += step.operand * rows->fde->code_alignment;
		break;
	case CFI_SETS_REGISTER:
		part = register_origin(rows, step.operand);
		break;
	case CFI_SETS_CFA:
		origin->cfa_base = instruction_id(rows, rows->unread, step.next);
		[[fallthrough]];
	case CFI_SETS_CFA_OFFSET:
		part = &origin->cfa_offset;
		break;
	case CFI_SETS_CFA_BASE:
		part = &origin->cfa_base;
		break;
	case CFI_REMEMBERS:
		if (rows->remembered_count == MAX_REMEMBERED)
			return false;
		rows->remembered[rows->remembered_count++] = *origin;
		break;
	case CFI_RESTORES:
		if (!rows->remembered_count)
			return false;
		*origin = rows->remembered[--rows->remembered_count];
	}
	if (part)
		*part = instruction_id(rows, rows->unread, step.next);
	return true;
}

static void read_to(struct fde_rows *rows, uint64_t address)
{
	const uint8_t *end = rows->fde->instructions + rows->fde->instructions_size;

	while (rows->row.end <= address) {
		if (!rows->unread || rows->unread == end) {
			rows->row = (struct range){ rows->row.end, NOWHERE };
			return;
		}
		struct cfi_step step = cfi_step_read(rows->unread, end);

		rows->unread = apply(rows, step) ? step.next : nullptr;
	}
}

uint32_t fde_rows_next(struct fde_rows *rows, struct range *range)
{
	read_to(rows, range->start);
	uint32_t *known = rows->unread ?
				  dictionary_at(rows->rules, &rows->origin, sizeof(rows->origin)) :
				  nullptr;
	uint64_t end = MIN(range->end, rows->row.end);

	if (known && *known) {
		range->end = end;
		return *known;
	}
	struct iolat_rule rule =
		translate_cfi_row(cfi_reader_use(&rows->reader), rows->machine, range);
	uint32_t index = table_builder_rule(rows->builder, &rule);

	/* Only if one rule holds for the whole row, which is not so in a PLT. */
	if (known && range->start == rows->row.start && range->end == end)
		*known = index;
	range->end = MIN(range->end, end);
	return index;
}
