// SPDX-License-Identifier: GPL-2.0-only
/* Gives up the names of the cheapest files, threads or stacks, whichever are most numerous. */
#include "store/bounds.h"
#include "store/copy.h"

/* Folded threads keep their names, up to this many. */
constexpr size_t MAX_FOLDED_NAMES = 256;

struct folding {
	struct contents *contents;
	/* Per catalog entry, one more than the time that it stands for, or zero if it is unused. */
	uint64_t *costs[DICTIONARIES];
	size_t used[DICTIONARIES], file_bytes;
	enum field_type folded_type;
	ref *replacements; /* for the entries of that type, or zero to keep them */
	uint64_t folded_rows;
};

/* The fields that can be folded. Returns how many, with their types and the record's cost. */
static int foldable_fields(enum table_id table, void *record, ref *fields[3],
			   const enum field_type **types, uint64_t *cost)
{
	static const enum field_type of_calls[] = { FIELD_ACTOR, FIELD_STACK, FIELD_NAME };
	static const enum field_type of_samples[] = { FIELD_ACTOR, FIELD_STACK, FIELD_STACK };
	struct call_record *call = record;
	struct sample_record *sample = record;
	struct span_record *span = record;

	*types = table == TABLE_CALLS ? of_calls : of_samples;
	switch (table) {
	case TABLE_CALLS:
		fields[0] = &call->key.actor;
		fields[1] = &call->key.stack;
		fields[2] = &call->key.file;
		/* Idle time is long and says little, so it must not outrank real work. */
		*cost = call->key.class == CLASS_WAIT ? call->latencies.count :
							call->latencies.total_ns;
		return 3;
	case TABLE_SAMPLES:
		fields[0] = &sample->key.actor;
		fields[1] = &sample->key.user_stack;
		fields[2] = &sample->key.kernel_stack;
		*cost = sample->cpu_ns;
		return 3;
	case TABLE_SPANS:
		fields[0] = &span->actor;
		*cost = span->cpu_ns;
		return 1;
	default:
		return 0;
	}
}

static bool is_folded(const struct contents *contents, enum field_type type, ref entry)
{
	if (type == FIELD_NAME)
		return g_str_equal(contents_name(contents, entry), OTHER);
	if (type == FIELD_STACK)
		return contents->catalog[type]->entries[entry].size == sizeof(struct stack_record);
	return !contents_actor(contents, entry)->thread_serial;
}

static void weigh_record(struct folding *folding, enum table_id table, void *record)
{
	const enum field_type *types;
	ref *fields[3];
	uint64_t cost;

	for (int i = foldable_fields(table, record, fields, &types, &cost) - 1; i >= 0; i--) {
		uint64_t *sum = &folding->costs[types[i]][*fields[i]];

		if (!*sum && (!*fields[i] || is_folded(folding->contents, types[i], *fields[i])))
			continue;
		if (!*sum && types[i] == FIELD_NAME)
			folding->file_bytes +=
				folding->contents->catalog[FIELD_NAME]->entries[*fields[i]].size;
		folding->used[types[i]] += !*sum;
		*sum += cost + !*sum;
	}
}

/* Returns the number of distinct keys, counting no further than just past @enough. */
static size_t weigh(struct folding *folding, const struct part *part, size_t enough)
{
	size_t distinct = 0;

	for (int table = 0; table < TABLE_DEVICES; table++) {
		g_autoptr(Dictionary) keys = dictionary_new(0);

		for (guint i = 0; i < part->slices->len; i++) {
			GArray *records = ((struct slice *)part->slices->pdata[i])->records[table];

			for (guint row = 0; row < records->len; row++) {
				void *record = records->data + row * tables[table].record_size;

				weigh_record(folding, table, record);
				if (distinct + keys->count <= enough)
					dictionary_add(keys, record, tables[table].key_size);
			}
		}
		distinct += keys->count;
	}
	return distinct;
}

static ref folded_entry(struct folding *folding, ref entry, struct dictionary *folded_names)
{
	struct contents *contents = folding->contents;

	if (folding->folded_type == FIELD_NAME)
		return contents_add_name(contents, OTHER);
	if (folding->folded_type == FIELD_STACK)
		return contents_add_stack(contents, nullptr, 0, false);

	const struct actor_record *old = contents_actor(contents, entry);
	struct actor_record actor = { .comm = old->comm, .cgroup = old->cgroup };

	if (dictionary_add(folded_names, &actor, sizeof(actor)) > MAX_FOLDED_NAMES)
		actor.comm = actor.cgroup = contents_add_name(contents, OTHER);
	return dictionary_add(contents->catalog[FIELD_ACTOR], &actor, sizeof(actor));
}

static void choose_replacements(struct folding *folding)
{
	const struct dictionary *entries = folding->contents->catalog[folding->folded_type];
	const uint64_t *costs = folding->costs[folding->folded_type];
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(Dictionary) folded_names = dictionary_new(0);
	uint32_t count = entries->count;

	for (ref entry = 1; entry <= count; entry++) {
		if (costs[entry])
			g_array_append_val(ranking, costs[entry]);
		else if (folding->folded_type == FIELD_ACTOR &&
			 is_folded(folding->contents, FIELD_ACTOR, entry))
			dictionary_add(folded_names, dictionary_key(entries, entry),
				       sizeof(struct actor_record));
	}

	struct cutoff cutoff = cutoff_of(ranking, ranking->len / 2);

	folding->replacements = g_new0(ref, count + 1);
	for (ref entry = count; entry; entry--)
		if (costs[entry] && !cutoff_keeps(&cutoff, costs[entry]))
			folding->replacements[entry] = folded_entry(folding, entry, folded_names);
}

static bool fold_record(enum table_id table, void *record, void *data)
{
	struct folding *folding = data;
	const enum field_type *types;
	ref *fields[3];
	uint64_t cost;
	bool folded = false;

	for (int i = foldable_fields(table, record, fields, &types, &cost) - 1; i >= 0; i--) {
		if (types[i] == folding->folded_type && folding->replacements[*fields[i]]) {
			*fields[i] = folding->replacements[*fields[i]];
			folded = true;
		}
	}
	folding->folded_rows += folded;
	return true;
}

static struct contents *apply(struct folding *folding)
{
	struct contents *contents = contents_new();

	choose_replacements(folding);

	struct part *part =
		copy_part(contents, folding->contents, folding->contents->parts->pdata[0],
			  (struct copy_edits){ fold_record, folding, .add_up = true });

	part_add_lost(contents, part, FOLDED_ROWS, folding->folded_rows);
	g_free(folding->replacements);
	return contents;
}

struct contents *fold_cheapest(struct contents *contents, size_t rows, size_t name_bytes)
{
	struct folding folding = { contents, .folded_type = FIELD_NAME };
	struct contents *folded = nullptr;

	for (int type = 0; type < DICTIONARIES; type++)
		folding.costs[type] = g_new0(uint64_t, contents->catalog[type]->count + 1);

	bool too_many = weigh(&folding, contents->parts->pdata[0], rows) > rows;

	for (int type = 0; too_many && type < DICTIONARIES; type++)
		if (folding.used[type] > folding.used[folding.folded_type])
			folding.folded_type = type;
	if ((too_many || folding.file_bytes > name_bytes) && folding.used[folding.folded_type])
		folded = apply(&folding);
	for (int type = 0; type < DICTIONARIES; type++)
		g_free(folding.costs[type]);
	return folded;
}
