// SPDX-License-Identifier: GPL-2.0-only
/* Each hint quotes the measurement that it follows from. docs/reports.md gives the thresholds. */
#include "query/scan.h"

constexpr uint64_t TINY_BYTES = 256;
constexpr uint64_t MANY_TINY_CALLS = 500;
constexpr uint64_t MANY_SYNCS = 20;
constexpr uint64_t FEW_WRITES_PER_SYNC = 8;
constexpr uint64_t MANY_FAILURES = 100;

struct hinting {
	struct query *query;
	GArray *hints;
	uint64_t worthwhile_ns;
};

/* Takes over @text. Of each kind, only the hint with the most at stake is kept. */
static void offer(struct hinting *hinting, const char *kind, uint64_t ns, char *text)
{
	struct hint offered = { kind, arena_adopt(&hinting->query->arena, text), ns };

	if (ns < hinting->worthwhile_ns)
		return;
	for_each_record(struct hint, hint, hinting->hints) {
		if (g_str_equal(hint->kind, kind)) {
			*hint = ns > hint->ns ? offered : *hint;
			return;
		}
	}
	g_array_append_val(hinting->hints, offered);
}

static bool is_tiny(const struct group *group)
{
	const struct latencies *latencies = &group->latencies;

	return group->class <= CLASS_WRITE && group->activity != ACTIVITY_FAULT &&
	       latencies->count >= MANY_TINY_CALLS && latencies->bytes &&
	       latencies->bytes / latencies->count < TINY_BYTES;
}

static bool mostly_fails(const struct group *group)
{
	return group->errors >= MANY_FAILURES && group->errors >= group->latencies.count / 2;
}

static void check_caller(struct hinting *hinting, const struct group *group)
{
	const char *who = group->key[0]->text ?: "the program", *call = group->key[1]->text ?: "";
	const struct latencies *latencies = &group->latencies;

	if (is_tiny(group))
		offer(hinting, group->class == CLASS_READ ? "tiny_reads" : "tiny_writes",
		      latencies->total_ns,
		      g_strdup_printf("%s makes %s tiny %s calls, of %s on average; buffer them",
				      who, format_count(latencies->count).text, call,
				      format_size(latencies->bytes / latencies->count).text));
	if (mostly_fails(group) && group->class == CLASS_METADATA &&
	    (strstr(call, "open") || strstr(call, "stat") || strstr(call, "access")))
		offer(hinting, "failed_opens",
		      scale(latencies->total_ns, group->errors, latencies->count),
		      g_strdup_printf(
			      "%s of %s %s calls from %s failed; shorten the search path, or remember the answer",
			      format_count(group->errors).text, format_count(latencies->count).text,
			      call, who));
}

struct file_use {
	uint64_t writes, syncs, sync_ns;
};

static void count_use(const void *record, const struct subject *subject, void *files)
{
	const struct call_record *call = record;

	if (call->key.class != CLASS_WRITE && call->key.class != CLASS_FLUSH)
		return;

	struct file_use *use = dictionary_at(files, &call->key.file, sizeof(ref));

	if (call->key.class == CLASS_WRITE) {
		use->writes += call->latencies.count;
	} else {
		use->syncs += call->latencies.count;
		use->sync_ns += call->latencies.total_ns;
	}
}

static void check_syncs(struct hinting *hinting)
{
	g_autoptr(Dictionary) files = dictionary_new(sizeof(struct file_use));

	query_scan(hinting->query, TABLE_CALLS, ON_EVERYTHING | IN_DETAIL, count_use, files);
	for (uint32_t id = 1; id <= files->count; id++) {
		const struct file_use *use = dictionary_payload(files, id);
		const char *file = contents_name(hinting->query->contents,
						 *(const ref *)dictionary_key(files, id));

		if (use->syncs >= MANY_SYNCS && use->writes &&
		    use->writes / FEW_WRITES_PER_SYNC <= use->syncs)
			offer(hinting, "sync_per_write", use->sync_ns,
			      g_strdup_printf(
				      "%s syncs for %s writes%s%s; batch more writes per sync",
				      format_count(use->syncs).text, format_count(use->writes).text,
				      file ? " to " : "", file ? file : ""));
	}
}

static void check_overlap(struct hinting *hinting)
{
	const struct verdict *verdict = query_verdict(hinting->query);
	uint64_t elapsed = verdict->elapsed_ns, smaller = MIN(verdict->io_ns, verdict->cpu_ns);
	struct thread_list threads = query_threads(hinting->query);
	const struct group *flushes = &query_totals(hinting->query)->classes[CLASS_FLUSH];

	/* Only in a lone worker are the two known to take turns, and a flush must be waited for. */
	if (smaller > elapsed / 4 && verdict->io_ns + verdict->cpu_ns <= elapsed + elapsed / 20 &&
	    threads.count && threads.items[0].total.cpu_ns >= verdict->cpu_ns / 10 * 9 &&
	    flushes->latencies.total_ns < verdict->io_ns / 2)
		offer(hinting, "no_overlap", smaller,
		      g_strdup_printf(
			      "%s of computing and %s of I/O never overlap; read ahead, or give the I/O a thread",
			      format_duration_spaced(verdict->cpu_ns).text,
			      format_duration_spaced(verdict->io_ns).text));
}

static int most_at_stake_first(const void *a, const void *b)
{
	return compare(((const struct hint *)b)->ns, ((const struct hint *)a)->ns);
}

struct hint_list query_hints(struct query *query)
{
	static const enum dimension by[] = { DIMENSION_FUNCTION, DIMENSION_SYSCALL,
					     DIMENSION_CLASS };

	if (query->hints.items)
		return query->hints;

	struct hinting hinting = { query, array_of(struct hint), query_busy_ns(query) / 100 };
	g_autoptr(Query) callers = query_apart(query, false, 100, by, G_N_ELEMENTS(by));

	callers->view.sort = COLUMN_TOTAL;
	callers->view.sort_by_name = callers->view.reversed = false;

	struct group_list groups = query_rows(callers);

	for_each_item(group, groups)
		check_caller(&hinting, group);
	if (query_totals(query)->classes[CLASS_FLUSH].latencies.count >= MANY_SYNCS)
		check_syncs(&hinting);
	check_overlap(&hinting);
	g_array_sort(hinting.hints, most_at_stake_first);
	keep_list(query, query->hints, hinting.hints);
	return query->hints;
}

static const char *advice_for(const struct group *group, enum iolat_wait wait)
{
	static const char *const by_wait[IOLAT_WAITS + 1] = {
		"waiting for a CPU: other threads compete; add CPUs or raise its priority",
		"waiting for the disk: read ahead, cache more, or check the device's queue",
		"waiting for the file system's journal: sync less often, or use fdatasync",
		"waiting for another user of the same file or folder: spread the work over more",
		"held back by writeback: it writes faster than the disk can take",
		"waiting for a file lock: the slow calls say who released it",
		"waiting for the network: look at the peer",
		"waiting for the other end of a pipe",
		"waiting for the terminal",
		"waiting for another thread",
		"waiting for events, which is usually idle time",
		"sleeping on purpose",
		"waiting for a child process",
		"waiting for memory: the host or the control group is short of it",
		"stopped by a signal or a debugger",
		"asleep in the kernel: the slow calls say where",
		"on a CPU, in the kernel: make fewer or smaller calls",
	};

	if (is_tiny(group))
		return "in tiny transfers: buffer them";
	if (mostly_fails(group))
		return "in calls that mostly fail: avoid the attempts";
	if (wait == IOLAT_WAIT_DISK && group->class == CLASS_FLUSH)
		return "waiting for the disk: batch more writes per sync, or use a faster device";
	return by_wait[wait];
}

char *group_advice(const struct query *query, const struct group *group)
{
	struct cause cause = cause_of(group->latencies.total_ns, group->wait_ns);
	bool whole = is_tiny(group) || mostly_fails(group);

	return g_strdup_printf(
		"%s %s", format_duration_spaced(whole ? group->latencies.total_ns : cause.ns).text,
		advice_for(group, cause.wait));
}
