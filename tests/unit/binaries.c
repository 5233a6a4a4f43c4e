// SPDX-License-Identifier: GPL-2.0-only
#include "binaries.h"

#include <fcntl.h>
#include <unistd.h>

const char *test_program(const char *name)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", nullptr);
	g_autofree char *relative = g_strconcat("../../programs/", name, nullptr);
	g_autofree char *path = g_canonicalize_filename(relative, self);

	return g_intern_string(path);
}

char *shell_output(const char *format, ...)
{
	va_list arguments;
	char *output;
	int status;

	va_start(arguments, format);
	g_autofree char *command = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	assert_true(g_spawn_sync(nullptr, (char *[]){ "/bin/sh", "-ec", command, nullptr }, nullptr,
				 G_SPAWN_DEFAULT, nullptr, nullptr, &output, nullptr, &status,
				 nullptr));
	if (status)
		fail_msg("failed: %s", command);
	return output;
}

static int open_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		fail_msg("cannot open %s", path);
	return fd;
}

struct object *open_object(const char *path)
{
	struct object *object = object_new(elf_from_fd(open_file(path)), path);

	assert_non_null(object);
	return object;
}

unsigned long fuzz_runs(unsigned long usual)
{
	const char *runs = g_getenv("IOLAT_FUZZ_RUNS");

	return runs ? g_ascii_strtoull(runs, nullptr, 10) : usual;
}

int symbols_setup(void **state)
{
	g_autofree char *folder = g_dir_make_tmp("iolat-test-XXXXXX", nullptr);

	g_unsetenv("DEBUGINFOD_URLS");
	*state = symbols_new(nullptr);
	return !*state || !folder || chdir(folder);
}

int symbols_teardown(void **state)
{
	symbols_free(*state);
	shell("rm -r \"$(pwd | grep /iolat-test-)\"");
	return chdir("/");
}

struct binary *add_file(struct symbols *symbols, const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, nullptr);

	return symbols_add_binary(symbols, open_file(path), absolute, getpid());
}

uint64_t function_offset(const char *path, const char *function)
{
	g_autofree char *offset = shell_output(
		"objdump -F --disassemble='%s' '%s' | sed -n 's/.*(File Offset: 0x\\(.*\\)):$/\\1/p'",
		function, path);

	if (!*offset)
		fail_msg("%s has no function %s", path, function);
	return g_ascii_strtoull(offset, nullptr, 16) + 1;
}

struct frame name_offset(struct symbols *symbols, struct binary *binary, uint64_t offset)
{
	const GArray *frames =
		symbols_name_stack(symbols, &(struct raw_frame){ binary, offset }, 1);

	assert_true(frames->len > 0);
	return g_array_index(frames, struct frame, frames->len - 1);
}
