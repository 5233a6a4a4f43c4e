/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells where each of an FDE's instructions ends and what it changes. libdw knows to what. */
#pragma once

#include <stdint.h>

enum cfi_effect {
	CFI_UNKNOWN,
	CFI_NOTHING,
	CFI_ADVANCES,
	CFI_SETS_REGISTER,
	CFI_SETS_CFA,
	CFI_SETS_CFA_BASE,
	CFI_SETS_CFA_OFFSET,
	CFI_REMEMBERS,
	CFI_RESTORES,
};

struct cfi_step {
	enum cfi_effect effect;
	uint64_t operand; /* the register, or the distance in units of the code's alignment */
	const uint8_t *next;
};

/* @at is before @end. An instruction that is cut short is unknown. */
struct cfi_step cfi_step_read(const uint8_t *at, const uint8_t *end);
