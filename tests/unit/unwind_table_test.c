// SPDX-License-Identifier: GPL-2.0-only
/* The table compiler against readelf, on the C library of each architecture. */
#include <stdio.h>
#include <string.h>

#include "binaries.h"
#include "symbols/worker/eh_frame.h"
#include "symbols/worker/rules.h"

struct library {
	const char *path;
	const char *stack;
	const char *frame;
};

static const struct library x86_64 = { "/usr/x86_64-linux-gnu/lib/libc.so.6", "rsp", "rbp" };
static const struct library x86_32 = { "/usr/i686-linux-gnu/lib/libc.so.6", "esp", "ebp" };
static const struct library arm64 = { "/usr/aarch64-linux-gnu/lib/libc.so.6", "sp", "x29" };

static const struct iolat_rule *rule_at(const struct object *object, GBytes *table,
					uint64_t address)
{
	const GElf_Phdr *segment = object_segment_at(object, address);

	return iolat_table_find(g_bytes_get_data(table, nullptr),
				address - segment->p_vaddr + segment->p_offset);
}

/* Each line: address, CFA, and the places of the frame pointer and the return address. */
static char **readelf_rows(const struct library *library)
{
	g_autofree char *text =
		shell_output("readelf -wN -wF %s | sed 's/ ([a-z0-9]*)//g' | awk '"
			     "/ CIE / { end = \"\" } / FDE / { end = $NF; sub(/.*[.]/, \"\", end) }"
			     "$1 == \"LOC\" { fp = ra = 0; for (i = 3; i <= NF; i++) "
			     "{ if ($i == \"%s\") fp = i; if ($i == \"ra\") ra = i } }"
			     "$2 ~ /^(%s|%s)[+]/ && $1 \"\" < end \"\" "
			     "{ print $1, $2, fp ? $fp : \"u\", ra ? $ra : \"u\" }'",
			     library->path, library->frame, library->stack, library->frame);

	return g_strsplit_set(g_strchomp(text), "\n", 0);
}

static void rules_match_readelf(void **state)
{
	const struct library *library = *state;
	struct object *object = open_object(library->path);
	g_autoptr(GBytes) table = compile_unwind_table(object);
	g_auto(GStrv) rows = readelf_rows(library);

	assert_true(iolat_table_valid(g_bytes_get_data(table, nullptr), g_bytes_get_size(table)));
	assert_true(g_strv_length(rows) > 10000);
	for (char **row = rows; *row; row++) {
		g_auto(GStrv) fields = g_strsplit_set(*row, " ", 0);
		const char *cfa = fields[1], *frame = fields[2], *return_address = fields[3];
		const struct iolat_rule *rule =
			rule_at(object, table, g_ascii_strtoull(fields[0], nullptr, 16));

		if (rule->kind == IOLAT_RULE_OUTERMOST && !strcmp(return_address, "u"))
			continue;
		g_autofree char *our_cfa = g_strdup_printf(
			"%s%+d", rule->base == IOLAT_BASE_STACK ? library->stack : library->frame,
			rule->cfa_offset);
		bool frame_is_saved = rule->saved[IOLAT_BASE_FRAME] == IOLAT_SAVED_AT_CFA;
		bool return_is_saved = !(rule->flags & IOLAT_RETURN_IN_REGISTER);

		if (rule->kind != IOLAT_RULE_DIRECT || strcmp(cfa, our_cfa) != 0 ||
		    frame_is_saved != (*frame == 'c') ||
		    return_is_saved != (*return_address == 'c') ||
		    (frame_is_saved && rule->saved_offset[0] != strtol(frame + 1, nullptr, 10)) ||
		    (return_is_saved &&
		     rule->return_offset != strtol(return_address + 1, nullptr, 10)))
			fail_msg("readelf has %s; ours is of kind %d, %s", *row, rule->kind,
				 our_cfa);
	}
	object_free(object);
}

static size_t count_rules(const struct library *library, bool (*matches)(const struct iolat_rule *))
{
	struct object *object = open_object(library->path);
	g_autoptr(GBytes) bytes = compile_unwind_table(object);
	const struct iolat_table *table = g_bytes_get_data(bytes, nullptr);
	size_t count = 0;

	for (size_t i = 0; i < table->row_count; i++)
		count += matches(
			&iolat_table_rules(table)[iolat_table_rows(table)[i] & IOLAT_RULE_MASK]);
	object_free(object);
	return count;
}

static bool starts_thread(const struct iolat_rule *rule)
{
	return rule->kind == IOLAT_RULE_DIRECT && (rule->flags & IOLAT_STARTS_THREAD);
}

static void clone_has_rules(void **state)
{
	assert_in_range(count_rules(&x86_64, starts_thread), 2, 3);
	assert_in_range(count_rules(&x86_32, starts_thread), 2, 3);
	assert_in_range(count_rules(&arm64, starts_thread), 1, 3);
}

static void startup_functions_have_rules(void **state)
{
	static const char *const functions[] = { "_init", "_fini", "frame_dummy",
						 "__do_global_dtors_aux" };
	const char *path = test_program("callers");
	struct object *object = open_object(path);
	g_autoptr(GBytes) table = compile_unwind_table(object);
	struct iolat_rule entry = *iolat_table_find(g_bytes_get_data(table, nullptr),
						    function_offset(path, "main") - 1);

	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		const struct iolat_rule *rule = iolat_table_find(
			g_bytes_get_data(table, nullptr), function_offset(path, functions[i]) - 1);

		assert_int_equal(rule->kind, IOLAT_RULE_DIRECT);
		assert_int_equal(rule->cfa_offset, entry.cfa_offset);
		assert_int_equal(rule->return_offset, entry.return_offset);
	}
	object_free(object);
}

/* The vDSO's rules are read off its instructions. In the C library they can be checked. */
static void arm64_instructions_give_the_cfi(void **state)
{
	struct object *object = open_object(arm64.path);
	g_autoptr(GBytes) from_cfi = compile_unwind_table(object);
	const GArray *fdes = eh_frame_functions(object);
	size_t same = 0, total = 0;

	for (size_t i = 0; i < fdes->len; i += 50) {
		struct range function = g_array_index(fdes, struct fde, i).range;
		struct table_builder *builder = table_builder_new(object);

		add_arm64_code_rules(builder, object, &function.start, 1);
		g_autoptr(GBytes) from_code = table_builder_finish(builder);

		for (uint64_t at = function.start; at < function.end; at += 4) {
			const struct iolat_rule *ours = rule_at(object, from_code, at);
			const struct iolat_rule *cfi = rule_at(object, from_cfi, at);

			if (ours->kind == IOLAT_RULE_NONE || cfi->base != IOLAT_BASE_STACK)
				continue;
			total++;
			same += ours->cfa_offset == cfi->cfa_offset &&
				ours->return_offset == cfi->return_offset;
		}
	}
	/* They differ where both the register and its slot hold the return address. */
	assert_true(total > 2000);
	assert_in_range(same, total * 97 / 100, total);
	object_free(object);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		{ "x86_64_matches_readelf", rules_match_readelf, .initial_state = (void *)&x86_64 },
		{ "i386_matches_readelf", rules_match_readelf, .initial_state = (void *)&x86_32 },
		{ "arm64_matches_readelf", rules_match_readelf, .initial_state = (void *)&arm64 },
		cmocka_unit_test(clone_has_rules),
		cmocka_unit_test(startup_functions_have_rules),
		cmocka_unit_test(arm64_instructions_give_the_cfi),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
