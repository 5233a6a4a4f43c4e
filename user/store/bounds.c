// SPDX-License-Identifier: GPL-2.0-only
#include "store/bounds.h"

#include <math.h>

#include "base/units.h"
#include "store/copy.h"

const char *const pool_loss_names[POOLS] = {
	"dropped_slow_calls",
	"dropped_idle_calls",
	"dropped_stretches",
	"dropped_slow_requests",
};

struct store_limits default_limits(uint64_t slow_ns)
{
	return (struct store_limits){
		.intervals = 4096,
		.rows = 400'000,
		.name_bytes = 32 << 20,
		.slow_calls = slow_ns < NS_PER_MS ? 1'000'000 : 100'000,
	};
}

enum pool pool_of(const struct call_key *key)
{
	if (key->activity == ACTIVITY_STRETCH)
		return POOL_STRETCHES;
	return key->class == CLASS_WAIT ? POOL_IDLE : POOL_CALLS;
}

static size_t pool_limit(const struct bounds *bounds, enum pool pool)
{
	return MAX(bounds->limits.slow_calls / (pool == POOL_CALLS ? 1 : 2), 1);
}

/* Work starts a quarter past a limit, so that its cost is spread over what came since. */
static bool is_well_past(size_t size, size_t limit)
{
	return size > limit + limit / 4;
}

static int by_falling_value(const void *a, const void *b)
{
	return compare(*(const uint64_t *)b, *(const uint64_t *)a);
}

struct cutoff cutoff_of(GArray *values, size_t keep)
{
	if (values->len <= keep)
		return (struct cutoff){ 0, SIZE_MAX };
	if (!keep)
		return (struct cutoff){ UINT64_MAX, 0 };
	g_array_sort(values, by_falling_value);

	struct cutoff cutoff = { g_array_index(values, uint64_t, keep - 1) };

	for (; keep && g_array_index(values, uint64_t, keep - 1) == cutoff.value; keep--)
		cutoff.ties++;
	return cutoff;
}

bool cutoff_keeps(struct cutoff *cutoff, uint64_t value)
{
	if (value != cutoff->value || !cutoff->ties)
		return value > cutoff->value;
	cutoff->ties--;
	return true;
}

static struct part *live_part(const struct store *store)
{
	return store->contents->parts->pdata[0];
}

/* The pair that leaves the shortest interval for its age, so that recent time stays sharpest. */
static guint pair_to_merge(const struct part *part)
{
	struct slice **slices = (struct slice **)part->slices->pdata;
	double best_score = INFINITY;
	guint best = 0;

	for (guint i = 0; i + 1 < part->slices->len; i++) {
		uint64_t start = slices[i]->interval.start_ns, end = slices[i + 1]->interval.end_ns;
		double width = (double)less(end, start);
		double score = width * width / (double)(less(part->watch.duration_ns, end) + 1);

		if (score < best_score) {
			best_score = score;
			best = i;
		}
	}
	return best;
}

/* Returns false if the two intervals had so little in common that more of this is pointless. */
static bool roll_up(struct bounds *bounds, struct part *part)
{
	guint at = pair_to_merge(part);
	struct slice **pair = (struct slice **)part->slices->pdata + at;
	struct slice *merged = slice_merge(pair, 2, ++bounds->last_interval_id);
	size_t first = slice_rows(pair[0]), second = slice_rows(pair[1]);
	size_t saved = first + second - slice_rows(merged);

	bounds->rows -= saved;
	slice_unref(pair[0]);
	pair[0] = merged;
	g_ptr_array_remove_index(part->slices, at + 1);
	return saved >= MIN(first, second) / 8;
}

struct pruning {
	const struct contents *contents;
	struct cutoff cutoffs[POOLS];
	struct dictionary *processes; /* the serials that some kept record names */
};

static bool keep_record(enum table_id table, void *record, void *data)
{
	struct pruning *pruning = data;
	const struct event_record *event = record;
	const struct process_record *process = record;

	if (table == TABLE_REQUESTS)
		return cutoff_keeps(&pruning->cutoffs[POOL_REQUESTS],
				    ((const struct request_record *)record)->duration_ns);
	if (table == TABLE_EVENTS)
		return cutoff_keeps(&pruning->cutoffs[pool_of(&event->key)], event->duration_ns);
	if (table == TABLE_SPANS) {
		ref actor = ((const struct span_record *)record)->actor;

		dictionary_add(pruning->processes,
			       &contents_actor(pruning->contents, actor)->process_serial,
			       sizeof(uint64_t));
	}
	return table != TABLE_PROCESSES || !process->end_ns ||
	       dictionary_find(pruning->processes, &process->serial, sizeof(uint64_t));
}

static struct cutoff pool_cutoff(const struct part *part, enum pool pool, size_t keep)
{
	g_autoptr(GArray) durations = g_array_new(false, false, sizeof(uint64_t));

	for_each_record(struct event_record, event, part->events)
		if (pool_of(&event->key) == pool)
			g_array_append_val(durations, event->duration_ns);
	if (pool == POOL_REQUESTS)
		for_each_record(struct request_record, request, part->requests)
			g_array_append_val(durations, request->duration_ns);
	return cutoff_of(durations, keep);
}

static void replace_contents(struct store *store, struct contents *contents)
{
	contents_unref(store->contents);
	store->contents = contents;
}

/* Sheds the shortest events, the folded processes and whatever nothing refers to any more. */
static void prune(struct bounds *bounds, struct store *store)
{
	g_autoptr(Dictionary) processes = dictionary_new(0);
	struct pruning pruning = { store->contents, .processes = processes };
	struct contents *pruned = contents_new();

	for (int pool = 0; pool < POOLS; pool++) {
		size_t keep = MIN(bounds->pool_sizes[pool], pool_limit(bounds, pool));

		pruning.cutoffs[pool] = pool_cutoff(live_part(store), pool, keep);
		bounds->floor_ns[pool] = MAX(bounds->floor_ns[pool], pruning.cutoffs[pool].value);
		part_add_lost(store->contents, live_part(store), pool_loss_names[pool],
			      bounds->pool_sizes[pool] - keep);
		bounds->pool_sizes[pool] = keep;
	}
	copy_part(pruned, store->contents, live_part(store),
		  (struct copy_edits){ keep_record, .data = &pruning });
	replace_contents(store, pruned);
}

/* Folds only what no roll-up could make room for, since a roll-up loses less. */
static void fold(struct bounds *bounds, struct store *store)
{
	const struct store_limits *limits = &bounds->limits;
	struct contents *folded;

	while ((folded = fold_cheapest(store->contents, limits->rows / 4 * 3, limits->name_bytes)))
		replace_contents(store, folded);

	struct part *part = live_part(store);

	bounds->rows = 0;
	for (guint i = 0; i < part->slices->len; i++)
		bounds->rows += slice_rows(part->slices->pdata[i]);
	while (bounds->rows > limits->rows && part->slices->len > 1)
		roll_up(bounds, part);
}

bool bounds_enforce(struct bounds *bounds, struct store *store)
{
	const struct store_limits *limits = &bounds->limits;
	struct part *part = live_part(store);

	while (part->slices->len > MAX(limits->intervals, 1))
		roll_up(bounds, part);
	while (bounds->rows > limits->rows && part->slices->len > 2 && roll_up(bounds, part))
		continue;

	size_t bytes = contents_bytes(store->contents);
	bool full = is_well_past(bounds->rows, limits->rows) ||
		    (bytes / 2 > limits->name_bytes && bytes / 2 > bounds->bytes_after_copy);
	bool crowded = false;

	for (int pool = 0; pool < POOLS; pool++)
		crowded |= is_well_past(bounds->pool_sizes[pool], pool_limit(bounds, pool));
	if (!full && !crowded)
		return false;
	if (full)
		fold(bounds, store);
	prune(bounds, store);
	bounds->bytes_after_copy = contents_bytes(store->contents);
	return true;
}
