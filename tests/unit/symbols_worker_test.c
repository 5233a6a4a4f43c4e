// SPDX-License-Identifier: GPL-2.0-only
/* The worker has no privileges, and its failures cost no more than one binary's names. */
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "binaries.h"
#include "symbols/binary.h"

static const char *name_main(struct symbols *symbols, struct binary *binary, int into)
{
	static uint64_t offset;

	offset = offset ?: function_offset(test_program("callers"), "main");
	return name_offset(symbols, binary, offset + into).function;
}

static char *worker_status(const struct symbols *symbols, const char *field)
{
	return shell_output("pid=$(awk '/^Pid:/ { print $2 }' /proc/%d/fdinfo/%d);"
			    "awk '/^%s:/ { printf $2 }' /proc/$pid/status",
			    getpid(), symbols->worker.pidfd, field);
}

static void worker_has_no_privileges(void **state)
{
	g_autofree char *uid = worker_status(*state, "Uid");
	g_autofree char *capabilities = worker_status(*state, "CapPrm");
	g_autofree char *no_new_privileges = worker_status(*state, "NoNewPrivs");
	g_autofree char *seccomp = worker_status(*state, "Seccomp");

	assert_string_not_equal(uid, "0");
	assert_string_equal(capabilities, "0000000000000000");
	assert_string_equal(no_new_privileges, "1");
	assert_string_equal(seccomp, "2");
}

static void dead_or_stuck_worker_is_replaced(void **state)
{
	struct symbols *symbols = *state;
	struct binary *binary = add_file(symbols, test_program("callers"));

	assert_string_equal(name_main(symbols, binary, 0), "main");
	assert_false(pidfd_send_signal(symbols->worker.pidfd, SIGKILL, nullptr, 0));
	assert_string_equal(name_main(symbols, binary, 1), "main");
	symbols_set_timeout(symbols, 1000);
	assert_false(pidfd_send_signal(symbols->worker.pidfd, SIGSTOP, nullptr, 0));
	assert_string_equal(name_main(symbols, binary, 2), "main");
	assert_int_equal(symbols->worker_failures, 2);
	assert_int_equal(binary->trust, TRUST_ALL);
}

/* Reading a mapped file that has been cut short raises SIGBUS. */
static void crash_is_blamed_on_one_binary(void **state)
{
	struct symbols *symbols = *state;

	shell("cp '%s' victim", test_program("callers"));
	struct binary *good = add_file(symbols, test_program("callers"));
	struct binary *victim = add_file(symbols, "victim");
	uint64_t offset = function_offset("victim", "save");
	struct raw_frame stack[] = { { good, offset }, { victim, offset }, { good, offset + 1 } };

	assert_string_equal(name_main(symbols, victim, 0), "main");
	assert_false(truncate("victim", 0));
	const struct frame *frames = (void *)symbols_name_stack(symbols, stack, 3)->data;

	assert_int_equal(symbols->worker_failures, 1);
	assert_string_equal(frames[0].function, "save");
	assert_true(g_str_has_prefix(frames[1].function, "victim+0x"));
	assert_non_null(frames[2].source_file);
}

static void other_files_give_empty_tables(void **state)
{
	int pipe_ends[2];

	shell("printf '\\177ELF' >huge; truncate -s 1T huge");
	assert_false(pipe(pipe_ends));
	struct binary *binaries[] = {
		symbols_add_binary(*state, pipe_ends[0], "/fifo", getpid()),
		symbols_add_binary(*state, -1, "/unopened", getpid()),
		add_file(*state, "huge"),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(binaries); i++) {
		g_autoptr(GBytes) bytes = symbols_unwind_table(*state, binaries[i]);
		const struct iolat_table *table = g_bytes_get_data(bytes, nullptr);

		assert_true(iolat_table_valid(table, g_bytes_get_size(bytes)));
		assert_int_equal(table->row_count, 0);
		assert_int_equal(name_offset(*state, binaries[i], 1).flags, FRAME_UNNAMED);
	}
	close(pipe_ends[1]);
}

static size_t count_descriptors(void)
{
	g_autofree char *count = shell_output("ls /proc/%d/fd | wc -l", getpid());

	return g_ascii_strtoull(count, nullptr, 10);
}

static void thousands_of_binaries_stay_bounded(void **state)
{
	struct symbols *symbols = *state;
	struct binary *binaries[3000];
	size_t before = count_descriptors();

	for (size_t i = 0; i < G_N_ELEMENTS(binaries); i++)
		binaries[i] = add_file(symbols, test_program("callers"));
	assert_in_range(count_descriptors(), before, before + 300);
	for (size_t i = 0; i < G_N_ELEMENTS(binaries); i++) {
		if (i < 256)
			assert_string_equal(name_main(symbols, binaries[i], 0), "main");
		symbols_remove(symbols, binaries[i]);
	}
	for (size_t i = 0; i < 600; i++) {
		struct binary *binary = add_file(symbols, test_program("callers"));

		assert_string_equal(name_main(symbols, binary, 0), "main");
	}
	assert_in_range(symbols->loaded.length, 1, 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		symbols_test(worker_has_no_privileges),
		symbols_test(dead_or_stuck_worker_is_replaced),
		symbols_test(crash_is_blamed_on_one_binary),
		symbols_test(other_files_give_empty_tables),
		symbols_test(thousands_of_binaries_stay_bounded),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
