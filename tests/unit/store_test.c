// SPDX-License-Identifier: GPL-2.0-only
/* Random calls go in one by one, and what comes out is checked against that list. */
#include <math.h>

#include "query/events.h"
#include "query/profile.h"
#include "query/threads.h"
#include "render/render.h"
#include "store/contents.h"
#include "store_fixture.h"

constexpr int SECONDS = 40;
constexpr int CALLS_PER_SECOND = 100;
constexpr size_t CALLS = SECONDS * CALLS_PER_SECOND;

static const char *const syscalls[] = { "read", "write", "fsync" };
static const struct store_limits roomy = { 1000, 100'000, 1 << 20, 100'000 };

struct run {
	struct store_writer *writer;
	uint64_t sorted_ns[CLASS_FLUSH + 1][CALLS];
	size_t counts[CLASS_FLUSH + 1];
	uint64_t total_ns, slow_calls, longest_slow_ns;
};

static int rising(const void *a, const void *b)
{
	return compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void add_call(struct run *run, GRand *random, const int spread[3], uint64_t now_ns)
{
	int class = g_rand_int_range(random, 0, 3),
	    thread = g_rand_int_range(random, 1, spread[0] + 1);
	g_autofree char *function = g_strdup_printf("f%d", g_rand_int_range(random, 0, spread[1]));
	g_autofree char *file = g_strdup_printf("/file%d", g_rand_int_range(random, 0, spread[2]));
	uint64_t ns = (uint64_t)exp(g_rand_double_range(random, 0, 20));
	struct call call = { 0, (enum call_class)class, syscalls[class], .file = file,
			     .stack = fixture_stack(run->writer, function) };

	fixture_calls(run->writer, thread, call, 1, ns, IOLAT_WAIT_DISK, ns / 2);
	store_add_samples(run->writer,
			  &(struct sample_row){ fixture_actor(thread), call.stack, .cpu_ns = 7 });
	store_add_thread_span(run->writer,
			      &(struct thread_span){ fixture_actor(thread), now_ns, 9, 9 });
	if (ns >= 10 * NS_PER_MS) {
		store_add_slow_event(run->writer,
				     &(struct event){ fixture_actor(thread), call, now_ns, ns });
		run->slow_calls++;
		run->longest_slow_ns = MAX(run->longest_slow_ns, ns);
	}
	run->sorted_ns[class][run->counts[class]++] = ns;
	run->total_ns += ns;
}

/* @spread is how many threads, stacks and files there are. */
static struct run *play(const char *path, uint32_t seed, struct store_limits limits,
			const int spread[3])
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct run *run = g_new0(struct run, 1);

	run->writer = fixture_writer(path);
	store_set_limits(run->writer, limits);
	for (uint64_t now_ns = 0; now_ns < SECONDS * NS_PER_S; now_ns += NS_PER_S) {
		struct event stuck = { fixture_actor(1 + (int)(now_ns / NS_PER_S % 5)),
				       { .syscall = "flock" },
				       now_ns };

		store_begin_interval(run->writer, now_ns, now_ns + NS_PER_S);
		store_add_process(run->writer,
				  &(struct process){ stuck.actor.process_serial, .comm = "test",
						     .start_ns = now_ns });
		store_set_progress(run->writer, &stuck, IOLAT_WAIT_LOCK);
		store_end_progress(run->writer, (uint64_t)g_rand_int_range(random, 1, 6));
		for (int i = 0; i < CALLS_PER_SECOND; i++)
			add_call(run, random, spread, now_ns);
		fixture_end_interval(run->writer);
	}
	for (int class = 0; class <= CLASS_FLUSH; class++)
		qsort(run->sorted_ns[class], run->counts[class], sizeof(uint64_t), rising);
	return run;
}

static void check_class(const struct group *group, const uint64_t *sorted_ns, size_t count)
{
	static const uint32_t permilles[] = { 1, 250, 500, 900, 990, 999 };

	assert_int_equal(group->latencies.count, count);
	assert_int_equal(group->latencies.min_ns, sorted_ns[0]);
	assert_int_equal(group->latencies.max_ns, sorted_ns[count - 1]);
	for (size_t i = 0; i < G_N_ELEMENTS(permilles); i++) {
		size_t rank = (count * permilles[i] + 999) / 1000;
		double exact = (double)sorted_ns[rank - 1];

		assert_true(fabs((double)percentile_of(&group->latencies, permilles[i]) - exact) <=
			    exact * 0.032);
	}
}

static void check_grouping(const struct run *run, struct query *query, enum dimension dimension)
{
	g_autoptr(Query) grouped = query_regroup(query, &dimension, 1);
	struct group_list rows = query_rows(grouped);
	uint64_t count = 0, total_ns = 0, slow = 0;

	for_each_item(group, rows) {
		struct split split = split_of(group->latencies.total_ns, group->wait_ns);

		count += group->latencies.count;
		slow += group->slow_count;
		total_ns += split.cpu_ns + split.runqueue_ns + split.io_wait_ns + split.sleep_ns;
		assert_true(group == rows.items ||
			    group[-1].latencies.total_ns >= group->latencies.total_ns);
		if (dimension == DIMENSION_SYSCALL)
			check_class(group, run->sorted_ns[group->class], run->counts[group->class]);
	}
	assert_int_equal(count, CALLS);
	assert_int_equal(total_ns, run->total_ns);
	assert_int_equal(slow, run->slow_calls);
}

static void check_totals(const struct run *run, struct query *query)
{
	struct thread_list threads = query_threads(query);
	struct event_list slow = query_slow_events(query);
	uint64_t wall_ns = 0;

	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
		check_grouping(run, query, dimension);
	for_each_item(thread, threads)
		wall_ns += thread->total.wall_ns;
	assert_int_equal(wall_ns, CALLS * 9);
	assert_int_equal(query_tree(query, TREE_DEFAULT)->total_ns, run->total_ns + CALLS * 7);
	assert_int_equal(query_tree(query, TREE_DEFAULT | TREE_BOTTOM_UP)->total_ns,
			 run->total_ns + CALLS * 7);
	assert_int_equal(slow.count + fixture_lost(query, "dropped_slow_calls"), run->slow_calls);
	assert_int_equal(slow.items[0].event.duration_ns, run->longest_slow_ns);
}

static char *as_json(struct store *store)
{
	struct view view = { { DIMENSION_INTERVAL, DIMENSION_TID, DIMENSION_STACK, DIMENSION_FILE },
			     4,
			     .histogram = true };
	g_autoptr(Query) query = query_new(store, &view);
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_true(render_json(out, query, nullptr));
	fclose(out);
	return text;
}

/* Returns how many rows were folded. */
static uint64_t check_run(uint32_t seed, struct store_limits limits, const int spread[3])
{
	char *path = fixture_path();
	g_autofree struct run *run = play(path, seed, limits, spread);
	g_autofree char *live = as_json(store_writer_store(run->writer));

	fixture_close(run->writer);

	g_autoptr(Store) store = store_open((const char *[]){ path, nullptr }, nullptr);
	g_autofree char *saved = as_json(store);
	g_autoptr(Query) query = query_new(store, &(struct view){});
	const struct part *part = store->contents->parts->pdata[0];
	size_t rows = 0;

	assert_true(g_str_equal(live, saved));
	check_totals(run, query);
	for (guint i = 0; i < part->slices->len; i++)
		rows += slice_rows(part->slices->pdata[i]);
	assert_true(rows <= limits.rows * 5 / 4 && part->slices->len <= limits.intervals);
	fixture_remove(path);
	return fixture_lost(query, "folded_rows");
}

static void a_recording_holds_exact_totals_and_close_percentiles(void **state)
{
	for (uint32_t seed = 1; seed <= 3; seed++)
		assert_int_equal(check_run(seed, roomy, (int[]){ 5, 20, 50 }), 0);
}

static void rolling_up_changes_no_total_and_folds_nothing(void **state)
{
	assert_int_equal(check_run(4, (struct store_limits){ 6, 100'000, 1 << 20, 100 },
				   (int[]){ 5, 20, 50 }),
			 0);
	assert_int_equal(
		check_run(5, (struct store_limits){ 1000, 900, 1 << 20, 100 }, (int[]){ 3, 5, 10 }),
		0);
}

static void folding_changes_no_total(void **state)
{
	static const int spreads[][3] = {
		{ 2, 2, 9999 }, { 2, 9999, 2 }, { 9999, 2, 2 }, { 999, 999, 999 }
	};

	for (uint32_t i = 0; i < G_N_ELEMENTS(spreads); i++)
		assert_true(check_run(6 + i, (struct store_limits){ 20, 600, 1 << 20, 50 },
				      spreads[i]) > 0);
}

static void an_endless_search_stays_small_and_names_its_costliest_files(void **state)
{
	struct store_writer *writer = fixture_writer(nullptr);
	struct store *store = store_writer_store(writer);
	size_t most_bytes = 0;

	store_set_limits(writer, (struct store_limits){ 16, 1000, 64 << 10, 100 });
	for (uint64_t second = 0; second < 300; second++) {
		store_begin_interval(writer, second * NS_PER_S, (second + 1) * NS_PER_S);
		for (uint64_t i = 0; i < 200; i++) {
			bool costly = i == 0 && second % 100 == 0;
			g_autofree char *file = g_strdup_printf(
				"/%s/%d", costly ? "costly" : "cheap", (int)(second * 200 + i));

			fixture_calls(writer, 1, (struct call){ .syscall = "statx", .file = file },
				      1, costly ? NS_PER_MS : 1000 + i, 0, 0);
		}
		fixture_end_interval(writer);
		most_bytes = MAX(most_bytes, contents_bytes(store->contents));
	}

	g_autoptr(Query) query =
		query_new(store, &(struct view){ { DIMENSION_FILE }, 1, .top = 4 });
	struct group_list rows = query_rows(query);

	assert_true(most_bytes < 128 << 10);
	assert_int_equal(query_totals(query)->all.latencies.count, 300 * 200);
	assert_string_equal(rows.items[0].key[0]->text, OTHER);
	for (size_t i = 1; i < 4; i++)
		assert_true(g_str_has_prefix(rows.items[i].key[0]->text, "/costly/"));
	fixture_close(writer);
}

static void idle_calls_and_stretches_never_crowd_out_slow_calls(void **state)
{
	static const struct call rivals[] = { { 0, CLASS_WAIT, "futex" }, { ACTIVITY_STRETCH } };
	struct store_writer *writer = fixture_writer(nullptr);
	struct event event = { fixture_actor(1) };
	size_t syncs = 0;

	store_set_limits(writer, (struct store_limits){ 16, 1000, 1 << 20, 20 });
	for (uint64_t second = 0; second < 20; second++) {
		store_begin_interval(writer, second * NS_PER_S, (second + 1) * NS_PER_S);
		for (size_t i = 0; i <= 50; i++) {
			event.call = i ? rivals[i % 2] : (struct call){ 0, CLASS_FLUSH, "fsync" };
			event.duration_ns = i ? NS_PER_S + i : 10 * NS_PER_MS;
			store_add_slow_event(writer, &event);
		}
		fixture_end_interval(writer);
	}

	g_autoptr(Query) query = query_new(store_writer_store(writer), &(struct view){});
	struct event_list events = query_slow_events(query);

	for_each_item(slow, events)
		syncs += slow->event.call.class == CLASS_FLUSH;
	assert_int_equal(syncs, 20);
	assert_true(events.count < 50 && fixture_lost(query, "dropped_idle_calls") > 400);
	fixture_close(writer);
}

static void two_time_ranges_that_meet_share_out_the_calls(void **state)
{
	g_autofree struct run *run =
		play(nullptr, 20, (struct store_limits){ 12, 100'000, 1 << 20, 100 },
		     (int[]){ 2, 2, 2 });

	for (uint64_t cut = 9 * NS_PER_S; cut < 39 * NS_PER_S; cut += 750 * NS_PER_MS) {
		g_autoptr(Query) early =
			query_new(store_writer_store(run->writer), &(struct view){ .to_ns = cut });
		g_autoptr(Query) late = query_new(store_writer_store(run->writer),
						  &(struct view){ .from_ns = cut });
		uint64_t early_calls = query_totals(early)->all.latencies.count;

		assert_int_equal(early_calls,
				 query_range(early).end_ns / NS_PER_S * CALLS_PER_SECOND);
		assert_int_equal(early_calls + query_totals(late)->all.latencies.count, CALLS);
	}
	fixture_close(run->writer);
}

static void a_query_outlives_changes_to_a_live_store(void **state)
{
	g_autofree struct run *run = play(nullptr, 21, roomy, (int[]){ 5, 20, 50 });
	g_autoptr(Query) query = query_new(store_writer_store(run->writer), &(struct view){});

	store_set_limits(run->writer, (struct store_limits){ 2, 100, 1 << 20, 100'000 });
	store_begin_interval(run->writer, SECONDS * NS_PER_S, (SECONDS + 1) * NS_PER_S);
	fixture_end_interval(run->writer);
	assert_int_equal(store_stack_generation(run->writer), 1);
	fixture_close(run->writer);
	check_totals(run, query);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recording_holds_exact_totals_and_close_percentiles),
		cmocka_unit_test(rolling_up_changes_no_total_and_folds_nothing),
		cmocka_unit_test(folding_changes_no_total),
		cmocka_unit_test(an_endless_search_stays_small_and_names_its_costliest_files),
		cmocka_unit_test(idle_calls_and_stretches_never_crowd_out_slow_calls),
		cmocka_unit_test(two_time_ranges_that_meet_share_out_the_calls),
		cmocka_unit_test(a_query_outlives_changes_to_a_live_store),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
