// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "summary.h"

static size_t size_of(const struct iolat_summary_stack *stack)
{
	return struct_size(stack, frames, stack->depth);
}

static int compare(const struct iolat_summary_stack *a, const struct iolat_summary_stack *b)
{
	if (a->depth != b->depth || a->complete != b->complete)
		return (int)(a->depth * 2 + a->complete) - (int)(b->depth * 2 + b->complete);
	for (u32 i = 0; i < a->depth; i++) {
		if (a->frames[i].offset != b->frames[i].offset)
			return a->frames[i].offset < b->frames[i].offset ? -1 : 1;
		if (a->frames[i].binary != b->frames[i].binary)
			return a->frames[i].binary < b->frames[i].binary ? -1 : 1;
	}
	return 0;
}

static int compare_key(const void *key, const struct rb_node *node)
{
	return compare(key, rb_entry(node, struct iolat_summary_stack, node));
}

static bool is_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_key(rb_entry(a, struct iolat_summary_stack, node), b) < 0;
}

struct iolat_summary_stack *iolat_summary_stack(struct iolat_summary_stacks *stacks,
						struct iolat_watch *watch,
						const struct iolat_stack *stack,
						struct iolat_summary_stack *buffer)
{
	struct iolat_summary_stack *kept;
	struct rb_node *node;

	*buffer =
		(struct iolat_summary_stack){ .depth = stack->depth, .complete = stack->complete };
	for (u32 i = 0; i < stack->depth; i++) {
		buffer->frames[i].binary =
			iolat_binary_name(watch, stack->frames[i] >> IOLAT_OFFSET_BITS);
		buffer->frames[i].offset = stack->frames[i] & IOLAT_OFFSET_MASK;
	}
	node = rb_find(buffer, &stacks->root, compare_key);
	if (node)
		return rb_entry(node, struct iolat_summary_stack, node);

	kept = kmemdup(buffer, size_of(buffer), GFP_KERNEL);
	if (!kept)
		return NULL;
	for (u32 i = 0; i < kept->depth; i++) {
		if (kept->frames[i].binary)
			kref_get(&kept->frames[i].binary->references);
	}
	kept->id = ++stacks->last_id;
	stacks->bytes += size_of(kept);
	stacks->unused += size_of(kept);
	rb_add(&kept->node, &stacks->root, is_less);
	return kept;
}

void iolat_summary_stack_get(struct iolat_summary_stacks *stacks, struct iolat_summary_stack *stack)
{
	if (!stack->users++)
		stacks->unused -= size_of(stack);
}

void iolat_summary_stack_put(struct iolat_summary_stacks *stacks, struct iolat_summary_stack *stack)
{
	if (!--stack->users)
		stacks->unused += size_of(stack);
}

void iolat_summary_stacks_sweep(struct iolat_summary_stacks *stacks)
{
	struct rb_node *next = rb_first(&stacks->root);

	while (next && stacks->unused) {
		struct iolat_summary_stack *stack =
			rb_entry(next, struct iolat_summary_stack, node);

		next = rb_next(next);
		if (stack->users)
			continue;
		rb_erase(&stack->node, &stacks->root);
		for (u32 i = 0; i < stack->depth; i++)
			iolat_binary_name_put(stack->frames[i].binary);
		stacks->bytes -= size_of(stack);
		stacks->unused -= size_of(stack);
		kfree(stack);
		cond_resched();
	}
}
