// SPDX-License-Identifier: GPL-2.0-only
/*
 * Damaged binaries through the worker's code. It runs here, on a copy in the heap and not in a
 * process of its own, so that the sanitizers see every stray read and leak.
 */
#include <string.h>

#include "binaries.h"
#include "symbols/worker/names.h"
#include "symbols/worker/rules.h"
#include "symbols/worker/symbol_table.h"

struct seed {
	const char *program;
	const char *known_as;
	unsigned long usual_runs; /* of 10,000 */
};

struct victim {
	const struct seed *seed;
	uint8_t *bytes;
	size_t size;
	GArray *parts;	   /* the struct range of offsets of each header and each section */
	GArray *functions; /* their struct range of addresses */
	GRand *random;
};

static uint64_t pick(GRand *random, const GArray *ranges, uint64_t reach)
{
	struct range range =
		g_array_index(ranges, struct range, g_rand_int_range(random, 0, ranges->len));

	return range.start + g_rand_int_range(random, 0, MIN(range.end - range.start, reach));
}

static void add_range(GArray *ranges, uint64_t start, uint64_t size)
{
	if (size)
		g_array_append_vals(ranges, &(struct range){ start, start + size }, 1);
}

static void survey(struct victim *victim, const char *path)
{
	struct object *object = open_object(path);
	const GElf_Ehdr *file = &object->header;
	const GArray *symbols = object_symbols(object);
	GElf_Shdr header;

	victim->bytes = g_memdup2(object->image, victim->size = object->size);
	add_range(victim->parts, 0, file->e_phoff + file->e_phnum * file->e_phentsize);
	add_range(victim->parts, file->e_shoff, file->e_shnum * file->e_shentsize);
	for (Elf_Scn *section = nullptr; (section = elf_nextscn(object->elf, section));) {
		if (gelf_getshdr(section, &header)->sh_type != SHT_NOBITS)
			add_range(victim->parts, header.sh_offset, header.sh_size);
		if (header.sh_flags & SHF_EXECINSTR)
			add_range(victim->functions, header.sh_addr, header.sh_size);
	}
	for (size_t i = 0; i < symbols->len; i++) {
		struct range range = g_array_index(symbols, struct symbol, i).range;

		add_range(victim->functions, range.start, range.end - range.start);
	}
	object_free(object);
}

static struct object *find_no_library(const struct library_finder *finder,
				      const struct object *user, const char *name)
{
	return nullptr;
}

/* Returns whether the damaged file still gave rules. */
static bool read_all(const struct victim *victim, uint8_t *bytes, size_t size)
{
	struct object *object = object_new(elf_memory((char *)bytes, size), victim->seed->known_as);

	if (!object)
		return false;
	g_autoptr(GBytes) table = compile_unwind_table(object);
	g_autoptr(GArray) frames = found_frames_new();
	g_autofree char *supplement_id = nullptr;
	const struct iolat_table *rules = g_bytes_get_data(table, nullptr);
	struct code_place callee = { object, pick(victim->random, victim->functions, 1) };

	assert_true(iolat_table_valid(rules, g_bytes_get_size(table)));
	g_free(elf_build_id(object->elf));
	object_supplement_link(object, &supplement_id);
	for (int i = 0; i < 16; i++) {
		struct code_place caller = { object, pick(victim->random, victim->functions, -1) };

		name_address(object, caller.address, frames);
		name_tail_calls(caller, callee, &(struct library_finder){ find_no_library },
				frames);
	}
	for (size_t i = 0; i < frames->len; i++)
		assert_non_null(g_array_index(frames, struct found_frame, i).function);
	object_free(object);
	return rules->row_count;
}

static bool damage_and_read(const struct victim *victim)
{
	static const uint8_t extremes[] = { 0, 1, 0x7f, 0x80, 0xff };
	GRand *random = victim->random;
	size_t size = g_rand_int(random) % 32 ? victim->size : 1 + pick(random, victim->parts, -1);
	g_autofree uint8_t *bytes = g_memdup2(victim->bytes, size);

	for (int edits = 1 << g_rand_int_range(random, 0, 5); edits--;) {
		size_t at = pick(random, victim->parts, g_rand_boolean(random) ? 512 : -1) % size;
		size_t length = g_rand_int(random) % 8 ? 1 : MIN(8, size - at);

		memset(bytes + at,
		       g_rand_boolean(random) ? (int)g_rand_int(random) :
						extremes[g_rand_int(random) % sizeof(extremes)],
		       length);
	}
	return read_all(victim, bytes, size);
}

static void damage_is_survived(void **state)
{
	const struct seed *seed = *state;
	g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct range));
	g_autoptr(GArray) functions = g_array_new(false, false, sizeof(struct range));
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct victim victim = { seed, .parts = parts, .functions = functions, .random = random };
	unsigned long runs = fuzz_runs(10000) * seed->usual_runs / 10000, with_rules = 0;

	survey(&victim, seed->program[0] == '/' ? seed->program : test_program(seed->program));
	for (unsigned long run = 0; run < runs; run++)
		with_rules += damage_and_read(&victim);
	assert_in_range(with_rules, runs / 2, runs);
	g_free(victim.bytes);
}

int main(void)
{
	static const struct seed seeds[] = {
		{ "callers", "callers", 4000 },
		{ "libplugin.so", "libc.so.6", 3500 },
		{ "/usr/aarch64-linux-gnu/lib/libBrokenLocale.so.1", "[vdso]", 1200 },
		{ "/usr/i686-linux-gnu/lib/libBrokenLocale.so.1", "libc.so.6", 1200 },
		{ "streams", "streams", 50 },
		{ "journal-go", "journal-go", 50 },
	};
	struct CMUnitTest tests[G_N_ELEMENTS(seeds)];

	for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
		tests[i] = (struct CMUnitTest){ seeds[i].program, damage_is_survived,
						.initial_state = (void *)&seeds[i] };
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
