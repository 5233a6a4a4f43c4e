// SPDX-License-Identifier: GPL-2.0-only
/*
 * time_symbols STACKS BINARY...
 * Prints the milliseconds that starting the worker and compiling every table take, the tables'
 * size in bytes, and the milliseconds that naming so many random stacks in the first binary takes.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "iolat_unwind_table.h"
#include "symbols/symbols.h"

static double milliseconds_since(int64_t start)
{
	return (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND;
}

/* As in a program, the outer frames repeat and the inner ones vary. */
static void name_stacks(struct symbols *symbols, struct binary *binary,
			const struct iolat_table *table, long count)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct raw_frame stack[13] = {};
	uint64_t start = (uint64_t)table->first_page << IOLAT_PAGE_BITS;

	for (long i = 0; i < count; i++) {
		for (size_t j = 0; j < (i ? 2 : G_N_ELEMENTS(stack)); j++) {
			stack[j].binary = binary;
			stack[j].offset =
				start +
				g_rand_int_range(random, 0, table->page_count << IOLAT_PAGE_BITS);
		}
		symbols_name_stack(symbols, stack, G_N_ELEMENTS(stack));
	}
}

int main(int argc, char **argv)
{
	int64_t start = g_get_monotonic_time();
	struct symbols *symbols = symbols_new(nullptr);
	g_autoptr(GBytes) table = nullptr;
	struct binary *binary = nullptr;
	size_t bytes = 0;

	if (!symbols || argc < 3)
		return 2;
	for (int i = argc - 1; i >= 2; i--) {
		g_clear_pointer(&table, g_bytes_unref);
		binary = symbols_add_binary(symbols, open(argv[i], O_RDONLY), argv[i], getpid());
		table = symbols_unwind_table(symbols, binary);
		bytes += g_bytes_get_size(table);
	}
	printf("%.1f %zu ", milliseconds_since(start), bytes);
	start = g_get_monotonic_time();
	name_stacks(symbols, binary, g_bytes_get_data(table, nullptr),
		    strtol(argv[1], nullptr, 10));
	printf("%.1f\n", milliseconds_since(start));
	symbols_free(symbols);
	return 0;
}
