// SPDX-License-Identifier: GPL-2.0-only
#include "query/profile.h"
#include "query/verdict.h"
#include "store_fixture.h"

/* Times here are milliseconds of a watch that lasts a second. */
static struct store_writer *writer;
static struct query *query;

static int begin(void **state)
{
	writer = fixture_writer(nullptr);
	store_begin_interval(writer, 0, NS_PER_S);
	return 0;
}

static int end(void **state)
{
	g_clear_pointer(&query, query_free);
	fixture_close(writer);
	return 0;
}

static void thread_runs(int thread, uint64_t cpu_ms, uint64_t runqueue_ms)
{
	uint64_t cpu_ns = cpu_ms * NS_PER_MS, runqueue_ns = runqueue_ms * NS_PER_MS;

	store_add_thread_span(
		writer, &(struct thread_span){ fixture_actor(thread), 0, NS_PER_S, cpu_ns,
					       NS_PER_S - cpu_ns - runqueue_ns,
					       .runqueue_ns = runqueue_ns, .cpu_ns = cpu_ns });
}

static void thread_waits(int thread, struct call call, enum iolat_wait wait, uint64_t ms)
{
	fixture_calls(writer, thread, call, 100, ms * NS_PER_MS / 100, wait, ms * NS_PER_MS / 100);
}

static const struct verdict *verdict(void)
{
	fixture_end_interval(writer);
	query = query_new(store_writer_store(writer), &(struct view){});
	return query_verdict(query);
}

static void assert_hints(const char *kinds)
{
	struct hint_list hints = query_hints(query);
	g_autoptr(GString) found = g_string_new(nullptr);

	for_each_item(hint, hints)
		g_string_append_printf(found, "%s%s", found->len ? " " : "", hint->kind);
	assert_string_equal(found->str, kinds);
}

static void idle_threads_do_not_sway_it(void **state)
{
	thread_runs(1, 400, 0);
	for (int thread = 2; thread < 100; thread++) {
		thread_runs(thread, 1, 0);
		if (thread % 2)
			thread_waits(thread, (struct call){ 0, CLASS_WAIT, "futex" },
				     IOLAT_WAIT_FUTEX, 999);
		else
			thread_waits(thread, (struct call){ 0, CLASS_NETWORK, "accept" },
				     IOLAT_WAIT_NETWORK, 999);
	}
	assert_int_equal(verdict()->kind, VERDICT_CPU);
	assert_string_equal(query_verdict(query)->figures, "498 ms computing");
	assert_hints("");
}

static void reading_and_computing_in_turns_is_pointed_out(void **state)
{
	thread_runs(1, 400, 0);
	thread_waits(1, (struct call){ 0, CLASS_READ, "read" }, IOLAT_WAIT_DISK, 600);
	assert_int_equal(verdict()->kind, VERDICT_IO);
	assert_string_equal(query_verdict(query)->figures, "600 ms read, 400 ms computing");
	assert_hints("no_overlap");
}

static void half_a_cpu_is_starvation(void **state)
{
	thread_runs(1, 510, 490);
	assert_int_equal(verdict()->kind, VERDICT_STARVED);
}

static void a_call_that_never_returns_is_waiting(void **state)
{
	struct event stuck = { fixture_actor(1), { 0, CLASS_METADATA, "flock" }, 300 * NS_PER_MS };

	thread_runs(1, 300, 0);
	store_set_progress(writer, &stuck, IOLAT_WAIT_LOCK);
	assert_int_equal(verdict()->kind, VERDICT_WAITING);
	assert_int_equal(query_verdict(query)->blocked_ns, 700 * NS_PER_MS);
}

static void overlapping_requests_count_once(void **state)
{
	thread_runs(1, 100, 0);
	thread_waits(1, (struct call){ ACTIVITY_ASYNC, CLASS_READ, "io_uring:read" },
		     IOLAT_WAIT_DISK, 32 * 900);
	thread_waits(1, (struct call){ 0, CLASS_WAIT, "io_uring_enter" }, IOLAT_WAIT_OTHER, 900);
	assert_int_equal(verdict()->kind, VERDICT_IO);
	assert_int_equal(query_verdict(query)->io_ns, 900 * NS_PER_MS);
}

static void a_ring_that_waits_for_the_network_is_not_io_bound(void **state)
{
	thread_runs(1, 10, 0);
	thread_waits(1, (struct call){ ACTIVITY_ASYNC, CLASS_NETWORK, "io_uring:recv" },
		     IOLAT_WAIT_NETWORK, 990);
	thread_waits(1, (struct call){ 0, CLASS_WAIT, "io_uring_enter" }, IOLAT_WAIT_DISK, 990);
	assert_int_equal(verdict()->kind, VERDICT_WAITING);
}

static void write_and_sync(uint64_t writes)
{
	thread_runs(1, 100, 0);
	fixture_calls(writer, 1, (struct call){ 0, CLASS_WRITE, "write", .file = "/log" }, writes,
		      1000, 0, 0);
	thread_waits(1, (struct call){ 0, CLASS_FLUSH, "fsync", .file = "/log" },
		     IOLAT_WAIT_JOURNAL, 800);
	assert_int_equal(verdict()->kind, VERDICT_IO);
}

static void a_sync_per_write_is_pointed_out(void **state)
{
	write_and_sync(100);
	assert_hints("sync_per_write");
}

static void batched_writes_get_no_hint(void **state)
{
	write_and_sync(10'000);
	assert_hints("");
}

static void kernel_frames_share_out_their_call(void **state)
{
	struct call call = { 0, CLASS_READ, "read", .stack = fixture_stack(writer, "load") };
	stack_id kernel = store_add_stack(
		writer, &(struct frame){ "copy", "[kernel]", .flags = FRAME_KERNEL }, 1, true);

	fixture_calls(writer, 1, call, 1, 1000, IOLAT_WAIT_DISK, 600);
	store_add_samples(
		writer, &(struct sample_row){ fixture_actor(1), call.stack, kernel, "read", 5000 });
	verdict();

	const struct tree_node *node = query_tree(query, TREE_DEFAULT);

	while (node->kind != NODE_CALL)
		node = node->first_child;
	assert_int_equal(query_tree(query, TREE_DEFAULT)->total_ns, 1000);
	assert_string_equal(node->first_child->name, "[waiting for disk]");
	assert_string_equal(node->first_child->next_sibling->name, "copy");
	assert_int_equal(node->first_child->next_sibling->total_ns, 400);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(idle_threads_do_not_sway_it),
		CASE(reading_and_computing_in_turns_is_pointed_out),
		CASE(half_a_cpu_is_starvation),
		CASE(a_call_that_never_returns_is_waiting),
		CASE(overlapping_requests_count_once),
		CASE(a_ring_that_waits_for_the_network_is_not_io_bound),
		CASE(a_sync_per_write_is_pointed_out),
		CASE(batched_writes_get_no_hint),
		CASE(kernel_frames_share_out_their_call),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
