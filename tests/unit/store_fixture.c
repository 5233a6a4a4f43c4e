// SPDX-License-Identifier: GPL-2.0-only
#include "store_fixture.h"

#include <unistd.h>

struct store_writer *fixture_writer(const char *path)
{
	struct watch_description watch = { "test", 0, 10 * NS_PER_MS, NS_PER_S };
	struct store_writer *writer = store_writer_new(path, false, &watch, nullptr);

	assert_non_null(writer);
	return writer;
}

void fixture_end_interval(struct store_writer *writer)
{
	assert_true(store_end_interval(writer, nullptr));
}

void fixture_close(struct store_writer *writer)
{
	assert_true(store_writer_close(writer, nullptr));
}

struct actor fixture_actor(int thread)
{
	return (struct actor){ (uint64_t)thread, (uint64_t)thread, 100 + thread, 100 + thread,
			       "test" };
}

stack_id fixture_stack(struct store_writer *writer, const char *function)
{
	const struct frame frames[] = {
		{ "syscall", "/lib/libc.so.6", .flags = FRAME_RUNTIME },
		{ function, "/bin/test", .source_file = "/src/test.c", .source_line = 7 },
		{ "main", "/bin/test" },
	};

	return store_add_stack(writer, frames, G_N_ELEMENTS(frames), true);
}

void fixture_calls(struct store_writer *writer, int thread, struct call call, uint64_t count,
		   uint64_t ns, enum iolat_wait wait, uint64_t wait_ns)
{
	struct iolat_bucket bucket = { iolat_bucket_of(ns), count };
	struct call_row row = {
		fixture_actor(thread),
		call,
		call.error ? count : 0,
		{ count, call.class <= CLASS_WRITE ? count * 4096 : 0, count * ns, ns, ns, &bucket,
		  1 },
		ns >= 10 * NS_PER_MS ? count : 0,
	};

	row.wait_ns[wait] = count * wait_ns;
	store_add_calls(writer, &row);
}

uint64_t fixture_lost(struct query *query, const char *kind)
{
	struct loss_list lost = query_lost(query);

	for_each_item(loss, lost)
		if (g_str_equal(loss->kind, kind))
			return loss->count;
	fail_msg("there is no kind of loss %s", kind);
	return 0;
}

char *fixture_path(void)
{
	g_autofree char *folder = g_dir_make_tmp("iolat-test-XXXXXX", nullptr);

	return g_build_filename(folder, "test.iolat", nullptr);
}

void fixture_remove(char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);

	unlink(path);
	assert_int_equal(rmdir(folder), 0);
	g_free(path);
}
