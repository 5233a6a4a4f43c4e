// SPDX-License-Identifier: GPL-2.0-only
/* Compiles a binary's table, with rules for the well-known code that .eh_frame leaves out. */
#include "symbols/worker/rules.h"

#include <string.h>

#include "symbols/worker/eh_frame.h"
#include "symbols/worker/symbol_table.h"

/* From @address to the next function that .eh_frame describes; empty inside such a function. */
static struct range gap_from(struct object *object, uint64_t address)
{
	const GArray *functions = eh_frame_functions(object);
	size_t rank = ranges_rank(functions, address);

	if (ranges_find(functions, address))
		return (struct range){};
	if (rank == functions->len)
		return (struct range){ address, UINT64_MAX };
	return (struct range){ address, g_array_index(functions, struct fde, rank).range.start };
}

/* The loader runs the libraries' constructors from its entry code. */
static void add_loader_entry(struct table_builder *builder, struct object *object)
{
	constexpr uint64_t longest_entry_code = 256;
	struct range gap = gap_from(object, object->header.e_entry);

	if (gap.end - gap.start <= longest_entry_code && gap.start &&
	    !object_segment_of_type(object, PT_INTERP) &&
	    object_exports_prefix(object, "_rtld_global"))
		table_builder_add(builder, gap,
				  &(struct iolat_rule){ .kind = IOLAT_RULE_OUTERMOST });
}

static void add_stack_rule(struct table_builder *builder, const struct object *object,
			   uint64_t start, uint64_t size, int32_t cfa_offset)
{
	struct iolat_rule rule = rule_from_stack(object->machine, cfa_offset);

	table_builder_add(builder, (struct range){ start, start + size }, &rule);
}

/* Only GNU ld on x86 describes its PLT. A stub's jump has pushed nothing. */
static void add_plt(struct table_builder *builder, struct object *object)
{
	constexpr uint64_t entry_size = 16;
	constexpr uint64_t arm64_header_size = 32;
	constexpr uint64_t x86_jump_and_push_size = 11;
	GElf_Shdr plt;
	size_t available;

	if (!elf_find_section(object->elf, ".plt", &plt) || !gap_from(object, plt.sh_addr).end ||
	    !object_bytes(object, plt.sh_addr, &available) || plt.sh_size > available)
		return;
	if (object->machine == IOLAT_MACHINE_ARM64) {
		bool has_header = object_segment_of_type(object, PT_DYNAMIC);
		uint64_t skipped = has_header ? MIN(arm64_header_size, plt.sh_size) : 0;

		add_stack_rule(builder, object, plt.sh_addr + skipped, plt.sh_size - skipped, 0);
		return;
	}
	for (uint64_t at = 0; at < plt.sh_size; at += entry_size) {
		if (object->machine == IOLAT_MACHINE_X86_64 &&
		    object_has_bytes(object, plt.sh_addr + at, "\xff\x25", 2))
			add_stack_rule(builder, object, plt.sh_addr + at,
				       MIN(x86_jump_and_push_size, plt.sh_size - at), 8);
	}
}

static uint64_t first_pointer(const struct object *object, const GElf_Shdr *array)
{
	return object_number(object, array->sh_addr, object_word_size(object));
}

static void add_first_instruction(struct table_builder *builder, struct object *object,
				  uint64_t function)
{
	int32_t pushed = object->machine == IOLAT_MACHINE_ARM64 ? 0 : object_word_size(object);

	if (gap_from(object, function).start)
		add_stack_rule(builder, object, function, 1, pushed);
}

/* The C runtime's functions are the first of a binary to run, so they often fault its code in. */
static void add_startup_functions(struct table_builder *builder, struct object *object)
{
	GElf_Shdr section;

	if (elf_find_section(object->elf, ".init", &section))
		add_first_instruction(builder, object, section.sh_addr);
	if (elf_find_section(object->elf, ".fini", &section))
		add_first_instruction(builder, object, section.sh_addr);
	if (elf_find_section(object->elf, ".init_array", &section))
		add_first_instruction(builder, object, first_pointer(object, &section));
	if (elf_find_section(object->elf, ".fini_array", &section))
		add_first_instruction(builder, object, first_pointer(object, &section));
}

/* From `mov sp, bp` to the `ret` that follows `pop bp` or `leave`. */
static void add_x86_framed_code(struct table_builder *builder, struct object *object,
				struct range code)
{
	struct iolat_rule rule = rule_from_frame_pointer(object->machine);
	uint64_t start = 0;

	for (uint64_t at = code.start; at < code.end; at++) {
		if (!start && object_has_bytes(object, at, "\x89\xe5", 2))
			start = at + 2;
		if (start && (object_has_bytes(object, at, "\x5d\xc3", 2) ||
			      object_has_bytes(object, at, "\xc9\xc3", 2))) {
			table_builder_add(builder, (struct range){ start, at + 1 }, &rule);
			return;
		}
	}
}

/* GCC's __do_global_dtors_aux, first in .fini_array, runs a library's C++ destructors. */
static void add_destructor_runner(struct table_builder *builder, struct object *object)
{
	constexpr uint64_t longest_runner = 96;
	GElf_Shdr array;

	if (!elf_find_section(object->elf, ".fini_array", &array))
		return;
	uint64_t entry = first_pointer(object, &array);
	struct range gap = gap_from(object, entry);

	if (!gap.start)
		return;
	if (object->machine == IOLAT_MACHINE_ARM64) {
		add_arm64_code_rules(builder, object, &entry, 1);
		return;
	}
	gap.end = MIN(gap.end, entry + longest_runner);
	add_x86_framed_code(builder, object, gap);
}

/* V8's builtins are a megabyte of generated code, which keeps frame pointers as its JIT does. */
static void add_v8_builtins(struct table_builder *builder, struct object *object)
{
	constexpr uint64_t smallest_blob = 512 << 10;
	const GArray *functions = eh_frame_functions(object);
	struct iolat_rule rule = rule_from_frame_pointer(object->machine);

	for (size_t i = 1; i < functions->len; i++) {
		const struct fde *next = &g_array_index(functions, struct fde, i);
		struct range gap = { next[-1].range.end, next->range.start };

		if (gap.start < gap.end && gap.end - gap.start >= smallest_blob &&
		    object_exports_prefix(object, "_ZN2v8"))
			table_builder_add(builder, gap, &rule);
	}
}

/* The kernel discards the .eh_frame of its arm64 vDSO. */
static void add_arm64_vdso(struct table_builder *builder, struct object *object)
{
	/* In struct rt_sigframe: a siginfo, ucontext up to its mcontext, and fault_address. */
	constexpr int32_t first_register = 128 + 176 + 8;
	const GArray *symbols = object_symbols(object);
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(uint64_t));
	struct iolat_rule signal = {
		.kind = IOLAT_RULE_SIGNAL,
		.machine = IOLAT_MACHINE_ARM64,
		.slot_offset = first_register,
	};

	for (size_t i = 0; i < symbols->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
		uint64_t start = symbol->range.start;

		/* A handler returns to its first instruction, and is looked up just before it. */
		if (!strcmp(symbol->name, "__kernel_rt_sigreturn"))
			table_builder_add(builder, (struct range){ start - 4, start + 8 }, &signal);
		else
			g_array_append_val(entries, start);
	}
	add_arm64_code_rules(builder, object, (uint64_t *)entries->data, entries->len);
}

/* The C functions of the i386 vDSO have frame pointers in place of .eh_frame entries. */
static void add_i386_vdso(struct table_builder *builder, struct object *object)
{
	struct iolat_rule rule = rule_from_frame_pointer(IOLAT_MACHINE_I386);
	const GArray *functions = eh_frame_functions(object);
	GElf_Shdr text;

	if (!elf_find_section(object->elf, ".text", &text))
		return;
	for (size_t i = 0; i <= functions->len; i++) {
		struct range gap =
			gap_from(object, i ? g_array_index(functions, struct fde, i - 1).range.end :
					     text.sh_addr);

		gap.end = MIN(gap.end, text.sh_addr + text.sh_size);
		table_builder_add(builder, gap, &rule);
	}
}

GBytes *compile_unwind_table(struct object *object)
{
	struct table_builder *builder = table_builder_new(object);
	bool is_vdso = !strcmp(object->path, "[vdso]");

	if (is_vdso && object->machine == IOLAT_MACHINE_ARM64)
		add_arm64_vdso(builder, object);
	if (is_vdso && object->machine == IOLAT_MACHINE_I386)
		add_i386_vdso(builder, object);
	if (object->machine != IOLAT_MACHINES) {
		add_go_rules(builder, object);
		add_loader_entry(builder, object);
		add_plt(builder, object);
		add_startup_functions(builder, object);
		add_destructor_runner(builder, object);
		add_v8_builtins(builder, object);
		add_cfi_rules(builder, object);
	}
	return table_builder_finish(builder);
}
