// SPDX-License-Identifier: GPL-2.0-only
/* Finding debug files and perf maps, and refusing what is put in their place. */
#include <string.h>
#include <unistd.h>

#include "binaries.h"

/* Leaves ./program stripped, with a debuglink to ./program.debug. */
static void split_program(const char *options)
{
	shell("objcopy %s '%s' program; objcopy --only-keep-debug program program.debug;"
	      "objcopy --strip-all --add-gnu-debuglink=program.debug program",
	      options, test_program("callers"));
}

static struct frame name_save(struct symbols *symbols)
{
	return name_offset(symbols, add_file(symbols, "program"),
			   function_offset(test_program("callers"), "save"));
}

static bool is_found(struct symbols *symbols)
{
	struct frame frame = name_save(symbols);

	if (frame.flags & FRAME_UNNAMED)
		return false;
	assert_string_equal(frame.function, "save");
	assert_string_equal(basename(frame.source_file), "callers.c");
	return true;
}

/* Moves a debug file to where its build ID leads in ./debug. */
static void file_by_build_id(const char *path)
{
	shell("id=$(readelf -n %s 2>&1 | sed -n 's/.*Build ID: //p'); rest=${id#??};"
	      "folder=debug/.build-id/${id%%$rest}; mkdir -p $folder; mv %s $folder/$rest.debug",
	      path, path);
}

static void found_by_debuglink(void **state)
{
	split_program("");
	assert_true(is_found(*state));
	shell("mkdir -m 700 .debug; chmod 600 program.debug; mv program.debug .debug");
	assert_true(is_found(*state));
}

static void checksum_stands_in_for_build_id(void **state)
{
	split_program("-R .note.gnu.build-id");
	assert_true(is_found(*state));
	shell("echo >>program.debug");
	assert_false(is_found(*state));
}

static void found_by_build_id(void **state)
{
	split_program("");
	file_by_build_id("program.debug");
	assert_false(is_found(*state));
	symbols_add_debug_directory(*state, "debug");
	assert_true(is_found(*state));
}

static void supplement_names_inlined_functions(void **state)
{
	shell("echo '#include <stdlib.h>\nint main(int c, char **v) { return atoi(*v) + 1; }' >a.c;"
	      "gcc-12 -O2 -g a.c -o a; cp a b; dwz -m common -M /nowhere a b");
	file_by_build_id("common");
	symbols_add_debug_directory(*state, "debug");
	struct raw_frame frame = { add_file(*state, "a"), function_offset("a", "main") + 16 };
	const GArray *frames = symbols_name_stack(*state, &frame, 1);

	assert_int_equal(frames->len, 2);
	assert_string_equal(g_array_index(frames, struct frame, 0).function, "atoi");
}

static void server_is_asked_only_if_named(void **state)
{
	g_autofree char *folder = g_get_current_dir();
	g_autofree char *url = g_strconcat("file://", folder, nullptr);
	g_autofree char *cache = g_strconcat(folder, "/cache", nullptr);

	split_program("");
	shell("id=$(readelf -n program | sed -n 's/.*Build ID: //p'); mkdir -p buildid/$id;"
	      "mv program.debug buildid/$id/debuginfo; chmod -R a+rwX .");
	assert_false(is_found(*state));
	g_setenv("DEBUGINFOD_URLS", url, true);
	g_setenv("DEBUGINFOD_CACHE_PATH", cache, true);
	symbols_free(*state);
	*state = symbols_new(nullptr);
	assert_true(is_found(*state));
}

static void recorded_frame_is_named_later(void **state)
{
	/* Not position-independent, so that its addresses differ from its file offsets. */
	shell("echo 'int main(void) { return 0; }' >a.c; gcc-12 -g -no-pie a.c -o whole;"
	      "objcopy --only-keep-debug whole a.debug; strip -o program whole");
	struct frame frame =
		name_offset(*state, add_file(*state, "program"), function_offset("whole", "main"));
	g_autofree char *build_id = g_strdup(frame.build_id);
	struct frame recorded = { "?", "/gone", build_id, .offset = frame.offset };
	struct frame wrong = { "?", "/gone", "../../a", .offset = frame.offset };

	shell("rm whole program");
	file_by_build_id("a.debug");
	symbols_add_debug_directory(*state, "debug");
	const GArray *frames = symbols_name_recorded(*state, &recorded);

	assert_non_null(frames);
	assert_string_equal(g_array_index(frames, struct frame, 0).function, "main");
	assert_string_equal(g_array_index(frames, struct frame, 0).module, "/gone");
	assert_int_equal(g_array_index(frames, struct frame, 0).source_line, 1);
	assert_null(symbols_name_recorded(*state, &wrong));
	wrong.build_id = "0123456789";
	assert_null(symbols_name_recorded(*state, &wrong));
}

static void impostors_are_refused(void **state)
{
	split_program("");
	shell("mv program.debug real; ln -s real program.debug");
	assert_false(is_found(*state));
	shell("rm program.debug; mkfifo program.debug");
	assert_false(is_found(*state));
	shell("rm program.debug; cp '%s' program.debug", test_program("streams"));
	assert_false(is_found(*state));
	shell("truncate -s 1T program.debug");
	assert_false(is_found(*state));
	shell("mv real program.debug");
	assert_true(is_found(*state));
}

static const char *jit_name(struct symbols *symbols, struct binary *jit, uint64_t address)
{
	return name_offset(symbols, jit, address).function;
}

static void perf_map_grows(void **state)
{
	g_autofree char *map = g_strdup_printf("/tmp/perf-%d.map", getpid());
	struct binary *jit = symbols_add_jit(*state, getpid(), getpid(), getuid());

	assert_string_equal(jit_name(*state, jit, 0x1010), "[jit]");
	shell("mkfifo %s", map);
	assert_string_equal(jit_name(*state, jit, 0x1010), "[jit]");
	shell("echo 1000 20 linked >real; ln -sf $PWD/real %s", map);
	assert_string_equal(jit_name(*state, jit, 0x1010), "[jit]");
	shell("rm %s; printf '1000 20 JS:*first a.js:1\\nnonsense\\n0x2000 0x10 sec' >%s", map,
	      map);
	assert_string_equal(jit_name(*state, jit, 0x1010), "JS:*first a.js:1");
	assert_string_equal(jit_name(*state, jit, 0x1020), "[jit]");
	assert_string_equal(jit_name(*state, jit, 0x2000), "[jit]");
	shell("printf 'ond\\n1008 10 moved\\n' >>%s", map);
	assert_string_equal(jit_name(*state, jit, 0x2000), "second");
	assert_string_equal(jit_name(*state, jit, 0x1010), "moved");
	shell("truncate -s 1T %s; printf '\\n3000 8 last\\n' >>%s; rm %s", map, map, map);
	assert_string_equal(jit_name(*state, jit, 0x3000), "last");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		symbols_test(found_by_debuglink),
		symbols_test(checksum_stands_in_for_build_id),
		symbols_test(found_by_build_id),
		symbols_test(supplement_names_inlined_functions),
		symbols_test(server_is_asked_only_if_named),
		symbols_test(recorded_frame_is_named_later),
		symbols_test(impostors_are_refused),
		symbols_test(perf_map_grows),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
