// SPDX-License-Identifier: GPL-2.0-only
/* The screen's table sorts only as far as it must. Wherever it is read, a whole sort must agree. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "screen/tab.h"

struct row {
	uint64_t figure, serial;
	const char *name;
	bool idle;
};

static const struct table_column columns[] = {
	{ "FIGURE", LOOK_COUNT, 0, offsetof(struct row, figure) },
	{ "NAME", LOOK_NAME, 0, offsetof(struct row, name), .name = string_at },
	{ "SERIAL", LOOK_NUMBER, 0, offsetof(struct row, serial) },
};

static bool is_idle(const void *row)
{
	return ((const struct row *)row)->idle;
}

static int expected_order(const void *first, const void *second, void *data)
{
	const struct row *a = *(struct row *const *)first, *b = *(struct row *const *)second;
	const struct table *table = data;
	int order = *table->sort_title == 'N' ? strcmp(a->name, b->name) :
						(int)b->figure - (int)a->figure;

	return a->idle != b->idle ? a->idle - b->idle : table->reversed ? -order : order;
}

static void check_random_table(GRand *random)
{
	static const char *const names[] = { "read", "Readv", "write", "", "fsync", "thread" };
	[[gnu::cleanup(table_clear)]] struct table table;
	int count = g_rand_int_range(random, 1, 400);
	g_autofree struct row *rows = g_new(struct row, count);
	g_autoptr(GPtrArray) expected = g_ptr_array_new();

	table_init(&table);
	table_add_columns(&table, columns, G_N_ELEMENTS(columns));
	table.is_idle = is_idle;
	table.sort_title = columns[g_rand_boolean(random)].title;
	table.reversed = g_rand_boolean(random);
	g_string_assign(table.search, g_rand_boolean(random) ? "reAD" : "");
	for (int i = 0; i < count; i++) {
		rows[i] = (struct row){ g_rand_int_range(random, 0, 30), i,
					names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))],
					!g_rand_int_range(random, 0, 5) };
		g_ptr_array_add(table.rows, &rows[i]);
		if (strcasestr(rows[i].name, table.search->str))
			g_ptr_array_add(expected, &rows[i]);
	}
	/* This sort is stable. */
	g_ptr_array_sort_with_data(expected, expected_order, &table);

	table_arrange(&table);
	assert_int_equal(table.shown->len, expected->len);
	if (!expected->len)
		return;

	size_t followed = g_rand_int_range(random, 0, expected->len);

	table_select(&table, table_identity(&table, expected->pdata[followed]));
	assert_int_equal(table.selected, followed);
	for (int reads = 0; reads < 50; reads++) {
		size_t at = g_rand_int_range(random, 0, expected->len);

		assert_ptr_equal(table_row(&table, at), expected->pdata[at]);
	}
	assert_null(table_row(&table, expected->len));
}

static void agrees_with_a_whole_sort(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 500; round++)
		check_random_table(random);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(agrees_with_a_whole_sort) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
