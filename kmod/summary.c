// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "drain.h"
#include "rows.h"
#include "stacks.h"
#include "summary.h"

#define RUNNING_CAP SZ_32M

static struct rb_node **find_link(struct rb_root *root, u64 key, struct rb_node **parent)
{
	struct rb_node **link = &root->rb_node;

	for (*parent = NULL; *link;) {
		u64 found = *(u64 *)(*link + 1);

		if (found == key)
			break;
		*parent = *link;
		link = key < found ? &(*link)->rb_left : &(*link)->rb_right;
	}
	return link;
}

/* A new entry is zero but for its key. */
static void *find_or_add(struct iolat_summary *summary, struct rb_root *root, u64 key, size_t size)
{
	struct rb_node *parent, *node, **link = find_link(root, key, &parent);

	if (*link)
		return *link;
	node = kzalloc(size, GFP_KERNEL);
	if (!node)
		return NULL;
	*(u64 *)(node + 1) = key;
	rb_link_node(node, parent, link);
	rb_insert_color(node, root);
	summary->bytes += size;
	return node;
}

struct iolat_summary *iolat_summary_new(void)
{
	struct iolat_summary *summary = kzalloc(sizeof(*summary), GFP_KERNEL);

	if (summary) {
		INIT_LIST_HEAD(&summary->by_age);
		summary->stacks = &summary->own_stacks;
	}
	return summary;
}

size_t iolat_summary_bytes(const struct iolat_summary *summary)
{
	return summary->bytes + summary->stacks->bytes - summary->stacks->unused;
}

static struct iolat_summary_process *process_of(struct iolat_summary *summary, u64 serial,
						pid_t pid, const char *comm)
{
	struct iolat_summary_process *process =
		find_or_add(summary, &summary->processes, serial, sizeof(*process));

	if (!process)
		return NULL;
	if (!process->by_age.next) {
		INIT_LIST_HEAD(&process->by_age);
		process->pid = pid;
		strscpy(process->comm, serial ? comm : "(other)", sizeof(process->comm));
	}
	if (serial)
		list_move_tail(&process->by_age, &summary->by_age);
	return process;
}

void iolat_summary_name_process(struct iolat_summary *summary, u64 serial, pid_t pid,
				const char *comm)
{
	struct iolat_summary_process *process = process_of(summary, serial, pid, comm);

	if (process)
		strscpy(process->comm, comm, sizeof(process->comm));
}

/* Where the bucket is, or would be. */
static u32 bucket_place(const struct iolat_line *line, u64 index)
{
	u32 low = 0, high = line->bucket_count;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (line->buckets[middle].index < index)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct iolat_bucket *find_or_add_bucket(struct iolat_summary *summary,
					       struct iolat_line *line, u64 index)
{
	u32 at = bucket_place(line, index);
	struct iolat_bucket *buckets = line->buckets;

	if (at < line->bucket_count && buckets[at].index == index)
		return buckets + at;
	buckets = krealloc_array(buckets, line->bucket_count + 1, sizeof(*buckets), GFP_KERNEL);
	if (!buckets)
		return NULL;
	memmove(buckets + at + 1, buckets + at, (line->bucket_count++ - at) * sizeof(*buckets));
	buckets[at] = (struct iolat_bucket){ .index = index };
	line->buckets = buckets;
	summary->bytes += sizeof(*buckets);
	return buckets + at;
}

/* Adds all of them or none. */
static bool add_buckets(struct iolat_summary *summary, struct iolat_line *line,
			const struct iolat_line *from)
{
	const struct iolat_bucket *more = from->buckets;

	for (u32 i = 0; i < from->bucket_count; i++) {
		struct iolat_bucket *bucket = find_or_add_bucket(summary, line, more[i].index);

		if (!bucket) {
			while (i--)
				line->buckets[bucket_place(line, more[i].index)].count -=
					more[i].count;
			return false;
		}
		bucket->count += more[i].count;
	}
	return true;
}

static struct iolat_line *add_line(struct iolat_summary *summary,
				   struct iolat_summary_process *process,
				   const struct iolat_line *from)
{
	struct iolat_line *line = find_or_add(summary, &process->lines, from->call, sizeof(*line));
	struct iolat_latencies *total;

	if (!line || !add_buckets(summary, line, from))
		return NULL;
	total = &line->latencies;
	memcpy(line->name, from->name, sizeof(line->name));
	total->min_ns =
		total->count ? min(total->min_ns, from->latencies.min_ns) : from->latencies.min_ns;
	total->max_ns = max(total->max_ns, from->latencies.max_ns);
	total->count += from->latencies.count;
	total->total_ns += from->latencies.total_ns;
	line->errors += from->errors;
	return line;
}

static int add_tally(struct iolat_summary *summary, struct iolat_line *line,
		     struct iolat_summary_stack *stack, u64 ns)
{
	struct iolat_tally *tally;

	tally = stack ? find_or_add(summary, &line->tallies, stack->id, sizeof(*tally)) : NULL;
	if (!tally)
		return -ENOMEM;
	if (!tally->stack)
		iolat_summary_stack_get(summary->stacks, stack);
	tally->stack = stack;
	tally->ns += ns;
	if (!line->top || tally->ns > line->top->ns)
		line->top = tally;
	return 0;
}

struct adding {
	struct iolat_summary *summary;
	struct iolat_watch *watch;
	int error;
	/* Rows from one stack are many, and come in no order. */
	struct {
		const struct iolat_item *item;
		struct iolat_summary_stack *stack;
	} known[256];
	struct iolat_bucket buckets[IOLAT_BUCKETS];
	struct iolat_scratch scratch;
	u64 stack[(sizeof(struct iolat_summary_stack) +
		   IOLAT_STACK_FRAMES * sizeof(struct iolat_summary_frame)) /
		  sizeof(u64)];
};

static struct iolat_summary_stack *stack_of(struct adding *adding, const struct iolat_item *item)
{
	typeof(adding->known[0]) *known = &adding->known[item->hash % ARRAY_SIZE(adding->known)];

	if (known->item != item) {
		known->item = item;
		known->stack = iolat_summary_stack(adding->summary->stacks, adding->watch,
						   iolat_stack_frames(item, &adding->scratch),
						   (void *)adding->stack);
	}
	return known->stack;
}

static int add_row(struct iolat_item *item, void *data)
{
	const struct iolat_row *row = iolat_key_of(item);
	struct iolat_summary_process *process;
	struct iolat_actor actor = {};
	struct adding *adding = data;
	struct iolat_line from, *line;

	if (item->type != IOLAT_ITEM_CALLS || !READ_ONCE(row->stats.latencies.count))
		return 0;
	from.call = row->key.what.call;
	memcpy(from.name, adding->watch->call_names[from.call], sizeof(from.name));
	from.latencies = row->stats.latencies;
	from.errors = iolat_row_errors(row);
	from.buckets = adding->buckets;
	from.bucket_count = iolat_row_buckets(row, adding->buckets);
	if (row->key.actor)
		actor = *(struct iolat_actor *)iolat_key_of(row->key.actor);

	process = process_of(adding->summary, actor.process, actor.pid, actor.comm);
	line = process ? add_line(adding->summary, process, &from) : NULL;
	if (!line)
		adding->error = -ENOMEM;
	else if (row->key.stack && row->key.stack != adding->watch->folded_stack)
		add_tally(adding->summary, line, stack_of(adding, row->key.stack),
			  from.latencies.total_ns);
	return 0;
}

int iolat_summary_add_epoch(struct iolat_summary *summary, struct iolat_epoch *epoch)
{
	struct adding *adding = kvmalloc(sizeof(*adding), GFP_KERNEL);
	int error;

	if (!adding)
		return -ENOMEM;
	adding->summary = summary;
	adding->watch = epoch->watch;
	adding->error = 0;
	memset(adding->known, 0, sizeof(adding->known));
	iolat_epoch_visit(epoch, add_row, adding);
	error = adding->error;
	kvfree(adding);
	return error;
}

static int merge_process(struct iolat_summary *summary, struct iolat_summary_process *to,
			 struct iolat_summary_process *from)
{
	struct iolat_line *old, *line;
	struct iolat_tally *tally;

	if (!to)
		return -ENOMEM;
	iolat_for_each_node(old, &from->lines) {
		line = add_line(summary, to, old);
		if (!line)
			return -ENOMEM;
		iolat_for_each_node(tally, &old->tallies) {
			if (to->serial)
				add_tally(summary, line, tally->stack, tally->ns);
		}
	}
	cond_resched();
	return 0;
}

static int fill_view(struct iolat_summary *view, struct iolat_watch *watch)
{
	struct iolat_epoch *sealed = iolat_drain_sealed(watch->drain);
	struct iolat_summary_process *old;
	struct iolat_process *process;
	int error = 0;

	iolat_for_each_node(old, &watch->summary->processes)
		error = error ?:
				merge_process(view,
					      process_of(view, old->serial, old->pid, old->comm),
					      old);
	list_for_each_entry_rcu(process, &watch->processes, link, true)
		iolat_summary_name_process(view, process->serial, process->pid, process->comm);
	if (sealed)
		error = error ?: iolat_summary_add_epoch(view, sealed);
	if (watch->state == IOLAT_WATCH_RUNNING)
		error = error ?: iolat_summary_add_epoch(view, watch->live);
	return error;
}

struct iolat_summary *iolat_summary_view(struct iolat_watch *watch)
{
	struct iolat_summary *view = iolat_summary_new();

	if (!view)
		return NULL;
	view->stacks = watch->summary->stacks;
	if (!fill_view(view, watch))
		return view;
	iolat_summary_free(view);
	return NULL;
}

static void drop_tallies(struct iolat_summary *summary, struct iolat_line *line, bool keep_top)
{
	struct iolat_tally *tally, *next;

	rbtree_postorder_for_each_entry_safe(tally, next, &line->tallies, node) {
		if (keep_top && tally == line->top)
			continue;
		iolat_summary_stack_put(summary->stacks, tally->stack);
		summary->bytes -= sizeof(*tally);
		kfree(tally);
	}
	line->tallies = RB_ROOT;
	if (keep_top && line->top) {
		rb_link_node(&line->top->node, NULL, &line->tallies.rb_node);
		rb_insert_color(&line->top->node, &line->tallies);
	}
}

static void free_process(struct iolat_summary *summary, struct iolat_summary_process *process)
{
	struct iolat_line *line, *next;

	rbtree_postorder_for_each_entry_safe(line, next, &process->lines, node) {
		drop_tallies(summary, line, false);
		summary->bytes -= sizeof(*line) + line->bucket_count * sizeof(*line->buckets);
		kfree(line->buckets);
		kfree(line);
	}
	summary->bytes -= sizeof(*process);
	kfree(process);
	cond_resched();
}

void iolat_summary_free(struct iolat_summary *summary)
{
	struct iolat_summary_process *process, *next;

	if (!summary)
		return;
	rbtree_postorder_for_each_entry_safe(process, next, &summary->processes, node)
		free_process(summary, process);
	iolat_summary_stacks_sweep(&summary->own_stacks);
	kfree(summary);
}

void iolat_summary_shrink(struct iolat_summary *summary, size_t bytes)
{
	struct iolat_summary_process *process;
	struct iolat_line *line;

	iolat_for_each_node(process, &summary->processes) {
		iolat_for_each_node(line, &process->lines)
			drop_tallies(summary, line, true);
		cond_resched();
	}
	while (iolat_summary_bytes(summary) > bytes && !list_empty(&summary->by_age)) {
		process = list_first_entry(&summary->by_age, typeof(*process), by_age);
		merge_process(summary, process_of(summary, 0, 0, NULL), process);
		list_del(&process->by_age);
		rb_erase(&process->node, &summary->processes);
		free_process(summary, process);
	}
	iolat_summary_stacks_sweep(summary->stacks);
}

void iolat_summary_tidy(struct iolat_summary *summary)
{
	if (iolat_summary_bytes(summary) > RUNNING_CAP)
		iolat_summary_shrink(summary, RUNNING_CAP / 2);
	else if (summary->stacks->unused > RUNNING_CAP / 8)
		iolat_summary_stacks_sweep(summary->stacks);
}
