// SPDX-License-Identifier: GPL-2.0-only
/* docs/reports.md gives the rules. */
#include "query/scan.h"
#include "store/packed.h"

const char *const verdict_names[] = { "io-bound", "cpu-bound", "cpu-starved", "waiting" };
const char *const verdict_titles[] = { "I/O-bound", "CPU-bound", "Starved of CPU", "Waiting" };

/* A thread that works less than this share of what the busiest does is idle. */
constexpr uint64_t IDLE_DIVISOR = 20;

struct budget {
	uint64_t cpu_ns, io_ns, runqueue_ns;
	uint64_t blocked_ns[CLASS_COUNT]; /* asleep, in calls of each class */
};

struct trial {
	struct query *query;
	struct dictionary *threads;
	GPtrArray *by_actor;
	uint64_t class_ns[CLASS_COUNT], fault_ns, computing_ns, flush_cpu_ns;
	uint64_t ring_wait_ns, ring_storage_ns, aio_wait_ns;
	uint64_t sleep_ns[IOLAT_WAITS];
};

static struct budget *budget_of(struct trial *trial, ref actor)
{
	void **slot = slot_at(trial->by_actor, actor);

	if (!*slot) {
		uint64_t serial = lexicon_actor(trial->query->lexicon, actor).thread_serial;

		*slot = dictionary_at(trial->threads, &serial, sizeof(serial));
	}
	return *slot;
}

/* Where the time asleep in a call that collects asynchronous I/O goes, or null for other calls. */
static uint64_t *completion_wait(struct trial *trial, ref syscall)
{
	const char *name = contents_name(trial->query->contents, syscall);

	if (!name || strncmp(name, "io_", 3) != 0)
		return nullptr;
	if (g_str_equal(name, "io_uring_enter"))
		return &trial->ring_wait_ns;
	return strstr(name, "getevents") ? &trial->aio_wait_ns : nullptr;
}

static void add_time(struct trial *trial, const struct call_key *key, uint64_t total_ns,
		     const uint64_t *wait_ns)
{
	/* A request overlaps its thread's other time. It only explains why that thread waited. */
	if (key->activity == ACTIVITY_ASYNC) {
		trial->ring_storage_ns += key->class <= CLASS_METADATA ? total_ns : 0;
		return;
	}

	struct split split = wait_ns ? split_of(total_ns, wait_ns) : (struct split){ total_ns };
	struct budget *budget = budget_of(trial, key->actor);
	uint64_t *completion = wait_ns ? completion_wait(trial, key->syscall) : nullptr;

	if (completion) {
		*completion += split.io_wait_ns + split.sleep_ns;
		split.io_wait_ns = split.sleep_ns = 0;
	}
	for (int wait = IOLAT_FIRST_SLEEP; split.sleep_ns && wait < IOLAT_WAITS; wait++)
		trial->sleep_ns[wait] += wait_ns[wait];
	budget->io_ns += split.io_wait_ns;
	if (key->activity == ACTIVITY_FAULT) {
		trial->fault_ns += total_ns - split.runqueue_ns;
		return;
	}
	budget->runqueue_ns += split.runqueue_ns;
	budget->blocked_ns[key->class] += split.sleep_ns;
	trial->class_ns[key->class] += split.cpu_ns + split.io_wait_ns;
	trial->flush_cpu_ns += key->class == CLASS_FLUSH ? split.cpu_ns : 0;
}

static void add_calls(const void *record, const struct subject *subject, void *trial)
{
	const struct call_record *call = record;

	if (!*call->waits) {
		add_time(trial, &call->key, call->latencies.total_ns, nullptr);
		return;
	}

	uint64_t wait_ns[IOLAT_WAITS] = {};

	packed_add_waits(call->waits, wait_ns);
	add_time(trial, &call->key, call->latencies.total_ns, wait_ns);
}

static void add_calls_in_progress(struct trial *trial, const struct part *part)
{
	struct interval range = trial->query->range;
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, part->progress);
	while (g_hash_table_iter_next(&iterator, nullptr, &value)) {
		const struct event_record *call = value;
		uint64_t wait_ns[IOLAT_WAITS] = {};
		uint64_t whole = progress_duration(part, call, wait_ns);
		uint64_t inside = less(MIN(call->start_ns + whole, range.end_ns),
				       MAX(call->start_ns, range.start_ns));

		for (int wait = 0; wait < IOLAT_WAITS; wait++)
			wait_ns[wait] = scale(wait_ns[wait], inside, whole);
		if (query_allows(trial->query, ON_ACTORS, &(struct subject){ call->key }))
			add_time(trial, &call->key, inside, wait_ns);
	}
}

/* Returns how long any of the threads lived. */
static uint64_t add_threads(struct trial *trial)
{
	struct thread_list threads = query_threads(trial->query);
	uint64_t first_ns = UINT64_MAX, last_ns = 0, fault_ns = 0;

	for_each_item(thread, threads) {
		const struct thread_span *total = &thread->total;
		struct budget *budget = dictionary_at(trial->threads, &total->actor.thread_serial,
						      sizeof(uint64_t));

		budget->cpu_ns += total->cpu_ns;
		budget->runqueue_ns += total->runqueue_ns;
		trial->computing_ns += total->user_ns;
		fault_ns += total->fault_ns;
		first_ns = MIN(first_ns, total->start_ns);
		last_ns = MAX(last_ns, total->start_ns + total->wall_ns);
	}
	trial->fault_ns = MAX(trial->fault_ns, fault_ns);
	return less(MIN(last_ns, trial->query->range.end_ns), first_ns);
}

static uint64_t work_of(const struct budget *budget)
{
	return budget->cpu_ns + budget->io_ns + budget->runqueue_ns;
}

static void add_up(struct trial *trial, struct verdict *verdict)
{
	uint64_t busiest = 0, ring_ns = MIN(trial->ring_wait_ns, trial->ring_storage_ns);

	for (uint32_t id = 1; id <= trial->threads->count; id++)
		busiest = MAX(busiest, work_of(dictionary_payload(trial->threads, id)));
	for (uint32_t id = 1; id <= trial->threads->count; id++) {
		const struct budget *budget = dictionary_payload(trial->threads, id);
		bool idle = work_of(budget) < busiest / IDLE_DIVISOR;

		verdict->cpu_ns += budget->cpu_ns;
		verdict->io_ns += budget->io_ns;
		verdict->runqueue_ns += budget->runqueue_ns;
		for (int class = 0; class < CLASS_COUNT; class++) {
			uint64_t ns = budget->blocked_ns[class];

			if (idle || class == CLASS_WAIT) {
				verdict->idle_ns += ns;
			} else {
				verdict->blocked_ns += ns;
				trial->class_ns[class] += ns;
			}
		}
	}
	/* No change to the code makes a flush's work cheaper, so that counts as I/O. */
	uint64_t flush_cpu_ns = MIN(trial->flush_cpu_ns, verdict->cpu_ns);

	verdict->cpu_ns -= flush_cpu_ns;
	verdict->idle_ns += trial->ring_wait_ns - ring_ns;
	trial->aio_wait_ns += ring_ns;
	verdict->io_ns += flush_cpu_ns + trial->aio_wait_ns;
}

static enum verdict_kind judge(const struct verdict *verdict, uint64_t elapsed_ns)
{
	uint64_t work_ns = verdict->io_ns + verdict->cpu_ns + verdict->runqueue_ns;
	uint64_t largest = MAX(MAX(verdict->io_ns, verdict->cpu_ns), verdict->runqueue_ns);

	if (!work_ns || work_ns < elapsed_ns / 5 ||
	    MIN(verdict->blocked_ns, less(elapsed_ns, work_ns)) > largest)
		return VERDICT_WAITING;
	if (verdict->io_ns == largest)
		return VERDICT_IO;
	/* One rival of equal priority takes half a CPU, which must be well inside the rule. */
	return verdict->runqueue_ns >= verdict->cpu_ns / 4 * 3 ? VERDICT_STARVED : VERDICT_CPU;
}

struct share {
	uint64_t ns;
	const char *words;
};

static int largest_first(const void *a, const void *b)
{
	return compare(((const struct share *)b)->ns, ((const struct share *)a)->ns);
}

static char *describe(const struct trial *trial, const struct verdict *verdict)
{
	static const char *const class_words[] = { "read",	     "write",	"flush",
						   "metadata calls", "network", "memory calls",
						   "process calls" };
	uint64_t calls_ns = 0, whole_ns = 0;
	int top = 0;

	for (int class = 0; class < CLASS_COUNT; class++) {
		calls_ns += trial->class_ns[class];
		if (class < CLASS_WAIT && trial->class_ns[class] > trial->class_ns[top])
			top = class;
	}

	struct cause sleep = cause_of(0, trial->sleep_ns);
	g_autofree char *idle = g_strdup_printf("idle (%s)", sleep.words);
	struct share shares[] = {
		{ trial->class_ns[top], class_words[top] },
		{ calls_ns - trial->class_ns[top], "other calls" },
		{ trial->computing_ns, "computing" },
		{ verdict->runqueue_ns, "waiting for a CPU" },
		{ trial->fault_ns, "page faults" },
		{ trial->aio_wait_ns, "asynchronous I/O" },
		{ verdict->kind == VERDICT_WAITING && verdict->idle_ns > verdict->blocked_ns ?
			  verdict->idle_ns :
			  0,
		  sleep.wait < IOLAT_WAITS ? idle : "idle" },
	};
	GString *text = g_string_new(nullptr);

	for (size_t i = 0; i < G_N_ELEMENTS(shares) - 1; i++)
		whole_ns += shares[i].ns;
	qsort(shares, G_N_ELEMENTS(shares), sizeof(*shares), largest_first);
	for (size_t i = 0; i < 4 && shares[i].ns > whole_ns / 200; i++)
		g_string_append_printf(text, "%s%s %s", i ? ", " : "",
				       format_duration_spaced(shares[i].ns).text, shares[i].words);
	return g_string_free(text->len ? text : g_string_append(text, "nothing ran"), false);
}

const struct verdict *query_verdict(struct query *query)
{
	if (query->verdict)
		return query->verdict;

	g_autoptr(Dictionary) threads = dictionary_new(sizeof(struct budget));
	g_autoptr(GPtrArray) by_actor = g_ptr_array_new();
	struct trial trial = { query, threads, by_actor };
	struct verdict *verdict = arena_new(&query->arena, struct verdict, 1);

	query_scan(query, TABLE_CALLS, ON_ACTORS, add_calls, &trial);
	for (guint i = 0; i < query->contents->parts->len; i++)
		add_calls_in_progress(&trial, query->contents->parts->pdata[i]);
	verdict->elapsed_ns = add_threads(&trial);
	add_up(&trial, verdict);
	verdict->kind = judge(verdict, verdict->elapsed_ns);
	verdict->figures = arena_adopt(&query->arena, describe(&trial, verdict));
	query->verdict = verdict;
	return verdict;
}

uint64_t query_busy_ns(struct query *query)
{
	const struct verdict *verdict = query_verdict(query);

	return MAX(verdict->io_ns + verdict->cpu_ns + verdict->runqueue_ns + verdict->blocked_ns,
		   query_totals(query)->busy.latencies.total_ns);
}
