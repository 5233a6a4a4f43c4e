// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/cfi_row.h"

#include <dwarf.h>

/* A machine's registers, by its own DWARF numbers. */
struct abi {
	int word;
	int stack_pointer;
	int return_address;
	int tracked[IOLAT_TRACKED_BASES];
	int context_sp_slot; /* counted in words from the first register of a signal frame */
};

static const struct abi abis[IOLAT_MACHINES] = {
	[IOLAT_MACHINE_X86_64] = { 8, 7, 16, { 6, 3 }, 15 },
	[IOLAT_MACHINE_I386] = { 4, 4, 8, { 5, 3 }, 7 },
	[IOLAT_MACHINE_ARM64] = { 8, 31, 30, { 29, 19 }, 31 },
};

struct expression {
	Dwarf_Op *ops;
	size_t count;
	Dwarf_Op storage[3];
};

const int *tracked_registers(enum iolat_machine machine)
{
	return abis[machine].tracked;
}

/* The number by which the walker knows a register; IOLAT_REGISTERS makes a rule invalid. */
static uint8_t walker_register(enum iolat_machine machine, uint64_t number)
{
	static const uint8_t from_i386[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	if (machine == IOLAT_MACHINE_I386)
		return number < G_N_ELEMENTS(from_i386) ? from_i386[number] : IOLAT_REGISTERS;
	return number < (uint64_t)abis[machine].return_address + (machine == IOLAT_MACHINE_ARM64) ?
		       number :
		       IOLAT_REGISTERS;
}

static bool narrow(Dwarf_Word number, int32_t *narrowed)
{
	*narrowed = (int32_t)number;
	return (Dwarf_Word)*narrowed == number;
}

static bool is_register_plus(const Dwarf_Op *op, uint64_t *number, int32_t *offset)
{
	if (op->atom == DW_OP_bregx) {
		*number = op->number;
		return narrow(op->number2, offset);
	}
	*number = op->atom - DW_OP_breg0;
	return op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31 && narrow(op->number, offset);
}

static bool is_at_cfa(const struct expression *place, int32_t *offset)
{
	*offset = 0;
	if (!place->count || place->count > 2 || place->ops[0].atom != DW_OP_call_frame_cfa)
		return false;
	return place->count == 1 ||
	       (place->ops[1].atom == DW_OP_plus_uconst && narrow(place->ops[1].number, offset));
}

static void set_base(struct iolat_rule *rule, uint64_t number)
{
	const struct abi *abi = &abis[rule->machine];

	if (number == (uint64_t)abi->stack_pointer) {
		rule->base = IOLAT_BASE_STACK;
		return;
	}
	rule->base = IOLAT_BASE_SCRATCH;
	rule->base_register = walker_register(rule->machine, number);
	for (int i = 0; i < IOLAT_TRACKED_BASES; i++) {
		if (number == (uint64_t)abi->tracked[i])
			rule->base = i;
	}
}

/* In a PLT, the CFA is a word higher from this byte of each 16-byte entry on. 0 elsewhere. */
static unsigned int plt_push_end(const Dwarf_Op *ops, size_t count)
{
	if (count != 9 || ops[2].atom != DW_OP_lit15 || ops[3].atom != DW_OP_and ||
	    ops[4].atom <= DW_OP_lit0 || ops[4].atom > DW_OP_lit15 || ops[5].atom != DW_OP_ge ||
	    ops[7].atom != DW_OP_shl || ops[8].atom != DW_OP_plus)
		return 0;
	return ops[4].atom - DW_OP_lit0;
}

/* May shorten @range, to the part for which one rule holds. */
static bool translate_cfa(Dwarf_Frame *frame, struct range *range, struct iolat_rule *rule,
			  uint64_t *base)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count ||
	    !is_register_plus(ops, base, &rule->cfa_offset))
		return false;
	set_base(rule, *base);
	rule->kind = IOLAT_RULE_DIRECT;
	if (count == 1)
		return true;

	unsigned int push_end = plt_push_end(ops, count);

	if (push_end) {
		unsigned int in_entry = range->start % 16;
		bool pushed = in_entry >= push_end;

		range->end = MIN(range->end, range->start - in_entry + (pushed ? 16 : push_end));
		return narrow((int64_t)rule->cfa_offset + (pushed ? abis[rule->machine].word : 0),
			      &rule->cfa_offset);
	}
	rule->kind = IOLAT_RULE_INDIRECT;
	rule->slot_offset = rule->cfa_offset;
	rule->cfa_offset = 0;
	if (ops[1].atom != DW_OP_deref)
		return false;
	return count == 2 || (count == 3 && ops[2].atom == DW_OP_plus_uconst &&
			      narrow(ops[2].number, &rule->cfa_offset));
}

static bool find_place(Dwarf_Frame *frame, int number, struct expression *place)
{
	return !dwarf_frame_register(frame, number, place->storage, &place->ops, &place->count);
}

static void translate_tracked(Dwarf_Frame *frame, uint64_t base, int tracked,
			      struct iolat_rule *rule)
{
	struct expression place;
	uint64_t number;
	int32_t offset;

	rule->saved[tracked] = IOLAT_SAVED_LOST;
	if (!find_place(frame, abis[rule->machine].tracked[tracked], &place))
		return;
	/* libdw calls some untouched callee-saved registers undefined. */
	if (!place.count) {
		rule->saved[tracked] = IOLAT_SAVED_UNCHANGED;
	} else if (is_at_cfa(&place, &offset)) {
		rule->saved[tracked] = IOLAT_SAVED_AT_CFA;
		rule->saved_offset[tracked] = offset;
	} else if (place.count == 2 && is_register_plus(&place.ops[1], &number, &offset) &&
		   number == base) {
		rule->saved[tracked] = IOLAT_SAVED_AT_BASE;
		rule->saved_offset[tracked] = offset;
	}
}

static bool translate_return(const struct expression *place, int column, struct iolat_rule *rule)
{
	if (is_at_cfa(place, &rule->return_offset))
		return true;
	if (place->count > 1 || (place->count && place->ops[0].atom != DW_OP_regx))
		return false;
	rule->flags |= IOLAT_RETURN_IN_REGISTER;
	rule->return_offset = walker_register(rule->machine, place->count ? place->ops[0].number :
									    (uint64_t)column);
	return true;
}

/* A signal trampoline's CFA is the saved stack pointer, which locates all the other registers. */
static struct iolat_rule signal_rule(const struct iolat_rule *cfa)
{
	const struct abi *abi = &abis[cfa->machine];
	struct iolat_rule rule = { .kind = IOLAT_RULE_SIGNAL, .machine = cfa->machine };

	if (cfa->kind != IOLAT_RULE_INDIRECT || cfa->base != IOLAT_BASE_STACK ||
	    !narrow(cfa->slot_offset - (int64_t)abi->context_sp_slot * abi->word,
		    &rule.slot_offset))
		return *iolat_no_rule();
	return rule;
}

struct iolat_rule translate_cfi_row(Dwarf_CFI *cfi, enum iolat_machine machine, struct range *range)
{
	struct iolat_rule rule = { .machine = machine };
	g_autofree Dwarf_Frame *frame = nullptr;
	struct expression return_place;
	Dwarf_Addr end = 0;
	bool is_signal = false;
	uint64_t base;

	if (dwarf_cfi_addrframe(cfi, range->start, &frame))
		return *iolat_no_rule();
	int column = dwarf_frame_info(frame, nullptr, &end, &is_signal);

	if (column < 0 || end <= range->start)
		return *iolat_no_rule();
	range->end = MIN(range->end, end);
	if (!find_place(frame, column, &return_place))
		return *iolat_no_rule();
	/* An undefined place has no operations, where an unchanged one has a null pointer. */
	if (!return_place.count && return_place.ops && column == abis[machine].return_address)
		return (struct iolat_rule){ .kind = IOLAT_RULE_OUTERMOST };
	if (!translate_cfa(frame, range, &rule, &base))
		return *iolat_no_rule();
	if (is_signal)
		return signal_rule(&rule);
	if (!translate_return(&return_place, column, &rule))
		return *iolat_no_rule();
	for (int i = 0; i < IOLAT_TRACKED_BASES; i++)
		translate_tracked(frame, base, i, &rule);
	return rule;
}
