// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "store_fixture.h"

static void durations_read_as_people_type_them(void **state)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} good[] = {
		{ "250us", 250'000 },
		{ "250 µs", 250'000 },
		{ " 10MS ", 10'000'000 },
		{ "1.5s", 1'500'000'000 },
		{ ".5", 500'000'000 },
		{ "2m", 120 * NS_PER_S },
		{ "3", 3 * NS_PER_S },
		{ "1m30s", 90 * NS_PER_S },
		{ "1 Hour", 3600 * NS_PER_S },
		{ "0", 0 },
		{ "0.0001ns", 1 },
		{ "0.3ms", 300'000 },
	};
	static const char *const bad[] = { "",	    " ",    "ms",   "-1",	    "1x",
					   "1.2.3", "1 2",  "1m30", "nan",	    "inf",
					   "1e3",   "0x10", "1,5s", "999999999999h" };
	uint64_t ns;

	for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
		assert_true(parse_duration(good[i].text, &ns, nullptr));
		assert_int_equal(ns, good[i].ns);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		assert_false(parse_duration(bad[i], &ns, nullptr));
}

static void sizes_read_as_people_type_them(void **state)
{
	static const char *const same[] = { "64M",    "64m",	  "64 MB",  "64MiB",
					    "65536k", "67108864", "0.0625G" };
	uint64_t bytes;

	for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
		assert_true(parse_size(same[i], &bytes, nullptr));
		assert_int_equal(bytes, 64 << 20);
	}
	assert_false(parse_size("64ms", &bytes, nullptr));
}

static void a_printed_duration_is_short_and_reads_back(void **state)
{
	for (uint64_t ns = 1; ns < 1000 * 3600 * NS_PER_S; ns += ns / 97 + 1) {
		struct figure figure = format_duration(ns);
		uint64_t read;

		assert_in_range(strlen(figure.text), 2, 5);
		assert_true(parse_duration(figure.text, &read, nullptr));
		assert_in_range(read, ns - ns / 19, ns + ns / 19);
	}
	assert_string_equal(format_count(1'234'567).text, "1,234,567");
	assert_string_equal(format_size(4096).text, "4.0 KiB");
}

static void any_bytes_become_harmless_text_that_fits(void **state)
{
	static const char *const pieces[] = { "a",    "\033", "\n", "\xff",   "\xc2",
					      "\x9b", "日",   "é",  "\u202e", "\177" };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (size_t round = 0; round < 3000; round++) {
		g_autoptr(GString) raw = g_string_new(nullptr);

		for (size_t i = 0; i < round % 12; i++)
			g_string_append(raw, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);

		g_autofree char *safe = text_for_terminal(raw->str);
		g_autofree char *cut = text_fit(safe, round % 7, round % 2 ? CUT_END : CUT_START);

		assert_true(g_utf8_validate(safe, -1, nullptr) &&
			    g_utf8_validate(cut, -1, nullptr));
		assert_true(text_width(cut) <= round % 7);
		for (const char *p = safe; *p; p = g_utf8_next_char(p))
			assert_true(g_unichar_isprint(g_utf8_get_char(p)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_read_as_people_type_them),
		cmocka_unit_test(sizes_read_as_people_type_them),
		cmocka_unit_test(a_printed_duration_is_short_and_reads_back),
		cmocka_unit_test(any_bytes_become_harmless_text_that_fits),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
