// SPDX-License-Identifier: GPL-2.0-only
#include "query/graph.h"

#include "query/scan.h"

struct function {
	struct graph_function shown;
	uint64_t last_walk; /* the last one that entered it */
};

/* Where a walk from the outside in has come to. */
struct place {
	struct function *function;
	uint32_t line;
};

/* Many paths share a user stack, so its costs are added up first and it is walked once. */
struct stack_costs {
	const struct stack *stack;
	uint64_t costs[COSTS];
};

struct builder {
	struct arena *arena;
	struct dictionary *functions, *arcs, *stacks;
	struct function *last;
	uint64_t walk;
	uint64_t totals[COSTS];
};

static void add_costs(uint64_t *sums, const uint64_t *costs)
{
	for (int cost = 0; cost < COSTS; cost++)
		sums[cost] += costs[cost];
}

static struct function *function_of(struct builder *builder, const struct frame *frame)
{
	const char *key[] = { frame->function, frame->module, frame->source_file };
	struct function **found = dictionary_at(builder->functions, key, sizeof(key));

	if (*found)
		return *found;
	*found = arena_new(builder->arena, struct function, 1);
	(*found)->shown = (struct graph_function){ key[0], key[1], key[2] };
	if (builder->last)
		builder->last->shown.next = &(*found)->shown;
	return builder->last = *found;
}

static struct function *function_of_call(struct builder *builder, const char *syscall)
{
	struct function *call = function_of(builder, &(struct frame){ syscall, CALLS_MODULE });

	if (call->shown.name == syscall)
		call->shown.name = arena_adopt(builder->arena, call_label(syscall));
	return call;
}

static struct graph_arc *arc_of(struct builder *builder, struct place from, struct function *callee)
{
	uintptr_t key[] = { (uintptr_t)from.function, from.line, (uintptr_t)callee };
	struct graph_arc **found = dictionary_at(builder->arcs, key, sizeof(key));

	if (!*found) {
		*found = arena_new(builder->arena, struct graph_arc, 1);
		**found = (struct graph_arc){ callee ? &callee->shown : nullptr, from.line,
					      .next = from.function->shown.arcs };
		from.function->shown.arcs = *found;
	}
	return *found;
}

static struct place place_of(struct builder *builder, const struct frame *frame)
{
	return (struct place){ function_of(builder, frame), frame->source_line };
}

static struct place enter(struct builder *builder, struct place from, struct place to,
			  const uint64_t *costs)
{
	struct graph_arc *arc = arc_of(builder, from, to.function);

	if (to.function->last_walk != builder->walk)
		add_costs(arc->costs, costs);
	to.function->last_walk = builder->walk;
	return to;
}

static struct place descend(struct builder *builder, struct place place, const struct stack *stack,
			    const uint64_t *costs)
{
	for (size_t i = stack->count; i; i--)
		place = enter(builder, place, place_of(builder, stack->frames[i - 1]), costs);
	return place;
}

static void add_path(const struct path *path, void *data)
{
	static const struct frame *const only_frame = &no_stack_frame;
	static const struct stack no_stack = { .frames = &only_frame, .count = 1 };
	struct builder *builder = data;
	const struct stack *stack = path->user_stack ?: &no_stack;
	struct stack_costs *sums = dictionary_at(builder->stacks, &stack->id, sizeof(stack->id));
	struct place place = place_of(builder, stack->frames[0]);

	sums->stack = stack;
	add_costs(sums->costs, path->costs);
	add_costs(builder->totals, path->costs);
	builder->walk++;
	if (path->syscall)
		place = enter(builder, place,
			      (struct place){ function_of_call(builder, path->syscall) },
			      path->costs);
	if (path->kernel_stack)
		place = descend(builder, place, path->kernel_stack, path->costs);
	add_costs(arc_of(builder, place, nullptr)->costs, path->costs);
}

struct graph query_graph(struct query *query)
{
	g_autoptr(Dictionary) functions = dictionary_new(sizeof(struct function *));
	g_autoptr(Dictionary) arcs = dictionary_new(sizeof(struct graph_arc *));
	g_autoptr(Dictionary) stacks = dictionary_new(sizeof(struct stack_costs));
	struct builder builder = { &query->arena, functions, arcs, stacks };
	static const struct frame all = { "[all]", "[all]" };
	struct place root = place_of(&builder, &all);
	struct graph graph = { &root.function->shown };

	query_paths(query, nullptr, 0, add_path, &builder);
	for (uint32_t id = 1; id <= stacks->count; id++) {
		const struct stack_costs *sums = dictionary_payload(stacks, id);

		builder.walk++;
		descend(&builder, root, sums->stack, sums->costs);
	}
	memcpy(graph.totals, builder.totals, sizeof(graph.totals));
	return graph;
}
