/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The step from one frame to its caller, shared by the module and the tests. The includer defines
 * the three iolat_source_*() functions, and ends a walk after IOLAT_MAX_FRAMES steps.
 */
#ifndef IOLAT_UNWIND_H
#define IOLAT_UNWIND_H

#include "iolat_unwind_table.h"

#define IOLAT_MAX_FRAMES 256
/* The most values that one step asks its source for. */
#define IOLAT_MAX_STEP_READS 4

struct iolat_source; /* The includer's view of a thread's registers and memory. */

/* Reads the 8 bytes at @address. In 32-bit code only the first 4 matter. */
static bool iolat_source_memory(struct iolat_source *source, __u64 address, __u64 *value);
/*
 * Reads a register of the innermost frame, by its x86-64 or arm64 DWARF number. A table may ask
 * for any number below IOLAT_REGISTERS.
 */
static bool iolat_source_register(struct iolat_source *source, __u32 number, __u64 *value);
/* Strips pointer authentication bits from a return address. */
static __u64 iolat_source_code_address(__u64 address);

/* The places of a tracked register that are not addresses. */
#define IOLAT_IN_REGISTER 0
#define IOLAT_NOWHERE 1

struct iolat_cursor {
	/* Inside the frame's current instruction: a return address less one, or an exact one. */
	__u64 ip;
	__u64 sp;
	/* Where each tracked register is. Its value is read only when a rule needs it. */
	__u64 places[IOLAT_TRACKED_BASES];
	/* The registers in the last signal frame passed, or 0 while the live ones apply. */
	__u64 context;
	__u64 word_mask;
	__u8 context_machine;
	/* The frame was stopped and made no call, so its scratch registers hold. */
	bool interrupted;
	/* An arm64 frame record does not say where its frame ends. */
	bool sp_unknown;
};

enum iolat_step {
	IOLAT_STEP_CALLER, /* the cursor is now at the caller */
	IOLAT_STEP_OUTERMOST,
	IOLAT_STEP_FAILED,
};

static inline void iolat_cursor_init(struct iolat_cursor *cursor, __u64 ip, __u64 sp, bool is_32bit)
{
	*cursor = (struct iolat_cursor){
		.ip = ip,
		.sp = sp,
		.word_mask = is_32bit ? 0xffffffffULL : ~0ULL,
		.interrupted = true,
	};
}

/* Stand-ins for register numbers in a signal frame. */
#define IOLAT_CONTEXT_SP IOLAT_REGISTERS
#define IOLAT_CONTEXT_IP (IOLAT_REGISTERS + 1)

/* Where the kernel's struct sigcontext has a register, counted from its first one. */
static inline __u32 iolat_context_offset(__u32 machine, __u32 number)
{
	/* In DWARF's order: ax, dx, cx, bx, si, di, bp, sp, r8 to r15. */
	static const __u8 x86_64_slots[16] = {
		13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7
	};
	static const __u8 i386_slots[8] = { 11, 9, 10, 8, 5, 4, 6, 7 };

	if (machine == IOLAT_MACHINE_ARM64)
		return 8 * (number < IOLAT_CONTEXT_SP ? number : number - 1);
	if (number == IOLAT_CONTEXT_IP)
		return machine == IOLAT_MACHINE_I386 ? 4 * 14 : 8 * 16;
	if (number == IOLAT_CONTEXT_SP)
		number = 7;
	if (machine == IOLAT_MACHINE_I386)
		return 4 * i386_slots[number % 8];
	return 8 * x86_64_slots[number % 16];
}

static inline bool iolat_read_word(const struct iolat_cursor *cursor, struct iolat_source *source,
				   __u64 address, __u64 *value)
{
	if (!iolat_source_memory(source, address, value))
		return false;
	*value &= cursor->word_mask;
	return true;
}

/* Reads a register as it was in the last interrupted frame. */
static inline bool iolat_read_register(const struct iolat_cursor *cursor,
				       struct iolat_source *source, __u32 number, __u64 *value)
{
	if (cursor->context) {
		__u32 offset = iolat_context_offset(cursor->context_machine, number);

		return iolat_read_word(cursor, source, cursor->context + offset, value);
	}
	if (!iolat_source_register(source, number, value))
		return false;
	*value &= cursor->word_mask;
	return true;
}

static inline bool iolat_read_tracked(const struct iolat_cursor *cursor,
				      struct iolat_source *source, __u64 place, __u32 number,
				      __u64 *value)
{
	if (place == IOLAT_IN_REGISTER)
		return iolat_read_register(cursor, source, number, value);
	return place != IOLAT_NOWHERE && iolat_read_word(cursor, source, place, value);
}

/* Finds an arm64 frame's stack pointer from x29, which points at the frame's own record. */
static inline bool iolat_recover_sp(const struct iolat_cursor *cursor,
				    const struct iolat_rule *rule, struct iolat_source *source,
				    __u64 *sp)
{
	__s64 record = rule->saved_offset[IOLAT_BASE_FRAME];

	if (rule->saved[IOLAT_BASE_FRAME] != IOLAT_SAVED_AT_CFA ||
	    rule->return_offset != record + 8 ||
	    !iolat_read_tracked(cursor, source, cursor->places[IOLAT_BASE_FRAME], IOLAT_ARM64_X29,
				sp))
		return false;
	*sp -= record + rule->cfa_offset;
	return true;
}

static inline bool iolat_read_base(const struct iolat_cursor *cursor, const struct iolat_rule *rule,
				   struct iolat_source *source, __u64 *base)
{
	if (rule->base == IOLAT_BASE_STACK) {
		*base = cursor->sp;
		return !cursor->sp_unknown || iolat_recover_sp(cursor, rule, source, base);
	}
	if (rule->base < IOLAT_TRACKED_BASES)
		return iolat_read_tracked(cursor, source, cursor->places[rule->base],
					  rule->base_register, base);
	return cursor->interrupted &&
	       iolat_read_register(cursor, source, rule->base_register, base);
}

/* A return address of 0 fails: it is as likely a wiped slot as the end of the stack. */
static inline enum iolat_step iolat_return_to(struct iolat_cursor *cursor, __u64 address, __u64 sp)
{
	if (!address)
		return IOLAT_STEP_FAILED;
	cursor->ip = iolat_source_code_address(address) - 1;
	cursor->sp = sp;
	cursor->interrupted = false;
	return IOLAT_STEP_CALLER;
}

static inline void iolat_track(struct iolat_cursor *cursor, const struct iolat_rule *rule,
			       enum iolat_base tracked, __u64 base, __u64 cfa)
{
	if (rule->saved[tracked] == IOLAT_SAVED_UNCHANGED)
		return;
	if (rule->saved[tracked] == IOLAT_SAVED_AT_CFA)
		cursor->places[tracked] = cfa + rule->saved_offset[tracked];
	else if (rule->saved[tracked] == IOLAT_SAVED_AT_BASE)
		cursor->places[tracked] = base + rule->saved_offset[tracked];
	else
		cursor->places[tracked] = IOLAT_NOWHERE;
}

static inline enum iolat_step iolat_step_call(struct iolat_cursor *cursor,
					      const struct iolat_rule *rule,
					      struct iolat_source *source)
{
	__u64 base, cfa, address;

	if ((rule->flags & IOLAT_STARTS_THREAD) && cursor->interrupted) {
		__u64 result;

		if (!iolat_read_register(cursor, source, 0, &result))
			return IOLAT_STEP_FAILED;
		if (!result)
			return IOLAT_STEP_OUTERMOST;
	}
	if (!iolat_read_base(cursor, rule, source, &base))
		return IOLAT_STEP_FAILED;
	cfa = base;
	if (rule->kind == IOLAT_RULE_INDIRECT &&
	    !iolat_read_word(cursor, source, base + rule->slot_offset, &cfa))
		return IOLAT_STEP_FAILED;
	cfa += rule->cfa_offset;

	if (rule->flags & IOLAT_RETURN_IN_REGISTER) {
		if (!cursor->interrupted ||
		    !iolat_read_register(cursor, source, rule->return_offset, &address))
			return IOLAT_STEP_FAILED;
	} else if (!iolat_read_word(cursor, source, cfa + rule->return_offset, &address)) {
		return IOLAT_STEP_FAILED;
	}
	iolat_track(cursor, rule, IOLAT_BASE_FRAME, base, cfa);
	iolat_track(cursor, rule, IOLAT_BASE_SPARE, base, cfa);
	cursor->sp_unknown = false;
	return iolat_return_to(cursor, address, cfa);
}

static inline enum iolat_step iolat_step_frame_pointer(struct iolat_cursor *cursor,
						       const struct iolat_rule *rule,
						       struct iolat_source *source)
{
	__u64 word = cursor->word_mask >> 32 ? 8 : 4;
	__u64 record, address;

	if (!iolat_read_tracked(cursor, source, cursor->places[IOLAT_BASE_FRAME],
				rule->base_register, &record))
		return IOLAT_STEP_FAILED;
	if ((record & (word - 1)) || (record < cursor->sp && !(rule->flags & IOLAT_SWITCHES_STACK)))
		return IOLAT_STEP_FAILED;
	if (!iolat_read_word(cursor, source, record + word, &address))
		return IOLAT_STEP_FAILED;
	cursor->places[IOLAT_BASE_FRAME] = record;
	cursor->places[IOLAT_BASE_SPARE] = IOLAT_NOWHERE;
	cursor->sp_unknown = rule->machine == IOLAT_MACHINE_ARM64;
	return iolat_return_to(cursor, address, record + 2 * word);
}

static inline enum iolat_step iolat_step_signal(struct iolat_cursor *cursor,
						const struct iolat_rule *rule,
						struct iolat_source *source)
{
	__u64 context = cursor->sp + rule->slot_offset;
	__u64 ip_slot = context + iolat_context_offset(rule->machine, IOLAT_CONTEXT_IP);
	__u64 sp_slot = context + iolat_context_offset(rule->machine, IOLAT_CONTEXT_SP);
	__u64 ip, sp;

	if (cursor->sp_unknown || !iolat_read_word(cursor, source, ip_slot, &ip) || !ip ||
	    !iolat_read_word(cursor, source, sp_slot, &sp))
		return IOLAT_STEP_FAILED;
	cursor->ip = ip;
	cursor->sp = sp;
	cursor->places[IOLAT_BASE_FRAME] = IOLAT_IN_REGISTER;
	cursor->places[IOLAT_BASE_SPARE] = IOLAT_IN_REGISTER;
	cursor->context = context;
	cursor->context_machine = rule->machine;
	cursor->interrupted = true;
	return IOLAT_STEP_CALLER;
}

/* Depends only on the first ip and sp and on the values it reads, and reads only what it needs. */
static inline enum iolat_step iolat_step(struct iolat_cursor *cursor, const struct iolat_rule *rule,
					 struct iolat_source *source)
{
	if (rule->kind == IOLAT_RULE_DIRECT || rule->kind == IOLAT_RULE_INDIRECT)
		return iolat_step_call(cursor, rule, source);
	if (rule->kind == IOLAT_RULE_FRAME_POINTER)
		return iolat_step_frame_pointer(cursor, rule, source);
	if (rule->kind == IOLAT_RULE_SIGNAL)
		return iolat_step_signal(cursor, rule, source);
	return rule->kind == IOLAT_RULE_OUTERMOST ? IOLAT_STEP_OUTERMOST : IOLAT_STEP_FAILED;
}

#endif
