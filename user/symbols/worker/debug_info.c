// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/debug_info.h"

#include <dwarf.h>

static constexpr int MAX_NESTING = 200;

/* A DIE with several ranges has one of these for each. */
struct coded_die {
	struct range range;
	Dwarf_Die die;
};

struct debug_info {
	Dwarf *dwarf;
	Dwarf *supplement;
	/* Of struct coded_die. Clang writes no .debug_aranges, so libdw's own index would miss. */
	GArray *units;
	/* Both are keyed by a DIE's place in memory. */
	GHashTable *functions_by_unit;
	GHashTable *call_sites_by_function;
};

static void add_ranges(GArray *index, Dwarf_Die *die)
{
	struct coded_die entry = { .die = *die };
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		entry.range = (struct range){ start, end };
		/* The linker leaves the code that it discarded at address 0. */
		if (start && start < end)
			g_array_append_val(index, entry);
	}
}

static GHashTable *new_array_cache(void)
{
	return g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref);
}

/* libdw decompresses every section that it knows, and these are large and never read. */
static Dwarf *open_dwarf(Elf *elf)
{
	static const char *const unused[] = { ".debug_loclists", ".debug_loc", ".debug_macro",
					      ".debug_pubnames", ".debug_pubtypes" };
	GElf_Shdr header;

	for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) {
		Elf_Scn *section = elf_find_section(elf, unused[i], &header);

		header.sh_type = SHT_NOBITS;
		if (section && (header.sh_flags & SHF_COMPRESSED))
			gelf_update_shdr(section, &header);
	}
	return elf ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr;
}

static struct debug_info *object_debug_info(struct object *object)
{
	if (object->debug_info)
		return object->debug_info;
	struct debug_info *info = object->debug_info = g_new0(struct debug_info, 1);
	Dwarf_Die die;
	uint8_t type;

	info->units = g_array_new(false, false, sizeof(struct coded_die));
	info->functions_by_unit = new_array_cache();
	info->call_sites_by_function = new_array_cache();
	info->dwarf = open_dwarf(object_dwarf_file(object));
	if (!info->dwarf)
		return info;
	if (object->supplement) {
		info->supplement = open_dwarf(object->supplement);
		dwarf_setalt(info->dwarf, info->supplement);
	}
	for (Dwarf_CU *unit = nullptr;
	     !dwarf_get_units(info->dwarf, unit, &unit, nullptr, &type, &die, nullptr);) {
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_ranges(info->units, &die);
	}
	ranges_sort(info->units);
	return info;
}

void debug_info_free(struct debug_info *info)
{
	g_hash_table_unref(info->call_sites_by_function);
	g_hash_table_unref(info->functions_by_unit);
	g_array_unref(info->units);
	dwarf_end(info->dwarf);
	dwarf_end(info->supplement);
	g_free(info);
}

/* Returns whether the DIE's children are of interest too. */
typedef bool die_visitor(Dwarf_Die *die, GArray *found);

static void visit_descendants(Dwarf_Die *parent, die_visitor *visit, GArray *found)
{
	Dwarf_Die path[MAX_NESTING];
	int depth = dwarf_child(parent, &path[0]) ? -1 : 0;
	const void *last = parent->addr;

	/* DIEs lie in the order of this walk, so one that leads back is damaged. */
	while (depth >= 0 && path[depth].addr > last) {
		last = path[depth].addr;
		if (visit(&path[depth], found) && depth + 1 < MAX_NESTING &&
		    !dwarf_child(&path[depth], &path[depth + 1])) {
			depth++;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]))
			depth--;
	}
}

static bool collect_function(Dwarf_Die *die, GArray *functions)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		add_ranges(functions, die);
		/* A lambda's code is described inside the function that holds it. */
		return !dwarf_hasattr(die, DW_AT_declaration);
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_lexical_block:
		return true;
	default:
		return false;
	}
}

bool debug_unit_at(struct object *object, uint64_t address, Dwarf_Die *unit)
{
	const struct coded_die *found = ranges_find(object_debug_info(object)->units, address);

	if (found)
		*unit = found->die;
	return found;
}

/* The functions of the unit that holds @address, or null. */
static GArray *functions_near(struct object *object, uint64_t address)
{
	Dwarf_Die unit;

	if (!debug_unit_at(object, address, &unit))
		return nullptr;
	GArray *functions = g_hash_table_lookup(object->debug_info->functions_by_unit, unit.addr);

	if (!functions) {
		functions = g_array_new(false, false, sizeof(struct coded_die));
		visit_descendants(&unit, collect_function, functions);
		ranges_sort(functions);
		g_hash_table_insert(object->debug_info->functions_by_unit, unit.addr, functions);
	}
	return functions;
}

bool debug_function_at(struct object *object, uint64_t address, Dwarf_Die *function)
{
	const GArray *functions = functions_near(object, address);
	const struct coded_die *found = functions ? ranges_find(functions, address) : nullptr;

	if (found)
		*function = found->die;
	return found;
}

bool debug_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, name, &attribute), target);
}

bool debug_function_code(struct object *object, uint64_t near, Dwarf_Die *function,
			 uint64_t *address)
{
	GArray *functions = functions_near(object, near);
	Dwarf_Addr base, start, end;
	Dwarf_Die origin;

	if (dwarf_ranges(function, 0, &base, &start, &end) > 0 && start) {
		*address = start;
		return true;
	}
	for (size_t i = 0; functions && i < functions->len; i++) {
		struct coded_die *instance = &g_array_index(functions, struct coded_die, i);

		if (debug_reference(&instance->die, DW_AT_abstract_origin, &origin) &&
		    origin.addr == function->addr) {
			*address = instance->range.start;
			return true;
		}
	}
	return false;
}

static bool read_address(Dwarf_Die *die, unsigned int name, Dwarf_Addr *address)
{
	Dwarf_Attribute attribute;

	return !dwarf_formaddr(dwarf_attr(die, name, &attribute), address);
}

static bool collect_call_site(Dwarf_Die *die, GArray *sites)
{
	int tag = dwarf_tag(die);
	Dwarf_Addr address;

	if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
		return tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine;
	if (!read_address(die, DW_AT_call_return_pc, &address) &&
	    !read_address(die, DW_AT_low_pc, &address)) {
		/* Clang gives a tail call the address of its jump. */
		if (!read_address(die, DW_AT_call_pc, &address))
			return false;
		address++;
	}
	struct call_site site = {
		.return_address = address,
		.is_tail_call = dwarf_hasattr(die, DW_AT_call_tail_call) ||
				dwarf_hasattr(die, DW_AT_GNU_tail_call),
		.die = *die,
	};

	g_array_append_val(sites, site);
	return false;
}

const GArray *debug_call_sites(struct object *object, Dwarf_Die *function)
{
	GHashTable *cache = object_debug_info(object)->call_sites_by_function;
	GArray *sites = g_hash_table_lookup(cache, function->addr);

	if (!sites) {
		sites = g_array_new(false, false, sizeof(struct call_site));
		visit_descendants(function, collect_call_site, sites);
		g_hash_table_insert(cache, function->addr, sites);
	}
	return sites;
}
