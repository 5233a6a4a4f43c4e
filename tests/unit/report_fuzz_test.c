// SPDX-License-Identifier: GPL-2.0-only
/* Under the sanitizers: random arguments, and recordings damaged at random. ROUNDS scales both. */
#include "cli/options.h"
#include "render/diff.h"
#include "store/file.h"
#include "store/schema.h"
#include "store_fixture.h"

static const char recording[] = {
#embed "../recordings/version-1.iolat"
};

static int rounds(int usual)
{
	const char *factor = g_getenv("ROUNDS");

	return usual * (factor ? (int)g_ascii_strtoll(factor, nullptr, 10) : 1);
}

#define PICK(random, array) (array)[g_rand_int(random) % G_N_ELEMENTS(array)]

static void render_to_nothing(struct store *store, const struct view *view,
			      const struct format *format)
{
	g_autoptr(Query) query = query_new(store, view);
	g_autoptr(Query) other = query_new(store, view);
	FILE *out = fopen("/dev/null", "we");

	assert_true(format->render(out, query, nullptr));
	render_diff_text(out, query, other, 0);
	render_diff_json(out, query, other, 0);
	fclose(out);
}

static char *fresh_copy(void)
{
	char *path = fixture_path();

	assert_true(g_file_set_contents_full(path, recording, sizeof(recording),
					     G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
	return path;
}

static char **random_words(GRand *random)
{
	static const char *const options[] = {
		"--by",	       "--by",	 "--where", "--where",	"--sort",      "--top",
		"--from",      "--to",	 "--bands", "--format", "--histogram", "--top-down",
		"--bottom-up", "-d",	 "-e",	    "-p",	"--slow",      "--memory",
		"--comm",      "--user", "--",	    "-",	"--no-cpu",    "--by=",
	};
	static const char *const values[] = {
		"",
		"1",
		"0",
		"2s",
		"-1",
		"99999999999999999999",
		"pid,tid",
		" Stack , interval",
		"request,syscall",
		"source,module,host",
		"file=*db",
		"class!=wait",
		"interval=1*",
		"stack=main",
		"=",
		"error=",
		"file=[",
		"p99",
		"file",
		"1us,1h",
		"json",
		"\xff\033",
		"%n",
	};
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	g_strv_builder_add_many(words, "watch", "--all", nullptr);
	for (int i = g_rand_int_range(random, 1, 4); i; i--) {
		const char *option = PICK(random, options);

		g_strv_builder_add_many(words, option, PICK(random, values), nullptr);
	}
	return g_strv_builder_end(words);
}

static void any_arguments_give_a_report_or_a_refusal(void **state)
{
	static const struct command command = { "watch", .groups = UINT8_MAX };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	char *path = fresh_copy();
	g_autoptr(Store) store = store_open((const char *[]){ path, path, nullptr }, nullptr);
	int accepted = 0;

	for (int round = 0; round < rounds(2500); round++) {
		g_auto(GStrv) words = random_words(random);
		g_autoptr(GError) error = nullptr;
		struct invocation invocation;

		if (options_parse(&command, words, &invocation, &error))
			render_to_nothing(store, &invocation.view, invocation.format);
		else
			assert_non_null(strstr(error->message, "; "));
		accepted += !error;
		invocation_clear(&invocation);
	}
	assert_true(accepted > 100);
	fixture_remove(path);
}

static void damage_values(GRand *random, const char *path)
{
	static const char *const values[] = { "0",
					      "1",
					      "2",
					      "-1",
					      "NULL",
					      "9223372036854775807",
					      "4294967296",
					      "''",
					      "x'ff80'",
					      "x'0101'",
					      "x'd007ffffffffffffffffff01'",
					      "1e300" };
	const struct table *table = &PICK(random, tables);
	g_autofree char *list = table_columns(table);
	g_auto(GStrv) columns = g_strsplit(list, ",", -1);
	const char *column = columns[g_rand_int(random) % g_strv_length(columns)];
	g_autofree char *sql = g_strdup_printf(
		"PRAGMA synchronous = OFF; UPDATE %s SET %s = %s WHERE rowid %% %d = 0",
		table->name, column, PICK(random, values), g_rand_int_range(random, 1, 3));
	g_autoptr(sqlite3) database = nullptr;

	sqlite3_open(path, &database);
	sqlite3_exec(database, sql, nullptr, nullptr, nullptr);
}

static void damage_bytes(GRand *random, const char *path)
{
	FILE *file = fopen(path, "r+e");

	for (int i = g_rand_int_range(random, 1, 20); i; i--) {
		fseek(file, g_rand_int_range(random, 0, sizeof(recording)), SEEK_SET);
		fputc(g_rand_int_range(random, 0, 256), file);
	}
	fclose(file);
}

static void a_damaged_recording_gives_a_report_or_a_refusal(void **state)
{
	const struct view view = { { DIMENSION_PID, DIMENSION_STACK, DIMENSION_SOURCE,
				     DIMENSION_SYSCALL },
				   4,
				   .histogram = true,
				   .top_down = true,
				   .bottom_up = true };
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	int opened = 0;

	for (int round = 0; round < rounds(200); round++) {
		char *path = fresh_copy();
		g_autoptr(GError) error = nullptr;

		for (int i = 0; i <= round % 3; i++)
			(round % 2 ? damage_bytes : damage_values)(random, path);

		g_autoptr(Store) store = store_open((const char *[]){ path, nullptr }, &error);

		for (const struct format *format = formats; store && format->name; format++)
			render_to_nothing(store, &view, format);
		assert_true(store || strstr(error->message, path));
		opened += !error;
		fixture_remove(path);
	}
	assert_in_range(opened, rounds(20), rounds(180));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_arguments_give_a_report_or_a_refusal),
		cmocka_unit_test(a_damaged_recording_gives_a_report_or_a_refusal),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
