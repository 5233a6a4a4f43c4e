// SPDX-License-Identifier: GPL-2.0-only
/* Functions, inlined ones included, and their source lines, from DWARF. */
#include <dwarf.h>

#include "symbols/worker/debug_info.h"
#include "symbols/worker/found_frame.h"

static const char *string_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static const char *linkage_name(Dwarf_Die *function)
{
	return string_attribute(function, DW_AT_linkage_name) ?:
		       string_attribute(function, DW_AT_MIPS_linkage_name);
}

const char *debug_symbol_name(Dwarf_Die *function)
{
	return linkage_name(function) ?: string_attribute(function, DW_AT_name);
}

static bool is_c_unit(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

/* Moves @scope to its child that is or holds @target. A DIE's children follow it in memory. */
static bool descend_towards(Dwarf_Die *scope, const Dwarf_Die *target)
{
	Dwarf_Die next;

	if (dwarf_child(scope, scope))
		return false;
	while (!dwarf_siblingof(scope, &next) && next.addr > scope->addr &&
	       next.addr <= target->addr)
		*scope = next;
	return scope->addr < target->addr;
}

/* A C++ function that only its own file sees has no linkage name to tell its namespace. */
static char *qualified_name(Dwarf_Die function, const char *name)
{
	GString *qualified = g_string_new(nullptr);
	Dwarf_Die scope;

	for (unsigned int hops = 0; hops < MAX_INLINE_DEPTH; hops++) {
		if (!debug_reference(&function, DW_AT_abstract_origin, &scope) &&
		    !debug_reference(&function, DW_AT_specification, &scope))
			break;
		function = scope;
	}
	if (dwarf_diecu(&function, &scope, nullptr, nullptr) && !is_c_unit(&scope)) {
		while (descend_towards(&scope, &function)) {
			const char *part = dwarf_diename(&scope);

			if (!part && dwarf_tag(&scope) == DW_TAG_namespace)
				part = "(anonymous namespace)";
			if (part)
				g_string_append_printf(qualified, "%s::", part);
		}
	}
	return g_string_free(g_string_append(qualified, name), false);
}

static char *inlined_name(Dwarf_Die *function)
{
	const char *name = linkage_name(function);

	if (name)
		return g_strdup(name);
	name = string_attribute(function, DW_AT_name);
	return name ? qualified_name(*function, name) : nullptr;
}

static void set_source(struct found_frame *frame, Dwarf_Die *unit, const char *file, uint32_t line)
{
	const char *directory = string_attribute(unit, DW_AT_comp_dir);

	if (!file || !line)
		return;
	frame->source_line = line;
	if (g_path_is_absolute(file))
		directory = "/";
	if (directory && g_path_is_absolute(directory))
		frame->source_file = g_canonicalize_filename(file, directory);
	else
		frame->source_file = g_strdup(file);
}

static void set_source_of_address(struct found_frame *frame, Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	int line;

	if (row && !dwarf_lineno(row, &line))
		set_source(frame, unit, dwarf_linesrc(row, nullptr, nullptr), line);
}

static void set_source_of_call(struct found_frame *frame, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Word file = number_attribute(inlined, DW_AT_call_file);
	Dwarf_Files *files;

	if (!dwarf_getsrcfiles(unit, &files, nullptr))
		set_source(frame, unit, dwarf_filesrc(files, file, nullptr, nullptr),
			   number_attribute(inlined, DW_AT_call_line));
}

/* Moves @scope to the block or inlined call in it that holds @address. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope)) {
		int tag = dwarf_tag(scope);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(scope, address) > 0)
			return true;
	}
	return false;
}

/* Fills @calls, outermost first, and returns how many there are. */
static size_t find_inlined_calls(Dwarf_Die scope, uint64_t address,
				 Dwarf_Die calls[static MAX_INLINE_DEPTH])
{
	size_t count = 0;

	while (count < MAX_INLINE_DEPTH && enter_scope(&scope, address)) {
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			calls[count++] = scope;
	}
	return count;
}

void debug_name_address(struct object *object, uint64_t address, GArray *frames)
{
	Dwarf_Die unit, function, calls[MAX_INLINE_DEPTH];
	struct found_frame frame = {};

	if (!debug_unit_at(object, address, &unit))
		return;
	set_source_of_address(&frame, &unit, address);
	if (debug_function_at(object, address, &function)) {
		for (size_t i = find_inlined_calls(function, address, calls); i--;) {
			frame.function = inlined_name(&calls[i]);
			frame.flags = FRAME_INLINED;
			/* Without its supplement, DWARF may know of a call but not its name. */
			if (frame.function)
				g_array_append_val(frames, frame);
			else
				g_free(frame.source_file);
			frame = (struct found_frame){};
			set_source_of_call(&frame, &unit, &calls[i]);
		}
		frame.function = g_strdup(debug_symbol_name(&function));
	}
	g_array_append_val(frames, frame);
}
