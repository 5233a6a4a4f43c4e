// SPDX-License-Identifier: GPL-2.0-only
/* The one call tree. Calls bring their exact time, and samples only share out its CPU part. */
#include "query/scan.h"

constexpr size_t MAX_USER_DEPTH = 900;
constexpr size_t MAX_KERNEL_DEPTH = 190;

struct node {
	struct tree_node shown;
	struct node *parent;
	uint64_t own_calls;
	uint64_t cpu_ns, sampled_ns; /* of a call: how long it ran, and what samples say of that */
};

struct builder {
	struct query *query;
	unsigned int options;
	struct dictionary *keys;
	GPtrArray *nodes; /* parents before their children */
	GPtrArray *by_stack;
	const char *wait_labels[IOLAT_WAITS];
};

static struct node *add_node(struct builder *builder, struct node *parent, struct tree_node like)
{
	struct node *node = arena_new(&builder->query->arena, struct node, 1);

	node->shown = (struct tree_node){ like.kind, like.name, like.frame, like.class };
	node->parent = parent;
	g_ptr_array_add(builder->nodes, node);
	return node;
}

/* Equal names are one string, so their addresses serve as a key. */
static struct node **find_child(struct builder *builder, struct node *parent, struct tree_node like)
{
	bool by_line = like.frame && builder->options & TREE_BY_LINE;
	uintptr_t key[] = {
		(uintptr_t)parent,
		(uintptr_t)like.name,
		like.frame ? (uintptr_t)like.frame->module : 0,
		by_line ? (uintptr_t)like.frame->source_file : 0,
		(by_line ? (uintptr_t)like.frame->source_line << 8 : 0) | like.kind,
	};

	return dictionary_at(builder->keys, key, sizeof(key));
}

static struct node *child_of(struct builder *builder, struct node *parent, struct tree_node like)
{
	struct node **child = find_child(builder, parent, like);

	if (!*child)
		*child = add_node(builder, parent, like);
	return *child;
}

/* Of a stack that is too deep, the innermost frames are kept. */
static struct node *descend(struct builder *builder, struct node *node, const struct stack *stack,
			    enum node_kind kind)
{
	size_t limit = kind == NODE_USER ? MAX_USER_DEPTH : MAX_KERNEL_DEPTH;

	for (size_t i = stack ? MIN(stack->count, limit) : 0; i; i--)
		node = child_of(builder, node,
				(struct tree_node){ kind, stack->frames[i - 1]->function,
						    stack->frames[i - 1] });
	return node;
}

static struct node *user_node(struct builder *builder, const struct stack *stack)
{
	static const char no_stack[] = "[no stack]";
	struct node *root = builder->nodes->pdata[0];
	void **slot = slot_at(builder->by_stack, stack ? stack->id : 0);

	if (!*slot)
		*slot = stack ? descend(builder, root, stack, NODE_USER) :
				child_of(builder, root, (struct tree_node){ NODE_USER, no_stack });
	return *slot;
}

static void add_calls(struct builder *builder, const struct group *group)
{
	const char *name = group->key[1]->text;
	struct node *call = child_of(
		builder, user_node(builder, group->key[0]->stack),
		(struct tree_node){ NODE_CALL, name ? name : OTHER, .class = group->class });
	uint64_t left = group->latencies.total_ns;

	for (int wait = 0; builder->options & TREE_INSIDE_CALLS && wait < IOLAT_WAITS; wait++) {
		uint64_t ns = MIN(group->wait_ns[wait], left);
		struct tree_node like = { NODE_WAIT, builder->wait_labels[wait] };

		if (ns)
			child_of(builder, call, like)->shown.self_ns += ns;
		left -= ns;
	}
	call->own_calls += group->latencies.count;
	call->shown.self_ns += left;
	call->cpu_ns += left;
}

static struct node *call_of_sample(struct builder *builder, const struct sample_group *sample)
{
	if (!sample->syscall || !sample->kernel_stack || !(builder->options & TREE_INSIDE_CALLS))
		return nullptr;
	return *find_child(builder, user_node(builder, sample->user_stack),
			   (struct tree_node){ NODE_CALL, sample->syscall });
}

static void add_samples(struct builder *builder, struct sample_list samples)
{
	for_each_item(sample, samples) {
		struct node *call = call_of_sample(builder, sample);

		if (call)
			call->sampled_ns += sample->cpu_ns;
	}
	for_each_item(sample, samples) {
		struct node *parent = call_of_sample(builder, sample);
		uint64_t ns = sample->cpu_ns;

		if (parent) {
			ns = MIN(scale(ns, parent->cpu_ns, parent->sampled_ns),
				 parent->shown.self_ns);
			parent->shown.self_ns -= ns;
		} else if (!sample->syscall && builder->options & TREE_COMPUTING) {
			parent = user_node(builder, sample->user_stack);
		} else {
			continue;
		}
		descend(builder, parent, sample->kernel_stack, NODE_KERNEL)->shown.self_ns += ns;
	}
}

static void invert(struct builder *builder)
{
	g_autoptr(GPtrArray) top_down = builder->nodes;

	builder->nodes = g_ptr_array_new();

	struct node *root = add_node(builder, nullptr, ((struct node *)top_down->pdata[0])->shown);

	for (guint i = 1; i < top_down->len; i++) {
		const struct node *leaf = top_down->pdata[i];
		struct node *node = root;

		if (!leaf->shown.self_ns && !leaf->own_calls)
			continue;
		for (const struct node *step = leaf; step->parent; step = step->parent)
			node = child_of(builder, node, step->shown);
		node->shown.self_ns += leaf->shown.self_ns;
		node->own_calls += leaf->own_calls;
	}
}

static int by_rising_total(const void *left, const void *right)
{
	const struct tree_node *a = *(struct tree_node *const *)left;
	const struct tree_node *b = *(struct tree_node *const *)right;

	return compare(a->total_ns, b->total_ns) ?: strcmp(b->name, a->name);
}

static const struct tree_node *link_nodes(GPtrArray *nodes)
{
	const struct node *root = nodes->pdata[0];

	for (guint i = nodes->len; i; i--) {
		struct node *node = nodes->pdata[i - 1];

		node->shown.total_ns += node->shown.self_ns;
		node->shown.calls += node->own_calls;
		if (node->parent) {
			node->parent->shown.total_ns += node->shown.total_ns;
			node->parent->shown.calls += node->shown.calls;
		}
	}
	g_ptr_array_sort(nodes, by_rising_total);
	for (guint i = 0; i < nodes->len; i++) {
		struct node *node = nodes->pdata[i];

		if (node->parent && (node->shown.total_ns || node->shown.calls)) {
			node->shown.next_sibling = node->parent->shown.first_child;
			node->parent->shown.first_child = &node->shown;
		}
	}
	return &root->shown;
}

static const struct tree_node *build(struct query *query, unsigned int options)
{
	static const enum dimension by[] = { DIMENSION_STACK, DIMENSION_SYSCALL, DIMENSION_CLASS };
	g_autoptr(Query) grouped = query_regroup(query, by, G_N_ELEMENTS(by));
	g_autoptr(Dictionary) keys = dictionary_new(sizeof(struct node *));
	g_autoptr(GPtrArray) by_stack = g_ptr_array_new();
	struct builder builder = { query, options, keys, g_ptr_array_new(), by_stack };
	struct group_list rows = query_rows(grouped);

	for (int wait = 0; wait < IOLAT_WAITS; wait++)
		builder.wait_labels[wait] = arena_adopt(
			&query->arena,
			g_strdup_printf(wait < IOLAT_WAIT_STOPPED ? "[waiting for %s]" : "[%s]",
					wait_words[wait]));
	add_node(&builder, nullptr, (struct tree_node){ NODE_ROOT, "all" });
	for_each_item(group, rows)
		if (options & (group->idle ? TREE_IDLE : TREE_CALLS))
			add_calls(&builder, group);
	add_samples(&builder, query_samples(grouped));
	if (options & TREE_BOTTOM_UP)
		invert(&builder);

	g_autoptr(GPtrArray) nodes = builder.nodes;

	return link_nodes(nodes);
}

const struct tree_node *query_tree(struct query *query, unsigned int options)
{
	if (!query->trees[options])
		query->trees[options] = build(query, options);
	return query->trees[options];
}
