// SPDX-License-Identifier: GPL-2.0-only
/*
 * A function that ends by jumping to another leaves no frame. DWARF lists each call's target, so
 * the chains of such jumps that lead from a call to the frame below it can be enumerated. What
 * all the chains share, at their start and at their end, is certain.
 */
#include <dwarf.h>

#include "symbols/worker/debug_info.h"
#include "symbols/worker/names.h"
#include "symbols/worker/symbol_table.h"

static constexpr size_t MAX_CHAIN = 16;
static constexpr unsigned int MAX_JUMPS_TRIED = 4096;

struct jump {
	struct code_place place;
	const void *function;
	bool line_varies; /* the chains leave this function from different places */
};

struct chain {
	struct jump jumps[MAX_CHAIN];
	size_t length;
};

struct search {
	const struct library_finder *libraries;
	struct code_place callee;
	const struct symbol *callee_symbol;
	unsigned int jumps_tried;
	struct chain current;

	size_t chains_found;
	struct chain first;
	/* How many jumps, from either end of the first chain, all the others share. */
	size_t shared_head;
	size_t shared_tail;
};

static bool merge_jump(struct jump *kept, const struct jump *other)
{
	if (kept->function != other->function)
		return false;
	kept->line_varies |= kept->place.address != other->place.address;
	return true;
}

/* The end of an open chain is a jump through a pointer, which may lead anywhere. */
static void record_chain(struct search *search, bool is_open)
{
	struct chain *first = &search->first, *other = &search->current;
	size_t head = 0, tail = 0;

	if (!search->chains_found++) {
		*first = *other;
		search->shared_head = search->shared_tail = other->length;
	}
	while (head < MIN(search->shared_head, other->length) &&
	       merge_jump(&first->jumps[head], &other->jumps[head]))
		head++;
	while (!is_open && tail < MIN(search->shared_tail, other->length) &&
	       merge_jump(&first->jumps[first->length - 1 - tail],
			  &other->jumps[other->length - 1 - tail]))
		tail++;
	search->shared_head = head;
	search->shared_tail = tail;
}

static bool find_by_name(const struct search *search, struct object *user, const char *name,
			 struct code_place *target)
{
	g_autoptr(GPtrArray) needed = object_needed_libraries(user);

	for (size_t i = 0; i <= needed->len; i++) {
		struct object *object =
			i ? search->libraries->find(search->libraries, user, needed->pdata[i - 1]) :
			    user;
		const struct symbol *symbol = object ? symbol_by_name(object, name) : nullptr;

		if (symbol && !(i && symbol->is_local)) {
			*target = (struct code_place){ object, symbol->range.start };
			return true;
		}
	}
	return false;
}

static bool is_on_chain(const struct chain *chain, const void *function)
{
	for (size_t i = 0; i < chain->length; i++) {
		if (chain->jumps[i].function == function)
			return true;
	}
	return false;
}

enum target_kind {
	TARGET_CALLEE,
	TARGET_FUNCTION,
	TARGET_POINTER,
	TARGET_UNDESCRIBED
};

static enum target_kind find_target(const struct search *search, struct code_place from,
				    Dwarf_Die call, struct code_place *target, Dwarf_Die *function)
{
	const struct code_place *callee = &search->callee;
	Dwarf_Die origin;

	if ((!debug_reference(&call, DW_AT_call_origin, &origin) &&
	     !debug_reference(&call, DW_AT_abstract_origin, &origin)) ||
	    dwarf_tag(&origin) != DW_TAG_subprogram)
		return TARGET_POINTER;
	const char *name = debug_symbol_name(&origin);

	if (name && search->callee_symbol &&
	    symbol_answers_to(callee->object, search->callee_symbol, name))
		return TARGET_CALLEE;
	target->object = from.object;
	if (!debug_function_code(from.object, from.address, &origin, &target->address) &&
	    !(name && find_by_name(search, from.object, name, target)))
		return TARGET_UNDESCRIBED;
	if (!debug_function_at(target->object, target->address, function))
		return TARGET_UNDESCRIBED;
	if (target->object == callee->object && dwarf_haspc(function, callee->address) > 0)
		return TARGET_CALLEE;
	return TARGET_FUNCTION;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_CHAIN deep
static void follow_call(struct search *search, struct code_place from, Dwarf_Die call)
{
	struct chain *chain = &search->current;
	struct code_place target;
	Dwarf_Die function;
	enum target_kind kind = find_target(search, from, call, &target, &function);

	if (kind == TARGET_UNDESCRIBED ||
	    (kind == TARGET_FUNCTION && is_on_chain(chain, function.addr)))
		return;
	if (kind != TARGET_FUNCTION || chain->length == MAX_CHAIN ||
	    search->jumps_tried >= MAX_JUMPS_TRIED) {
		record_chain(search, kind != TARGET_CALLEE);
		return;
	}
	const GArray *sites = debug_call_sites(target.object, &function);

	for (size_t i = 0; i < sites->len; i++) {
		const struct call_site *site = &g_array_index(sites, struct call_site, i);
		struct code_place place = { target.object, site->return_address - 1 };

		if (!site->is_tail_call)
			continue;
		search->jumps_tried++;
		chain->jumps[chain->length++] = (struct jump){ place, function.addr };
		follow_call(search, place, site->die);
		chain->length--;
	}
}

static void name_jump(const struct jump *jump, GArray *frames)
{
	size_t first = frames->len;

	name_address(jump->place.object, jump->place.address, frames);
	if (jump->line_varies) {
		g_array_remove_range(frames, first, frames->len - 1 - first);
		struct found_frame *frame = &g_array_index(frames, struct found_frame, first);

		g_clear_pointer(&frame->source_file, g_free);
		frame->source_line = 0;
	}
	for (size_t i = first; i < frames->len; i++)
		g_array_index(frames, struct found_frame, i).flags |= FRAME_TAIL_CALL;
}

void name_tail_calls(struct code_place caller, struct code_place callee,
		     const struct library_finder *libraries, GArray *frames)
{
	struct search search = {
		.libraries = libraries,
		.callee = callee,
		.callee_symbol = symbol_at(callee.object, callee.address),
	};
	Dwarf_Die function;

	if (!debug_function_at(caller.object, caller.address, &function))
		return;
	const GArray *sites = debug_call_sites(caller.object, &function);

	for (size_t i = 0; i < sites->len; i++) {
		const struct call_site *site = &g_array_index(sites, struct call_site, i);

		if (site->return_address == caller.address + 1 && !site->is_tail_call) {
			follow_call(&search, caller, site->die);
			break;
		}
	}
	for (size_t i = search.first.length; i--;) {
		if (i < search.shared_head || search.first.length - i <= search.shared_tail)
			name_jump(&search.first.jumps[i], frames);
	}
}
