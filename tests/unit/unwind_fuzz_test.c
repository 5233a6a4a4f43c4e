// SPDX-License-Identifier: GPL-2.0-only
/* Hostile tables and stacks. The sanitizers judge memory and arithmetic. */
#include <string.h>

#include "binaries.h"
#include "iolat_unwind.h"

static constexpr uint64_t STACK = 0x7000'0000;
static constexpr uint32_t CODE_BYTES = 4 << IOLAT_PAGE_BITS;

struct iolat_source {
	uint64_t stack[128];
	uint64_t registers[IOLAT_REGISTERS];
	unsigned int reads;
};

static GRand *random_numbers;

static bool iolat_source_memory(struct iolat_source *source, __u64 address, __u64 *value)
{
	source->reads++;
	if (address - STACK > sizeof(source->stack) - sizeof(*value))
		return false;
	memcpy(value, (char *)source->stack + (address - STACK), sizeof(*value));
	return true;
}

static bool iolat_source_register(struct iolat_source *source, __u32 number, __u64 *value)
{
	source->reads++;
	*value = source->registers[number];
	return true;
}

static __u64 iolat_source_code_address(__u64 address)
{
	return address;
}

static uint32_t below(uint32_t limit)
{
	return g_rand_int(random_numbers) % limit;
}

static int32_t hostile_offset(void)
{
	static const int32_t extremes[] = { INT32_MIN, INT32_MAX, -1, 1 };

	return below(16) ? 8 * ((int32_t)below(8) - 2) : extremes[below(4)];
}

static uint64_t hostile_word(void)
{
	if (!below(16))
		return (uint64_t)hostile_offset() << 32 * below(2);
	return below(3) ? below(CODE_BYTES) : STACK + 8 * below(128);
}

static struct iolat_rule hostile_rule(void)
{
	return (struct iolat_rule){
		.kind = below(2) ? IOLAT_RULE_DIRECT : below(IOLAT_RULE_KINDS),
		.flags = below(4) ? 0 : below(256),
		.base = below(2) ? IOLAT_BASE_STACK : below(IOLAT_BASES),
		.base_register = below(IOLAT_REGISTERS),
		.saved = { below(5), below(5) },
		.machine = below(IOLAT_MACHINES),
		.cfa_offset = hostile_offset(),
		.slot_offset = hostile_offset(),
		.return_offset = hostile_offset(),
		.saved_offset = { hostile_offset(), hostile_offset() },
	};
}

/* Well formed but for its rules, until some of its bytes are overwritten. */
static struct iolat_table *hostile_table(size_t *size)
{
	uint32_t rows_per_page = 1 + below(8);
	struct iolat_table header = { 0, 4, 4 * rows_per_page, 1 + below(4) };

	*size = iolat_table_size(&header);
	struct iolat_table *table = g_malloc(*size);

	*table = header;
	for (uint32_t i = 0; i <= header.page_count; i++)
		table->words[i] = i * rows_per_page;
	for (uint32_t i = 0; i < header.row_count; i++)
		((uint32_t *)iolat_table_rows(table))[i] =
			below(1 << IOLAT_PAGE_BITS) << IOLAT_RULE_BITS | below(header.rule_count);
	for (uint32_t i = 0; i < header.rule_count; i++)
		((struct iolat_rule *)iolat_table_rules(table))[i] = hostile_rule();
	while (!below(2))
		((uint8_t *)table)[below(*size)] = below(2) ? 0xff : below(256);
	if (!below(32)) {
		*size = 1 + below(*size);
		table = g_realloc(table, *size);
	}
	return table;
}

static int walk(const struct iolat_table *table)
{
	struct iolat_source source;
	struct iolat_cursor cursor;
	int frames = 1;

	for (size_t i = 0; i < G_N_ELEMENTS(source.stack); i++)
		source.stack[i] = source.registers[i % IOLAT_REGISTERS] = hostile_word();
	iolat_cursor_init(&cursor, below(CODE_BYTES), below(8) ? STACK + 64 : hostile_word(),
			  !below(4));
	for (; frames < IOLAT_MAX_FRAMES; frames++) {
		source.reads = 0;
		enum iolat_step step =
			iolat_step(&cursor, iolat_table_find(table, cursor.ip), &source);

		assert_in_range(source.reads, 0, IOLAT_MAX_STEP_READS);
		if (step != IOLAT_STEP_CALLER)
			break;
	}
	return frames;
}

static void every_walk_is_bounded(void **state)
{
	unsigned long runs = fuzz_runs(50000), accepted = 0, long_walks = 0;

	random_numbers = g_rand_new_with_seed(1);
	for (unsigned long run = 0; run < runs; run++) {
		size_t size;
		g_autofree struct iolat_table *table = hostile_table(&size);

		if (!iolat_table_valid(table, size))
			continue;
		accepted++;
		long_walks += walk(table) == IOLAT_MAX_FRAMES;
	}
	assert_in_range(accepted, runs / 4, runs - runs / 10);
	assert_true(long_walks > 0);
	g_rand_free(random_numbers);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_walk_is_bounded) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
