// SPDX-License-Identifier: GPL-2.0-only
#include "query/scan.h"
#include "store/bounds.h"

struct relative {
	struct process_node node;
	bool active, placed;
	struct relative *first_child, *next_sibling;
};

struct family {
	struct query *query;
	struct dictionary *by_serial;
	GPtrArray *by_actor;
};

static struct relative *find(const struct family *family, uint64_t serial)
{
	uint32_t id = dictionary_find(family->by_serial, &serial, sizeof(serial));

	return id ? dictionary_payload(family->by_serial, id) : nullptr;
}

static void add_processes(struct family *family, guint index, GPtrArray *all)
{
	const struct contents *contents = family->query->contents;
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator,
			       ((struct part *)contents->parts->pdata[index])->processes);
	while (g_hash_table_iter_next(&iterator, nullptr, &value)) {
		const struct process_record *record = value;
		uint64_t serial = merged_serial(record->serial, index);
		struct relative *relative =
			dictionary_at(family->by_serial, &serial, sizeof(serial));

		if (!relative->node.host)
			g_ptr_array_add(all, relative);
		relative->node.host = lexicon_host(family->query->lexicon, index);
		relative->node.process = (struct process){
			serial,
			merged_serial(record->parent_serial, index),
			record->pid,
			contents_name(contents, record->comm),
			contents_name(contents, record->command_line),
			record->start_ns,
			record->end_ns,
		};
	}
}

static void add_calls(const void *record, const struct subject *subject, void *data)
{
	const struct call_record *call = record;
	struct family *family = data;
	void **slot = slot_at(family->by_actor, call->key.actor);

	if (!*slot)
		*slot = find(family,
			     lexicon_actor(family->query->lexicon, call->key.actor).process_serial);

	struct relative *relative = *slot;

	if (!relative)
		return;
	relative->active = true;
	relative->node.calls += call->latencies.count;
	if (call->key.class != CLASS_WAIT && call->key.activity != ACTIVITY_ASYNC)
		relative->node.busy_ns += call->latencies.total_ns;
}

static int youngest_first(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	return compare(b->start_ns, a->start_ns) ?: compare(b->serial, a->serial);
}

/* With no recursion, since a chain of processes can be any length. */
static void flatten(struct relative *root, GArray *nodes)
{
	g_autoptr(GPtrArray) pending = g_ptr_array_new();

	root->next_sibling = nullptr;
	g_ptr_array_add(pending, root);
	while (pending->len) {
		struct relative *relative = g_ptr_array_steal_index(pending, pending->len - 1);

		if (!relative || relative->placed)
			continue;
		relative->placed = true;
		relative->node.depth = pending->len;
		g_array_append_val(nodes, relative->node);
		g_ptr_array_add(pending, relative->next_sibling);
		g_ptr_array_add(pending, relative->first_child);
	}
}

struct process_list query_processes(struct query *query)
{
	if (query->processes.items)
		return query->processes;

	g_autoptr(Dictionary) by_serial = dictionary_new(sizeof(struct relative));
	g_autoptr(GPtrArray) by_actor = g_ptr_array_new();
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(GPtrArray) roots = g_ptr_array_new();
	struct family family = { query, by_serial, by_actor };
	struct thread_list threads = query_threads(query);
	bool everyone =
		!(query->filtered & ON_ACTORS) && query->intervals.count == query->slices->len;
	GArray *nodes = array_of(struct process_node);

	for (guint i = 0; i < query->contents->parts->len; i++)
		add_processes(&family, i, all);
	query_scan(query, TABLE_CALLS, ON_ACTORS, add_calls, &family);
	for_each_item(thread, threads) {
		struct relative *relative = find(&family, thread->total.actor.process_serial);

		if (relative) {
			relative->active = true;
			relative->node.cpu_ns += thread->total.cpu_ns;
		}
	}
	g_ptr_array_sort(all, youngest_first);
	for (guint i = 0; i < all->len; i++) {
		struct relative *relative = all->pdata[i];
		struct relative *parent = find(&family, relative->node.process.parent_serial);

		if (!everyone && !relative->active)
			continue;
		if (parent && parent != relative && (everyone || parent->active)) {
			relative->next_sibling = parent->first_child;
			parent->first_child = relative;
		} else {
			g_ptr_array_add(roots, relative);
		}
	}
	for (guint i = roots->len; i; i--)
		flatten(roots->pdata[i - 1], nodes);
	keep_list(query, query->processes, nodes);
	return query->processes;
}

static uint64_t time_taken(const struct process_node *node)
{
	return node->cpu_ns + node->busy_ns;
}

struct process_list query_busiest_processes(struct query *query, size_t count)
{
	struct process_list all = query_processes(query), list;
	g_autoptr(GArray) times = array_of(uint64_t);
	struct process_node *kept = arena_new(&query->arena, struct process_node, all.count);
	uint32_t ancestors_above = 0;

	for_each_item(node, all)
		*(uint64_t *)item_at(times, times->len) = time_taken(node);

	struct cutoff cutoff = cutoff_of(times, count);

	/* Going backwards, a process's parent is the next one that is less deep. */
	list.count = 0;
	for (size_t i = all.count; i--;) {
		const struct process_node *node = &all.items[i];

		if (cutoff_keeps(&cutoff, time_taken(node)) || node->depth < ancestors_above) {
			kept[all.count - ++list.count] = *node;
			ancestors_above = node->depth;
		}
	}
	list.items = kept + all.count - list.count;
	return list;
}
