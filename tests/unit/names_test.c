// SPDX-License-Identifier: GPL-2.0-only
/* Names, lines and the split between a program and its runtime. */
#include <inttypes.h>
#include <string.h>

#include "binaries.h"
#include "symbols/worker/names.h"
#include "symbols/worker/runtime.h"

/* The addresses just before each return address, where stacks are named. */
static char *call_addresses(const char *path)
{
	return shell_output("objdump -d --no-show-raw-insn -j .text '%s' | awk '"
			    "after && sub(/:$/, \"\", $1) { print $1 } "
			    "{ after = $2 == \"call\" || $2 == \"bl\" }' | "
			    "while read at; do printf '%%x\\n' $((0x$at - 1)); done",
			    path);
}

/* One "FILE:LINE" a line, for each frame at each address. */
static char *our_lines(const char *path, const char *addresses)
{
	struct object *object = open_object(path);
	g_autoptr(GArray) frames = found_frames_new();
	GString *text = g_string_new(nullptr);

	for (char *next = (char *)addresses; *next; next++)
		name_address(object, g_ascii_strtoull(next, &next, 16), frames);
	for (size_t i = 0; i < frames->len; i++) {
		const struct found_frame *frame = &g_array_index(frames, struct found_frame, i);

		if (frame->source_file)
			g_string_append_printf(text, "%s:%u\n", basename(frame->source_file),
					       frame->source_line);
	}
	object_free(object);
	return g_string_free(text, false);
}

static void lines_and_inlined_frames_match_addr2line(void **state)
{
	static const char *const programs[] = { "callers", "streams" };

	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
		const char *path = test_program(programs[i]);
		g_autofree char *addresses = call_addresses(path);
		g_autofree char *ours = our_lines(path, addresses);
		g_autofree char *theirs =
			shell_output("echo '%s' | grep . | addr2line -i -s -e '%s' | "
				     "cut -d ' ' -f 1 | grep -v '?'",
				     addresses, path);

		assert_true(strlen(theirs) > 500);
		assert_string_equal(ours, theirs);
	}
}

static void assert_named(struct symbols *symbols, const char *path, const char *symbol,
			 const char *name, uint8_t flags)
{
	struct frame frame =
		name_offset(symbols, add_file(symbols, path), function_offset(path, symbol));

	assert_string_equal(frame.function, name);
	assert_int_equal(frame.flags, flags);
}

static void names_are_those_that_users_know(void **state)
{
	const char *program = test_program("callers-static");

	assert_named(*state, program, "__libc_write", "write", FRAME_RUNTIME);
	assert_named(*state, program, "_IO_fwrite", "fwrite", FRAME_RUNTIME);
	assert_named(*state, test_program("streams"), "_ZN7journal6WriterIiE6appendERKi",
		     "journal::Writer<int>::append", 0);
}

/* With no debug data, every function of a static program is still on the right side. */
static void static_c_library_is_told_by_symbol(void **state)
{
	shell("strip -g --keep-file-symbols -o program '%s'", test_program("callers-static"));
	assert_named(*state, "program", "new_do_write", "new_do_write", FRAME_RUNTIME);
	assert_named(*state, "program", "sysmalloc", "sysmalloc", FRAME_RUNTIME);
	assert_named(*state, "program", "start_thread", "start_thread", FRAME_RUNTIME);
	assert_named(*state, "program", "main", "main", 0);
	assert_named(*state, "program", "through_stdio", "through_stdio", 0);
	assert_named(*state, "program", "plugin_sync", "plugin_sync", 0);
}

static void standard_libraries_are_told_by_name(void **state)
{
	assert_true(is_runtime_function("std::basic_filebuf<char>::overflow", nullptr));
	assert_true(is_runtime_function("<&std::fs::File as std::io::Write>::write", nullptr));
	assert_true(is_runtime_function("<&mut W as core::fmt::Write>::write_str", nullptr));
	assert_true(is_runtime_function("<std::fs::File>::sync_all", nullptr));
	assert_true(is_runtime_function("read", "/usr/include/x86_64-linux-gnu/bits/unistd.h"));
	assert_false(is_runtime_function("<app::Log as std::io::Write>::write", nullptr));
	assert_false(is_runtime_function("<std::fs::File as app::Store>::keep", nullptr));
	assert_false(is_runtime_function("app::keep<std::string>", nullptr));
	assert_false(is_runtime_function("core::Engine::run", "/src/core/engine.cc"));

	assert_true(is_go_standard("os.(*File).Sync"));
	assert_true(is_go_standard("internal/poll.(*FD).Fsync"));
	assert_true(is_go_standard("slices.Sort[go.shape.struct { a/b.c }]"));
	assert_false(is_go_standard("main.main"));
	assert_false(is_go_standard("app/store.Put"));
	assert_false(is_go_standard("go.etcd.io/bbolt.fdatasync"));
}

static void stripped_function_has_one_name(void **state)
{
	const char *program = test_program("callers");
	uint64_t offset = function_offset(program, "tail_calls");
	g_autofree char *start = shell_output("nm '%s' | grep ' tail_calls$'", program);
	g_autofree char *name =
		g_strdup_printf("stripped+0x%" PRIx64, g_ascii_strtoull(start, nullptr, 16));

	shell("strip -o stripped '%s'", program);
	struct binary *binary = add_file(*state, "stripped");

	assert_string_equal(name_offset(*state, binary, offset).function, name);
	assert_string_equal(name_offset(*state, binary, offset + 40).function, name);
	assert_int_equal(name_offset(*state, binary, offset).flags, FRAME_UNNAMED);
}

static void go_lines_match_its_own_tool(void **state)
{
	const char *path = test_program("journal-go");
	g_autofree char *addresses = call_addresses(path);
	struct object *object = open_object(path);

	assert_true(g_file_set_contents("addresses", addresses, -1, nullptr));
	g_autofree char *text =
		shell_output("GOCACHE=$PWD/cache go tool addr2line '%s' <addresses", path);
	g_auto(GStrv) lines = g_strsplit_set(text, "\n", 0);
	char **line = lines;

	for (char *next = addresses; *next; next++, line += 2) {
		g_autoptr(GArray) frames = found_frames_new();

		name_address(object, g_ascii_strtoull(next, &next, 16), frames);
		const struct found_frame *inner = &g_array_index(frames, struct found_frame, 0);
		g_autofree char *source =
			g_strdup_printf("%s:%u", inner->source_file, inner->source_line);

		assert_string_equal(inner[frames->len - 1].function, line[0]);
		assert_string_equal(source, line[1]);
	}
	assert_true(line - lines > 10000);
	object_free(object);
}

static void debug_package_is_found(void **state)
{
	g_autofree char *tar = symbols_debug_package("/usr/bin/tar");
	g_autofree char *libc = symbols_debug_package("/usr/bin/getent");

	assert_string_equal(tar, "tar-dbgsym");
	assert_string_equal(libc, "libc6-dbg");
	assert_null(symbols_debug_package("/opt/tar"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_and_inlined_frames_match_addr2line),
		symbols_test(names_are_those_that_users_know),
		symbols_test(static_c_library_is_told_by_symbol),
		cmocka_unit_test(standard_libraries_are_told_by_name),
		symbols_test(stripped_function_has_one_name),
		symbols_test(go_lines_match_its_own_tool),
		cmocka_unit_test(debug_package_is_found),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
