/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the rows that libdw computes from .eh_frame into rules. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/worker/object.h"

/* The DWARF numbers of the IOLAT_TRACKED_BASES. */
const int *tracked_registers(enum iolat_machine machine);
/* Returns the rule at the start of @range, and shortens @range to where that holds. */
struct iolat_rule translate_cfi_row(Dwarf_CFI *cfi, enum iolat_machine machine,
				    struct range *range);
