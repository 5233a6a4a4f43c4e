/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's DWARF, indexed one compilation unit at a time as addresses ask for it. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/worker/object.h"

struct debug_info;

/* A call that the compiler described. */
struct call_site {
	uint64_t return_address;
	bool is_tail_call;
	Dwarf_Die die;
};

void debug_info_free(struct debug_info *info);

[[nodiscard]] bool debug_unit_at(struct object *object, uint64_t address, Dwarf_Die *unit);
/* The out-of-line function whose code holds @address. */
[[nodiscard]] bool debug_function_at(struct object *object, uint64_t address, Dwarf_Die *function);
/* An address in @function's code. An abstract function is sought in the unit that holds @near. */
[[nodiscard]] bool debug_function_code(struct object *object, uint64_t near, Dwarf_Die *function,
				       uint64_t *address);
/* Of struct call_site, with those of the functions inlined into @function. Owned by @object. */
const GArray *debug_call_sites(struct object *object, Dwarf_Die *function);
/* Follows the attribute @name to another DIE. */
[[nodiscard]] bool debug_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *target);

/* The linkage name if there is one, else the plain name, else null. */
const char *debug_symbol_name(Dwarf_Die *function);

/*
 * Appends a struct found_frame for each function at @address, inlined ones first, with names that
 * may be mangled or null. Appends none if the DWARF does not cover it.
 */
void debug_name_address(struct object *object, uint64_t address, GArray *frames);
