// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/cfi_steps.h"

#include <dwarf.h>
#include <stddef.h>
#include <string.h>

static constexpr uint8_t INLINE_OPERAND = 0x3f;

/* What follows each opcode, from section 7.24 of DWARF 5. */
static const struct form {
	uint8_t effect;
	uint8_t numbers; /* in LEB128 */
	bool has_block;	 /* whose size is the last number */
	uint8_t bytes;
} forms[DW_CFA_restore + 1] = {
	[DW_CFA_advance_loc] = { CFI_ADVANCES },
	[DW_CFA_advance_loc1] = { CFI_ADVANCES, .bytes = 1 },
	[DW_CFA_advance_loc2] = { CFI_ADVANCES, .bytes = 2 },
	[DW_CFA_advance_loc4] = { CFI_ADVANCES, .bytes = 4 },
	[DW_CFA_offset] = { CFI_SETS_REGISTER, 1 },
	[DW_CFA_offset_extended] = { CFI_SETS_REGISTER, 2 },
	[DW_CFA_offset_extended_sf] = { CFI_SETS_REGISTER, 2 },
	[DW_CFA_val_offset] = { CFI_SETS_REGISTER, 2 },
	[DW_CFA_val_offset_sf] = { CFI_SETS_REGISTER, 2 },
	[DW_CFA_register] = { CFI_SETS_REGISTER, 2 },
	[DW_CFA_expression] = { CFI_SETS_REGISTER, 2, true },
	[DW_CFA_val_expression] = { CFI_SETS_REGISTER, 2, true },
	[DW_CFA_restore] = { CFI_SETS_REGISTER },
	[DW_CFA_restore_extended] = { CFI_SETS_REGISTER, 1 },
	[DW_CFA_undefined] = { CFI_SETS_REGISTER, 1 },
	[DW_CFA_same_value] = { CFI_SETS_REGISTER, 1 },
	[DW_CFA_def_cfa] = { CFI_SETS_CFA, 2 },
	[DW_CFA_def_cfa_sf] = { CFI_SETS_CFA, 2 },
	[DW_CFA_def_cfa_expression] = { CFI_SETS_CFA, 1, true },
	[DW_CFA_def_cfa_register] = { CFI_SETS_CFA_BASE, 1 },
	[DW_CFA_def_cfa_offset] = { CFI_SETS_CFA_OFFSET, 1 },
	[DW_CFA_def_cfa_offset_sf] = { CFI_SETS_CFA_OFFSET, 1 },
	[DW_CFA_remember_state] = { CFI_REMEMBERS },
	[DW_CFA_restore_state] = { CFI_RESTORES },
	[DW_CFA_nop] = { CFI_NOTHING },
	[DW_CFA_GNU_args_size] = { CFI_NOTHING, 1 },
	/* A walk strips the signature from every return address. */
	[DW_CFA_AARCH64_negate_ra_state] = { CFI_NOTHING },
};

/* Returns what follows it, or null. */
static const uint8_t *read_number(const uint8_t *at, const uint8_t *end, uint64_t *number)
{
	*number = 0;
	for (int shift = 0; at < end && shift < 64; shift += 7) {
		*number |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80)
			return at;
	}
	return nullptr;
}

struct cfi_step cfi_step_read(const uint8_t *at, const uint8_t *end)
{
	uint8_t opcode = *at++;
	bool is_inline = opcode > INLINE_OPERAND;
	const struct form *form = &forms[is_inline ? opcode & ~INLINE_OPERAND : opcode];
	uint64_t operand = is_inline ? opcode & INLINE_OPERAND : 0, number = 0;

	for (int i = 0; i < form->numbers; i++) {
		at = read_number(at, end, &number);
		if (!at)
			return (struct cfi_step){};
		if (!i && !is_inline)
			operand = number;
	}
	uint64_t size = form->has_block ? number : form->bytes;

	if (size > (uint64_t)(end - at))
		return (struct cfi_step){};
	if (form->bytes)
		memcpy(&operand, at, size);
	return (struct cfi_step){ form->effect, operand, at + size };
}
