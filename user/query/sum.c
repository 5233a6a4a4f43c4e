// SPDX-License-Identifier: GPL-2.0-only
#include "query/sum.h"

/* Real work describes a group better than idling, however long. */
static bool outranks(const struct call_record *a, const struct call_record *b)
{
	bool a_idle = a->key.class == CLASS_WAIT, b_idle = b->key.class == CLASS_WAIT;

	return a_idle != b_idle ? b_idle : a->latencies.total_ns > b->latencies.total_ns;
}

static void consider_top(struct sum *sum, const struct call_record *record)
{
	if (sum->top) {
		sum->requests_differ |= record->key.request != sum->top->key.request;
		sum->errors_differ |= record->key.error != sum->top->key.error;
	}
	if (!sum->top || outranks(record, sum->top))
		sum->top = record;
}

void sum_add(struct sum *sum, const struct call_record *record)
{
	latency_add(&sum->latencies, &record->latencies);
	sum->errors += record->errors;
	sum->slow_count += record->slow_count;
	packed_add_waits(record->waits, sum->wait_ns);
	tally_add(&sum->tally, record->latencies.histogram);
	consider_top(sum, record);
}

void sum_add_sum(struct sum *sum, struct sum *more)
{
	if (!more->top)
		return;
	latency_add(&sum->latencies, &more->latencies);
	sum->errors += more->errors;
	sum->slow_count += more->slow_count;
	sum->requests_differ |= more->requests_differ;
	sum->errors_differ |= more->errors_differ;
	for (int wait = 0; wait < IOLAT_WAITS; wait++)
		sum->wait_ns[wait] += more->wait_ns[wait];
	for (size_t i = 0; i < IOLAT_BUCKETS; i++)
		if (more->tally.counts[i])
			tally_add_bucket(&sum->tally,
					 (struct iolat_bucket){ i, more->tally.counts[i] });
	consider_top(sum, more->top);
}

struct latencies take_latencies(struct query *query, const struct latency_record *figures,
				struct tally *tally)
{
	size_t length = tally_take(tally);

	return (struct latencies){
		figures->count,
		figures->bytes,
		figures->total_ns,
		figures->min_ns,
		figures->max_ns,
		arena_copy(&query->arena, tally->sum, length * sizeof(*tally->sum)),
		length,
	};
}

struct group sum_take(struct sum *sum, struct query *query)
{
	static const uint64_t no_waits[IOLAT_WAITS];
	const struct contents *contents = query->contents;
	struct group group = {
		.latencies = take_latencies(query, &sum->latencies, &sum->tally),
		.errors = sum->errors,
		.slow_count = sum->slow_count,
		.wait_ns = memcmp(sum->wait_ns, no_waits, sizeof(no_waits)) == 0 ?
				   no_waits :
				   arena_copy(&query->arena, sum->wait_ns, sizeof(no_waits)),
	};

	if (query->root->bands_moved)
		group.slow_count = bands_of(&group.latencies, 0, query->view.slow_ns).slow;
	if (sum->top) {
		const struct call_key *key = &sum->top->key;

		group.top_stack = lexicon_stack(query->lexicon, key->stack);
		group.top_comm =
			contents_name(contents, contents_actor(contents, key->actor)->comm);
		group.class = (enum call_class)key->class;
		group.activity = (enum activity)key->activity;
		group.request = contents_name(contents, sum->requests_differ ? 0 : key->request);
		group.error = contents_name(contents, sum->errors_differ ? 0 : key->error);
		group.idle = key->class == CLASS_WAIT;
	}
	memset(sum, 0, offsetof(struct sum, tally));
	return group;
}

static void add_to_class(const void *record, const struct subject *subject, void *sums)
{
	sum_add((struct sum *)sums + subject->key.class, record);
}

const struct totals *query_totals(struct query *query)
{
	if (query->totals)
		return query->totals;

	struct totals *totals = arena_new(&query->arena, struct totals, 1);
	g_autofree struct sum *sums = g_new0(struct sum, CLASS_COUNT + 2);
	struct sum *all = &sums[CLASS_COUNT], *busy = all + 1;

	query_scan(query, TABLE_CALLS, ON_EVERYTHING, add_to_class, sums);
	for (int class = 0; class < CLASS_COUNT; class++) {
		sum_add_sum(all, &sums[class]);
		if (class != CLASS_WAIT)
			sum_add_sum(busy, &sums[class]);
		totals->classes[class] = sum_take(&sums[class], query);
	}
	totals->all = sum_take(all, query);
	totals->busy = sum_take(busy, query);
	totals->idle = totals->classes[CLASS_WAIT];
	query->totals = totals;
	return totals;
}
