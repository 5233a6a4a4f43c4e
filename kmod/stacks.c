// SPDX-License-Identifier: GPL-2.0-only

#include "iolat_unwind.h"
#include "stacks.h"
#include "user_memory.h"

static_assert(IOLAT_STACK_FRAMES == IOLAT_MAX_FRAMES);

/* One of @copy and @mm is set for a walk that is not of the current thread. */
struct iolat_source {
	const struct iolat_stack_copy *copy;
	struct mm_struct *mm;
	const struct pt_regs *regs;
	struct iolat_space *space; /* to ask about unknown addresses, or NULL */
	const struct iolat_ranges *ranges;
	u64 process;
	struct iolat_slot *reads, *reads_end;
	bool unrepeatable; /* the same reads might give another stack later */
	bool table_missing;
};

static __always_inline void note_read(struct iolat_source *source, u64 address, u64 value)
{
	if (source->reads < source->reads_end)
		*source->reads++ = (struct iolat_slot){ address, value };
	else
		source->unrepeatable = true;
}

static __always_inline bool iolat_source_memory(struct iolat_source *source, u64 address,
						u64 *value)
{
	if (unlikely(source->copy)) {
		*value = iolat_copy_read(source->copy, address);
		return true;
	}
	if (unlikely(source->mm))
		return iolat_read_remote(source->mm, value, address, sizeof(*value)) ==
		       sizeof(*value);
	if (address < PAGE_SIZE || !iolat_peek(address, value)) {
		source->unrepeatable = true;
		return false;
	}
	note_read(source, iolat_arch_data_address(address), *value);
	return true;
}

static bool iolat_source_register(struct iolat_source *source, u32 number, u64 *value)
{
	if (number >= IOLAT_ARCH_REGISTERS)
		return false;
	if (source->copy) {
		*value = source->copy->registers[number];
		return true;
	}
	*value = iolat_register(source->regs, iolat_arch_register_offset(number));
	note_read(source, iolat_arch_register_offset(number), *value);
	return true;
}

static u64 iolat_source_code_address(u64 address)
{
	return iolat_arch_code_address(address);
}

static const struct iolat_range *find_range(struct iolat_source *source, u64 ip)
{
	const struct iolat_range *range = iolat_range_of(source->ranges, ip);

	if (range || !source->space || !iolat_space_ask(source->space, ip))
		return range;
	source->ranges = READ_ONCE(source->space->ranges);
	return iolat_range_of(source->ranges, ip);
}

static const struct iolat_rule *rule_of(struct iolat_source *source,
					const struct iolat_range *range, u64 frame)
{
	const struct iolat_table *table;

	if (!range->binary)
		return iolat_frame_pointer_rule();
	table = READ_ONCE(range->binary->table);
	if (likely(table))
		return iolat_table_find(table, frame & IOLAT_OFFSET_MASK);
	source->table_missing = true;
	return iolat_no_rule();
}

static struct iolat_stack *walk_frames(struct iolat_source *source, u64 ip, u64 sp, bool is_32bit,
				       struct iolat_scratch *scratch)
{
	u32 most = is_32bit && !IOLAT_ARCH_WALKS_32BIT ? 1 : IOLAT_MAX_FRAMES, depth = 0;
	struct iolat_stack *stack = (void *)scratch->stack;
	enum iolat_step step = IOLAT_STEP_CALLER;
	const struct iolat_range *range = NULL;
	struct iolat_cursor cursor;

	stack->jit_process = 0;
	iolat_cursor_init(&cursor, ip, sp, is_32bit);
	while (step == IOLAT_STEP_CALLER && depth < most) {
		u64 frame;

		if (!range || cursor.ip < range->start || cursor.ip >= range->end)
			range = find_range(source, cursor.ip);
		if (!range) {
			/* A return address that is not in code is no frame, but a first one is. */
			if (!depth)
				stack->frames[depth++] = 0;
			source->unrepeatable = true;
			break;
		}
		if (!range->binary)
			stack->jit_process = source->process;
		frame = range->frame + (cursor.ip - range->start);
		stack->frames[depth++] = frame;
		step = iolat_step(&cursor, rule_of(source, range, frame), source);
	}
	stack->depth = depth;
	stack->complete = step == IOLAT_STEP_OUTERMOST;
	return stack;
}

struct iolat_item *iolat_stack_walk(struct iolat_thread *thread, struct iolat_epoch *epoch,
				    struct iolat_walk *walk)
{
	u64 ip = instruction_pointer(walk->regs) - walk->in_call;
	bool is_32bit = iolat_arch_is_32bit(walk->regs);
	struct iolat_scratch *scratch = iolat_scratch();
	struct iolat_space *space = thread->space;
	struct iolat_source source = {
		.regs = walk->regs,
		.space = walk->may_lock ? space : NULL,
		.process = thread->identity.process,
		.reads = scratch->reads,
		.reads_end = scratch->reads + IOLAT_MOST_READS,
		/* Half of each 8 bytes that such a walk reads is some other, changing value. */
		.unrepeatable = is_32bit,
	};
	struct iolat_key key = { .type = IOLAT_ITEM_STACK };
	struct iolat_ranges *copied = NULL;
	struct iolat_stack *stack;
	struct iolat_item *item;

	walk->reads = -1;
	if (!thread->has_stacks || !current->mm || thread->kernel_worker)
		return NULL;
	if (walk->may_lock)
		iolat_space_catch_up(space);
	source.ranges = READ_ONCE(space->ranges);

	pagefault_disable();
	stack = walk_frames(&source, ip, user_stack_pointer(walk->regs), is_32bit, scratch);
	key.bytes = stack;
	key.size = struct_size(stack, frames, stack->depth);
	if (source.table_missing) {
		/* Another thread may replace the ranges before the copy has its own reference. */
		copied = iolat_ranges_get(space);
		key = iolat_copy_make(thread, copied, walk->regs, ip, scratch);
	}
	pagefault_enable();

	item = iolat_intern(epoch, &key, walk->need);
	iolat_ranges_put(copied);
	if (item && !source.table_missing && !source.unrepeatable)
		walk->reads = source.reads - scratch->reads;
	return item ?: thread->watch->folded_stack;
}

struct iolat_stack *iolat_stack_walk_remote(struct iolat_space *space, u64 process,
					    struct mm_struct *mm, struct pt_regs *regs,
					    struct iolat_scratch *scratch)
{
	struct iolat_ranges *ranges = iolat_ranges_get(space);
	struct iolat_source source = {
		.mm = mm, .regs = regs, .ranges = ranges, .process = process
	};
	struct iolat_stack *stack;

	stack = walk_frames(&source, instruction_pointer(regs) - 1, user_stack_pointer(regs),
			    iolat_arch_is_32bit(regs), scratch);
	iolat_ranges_put(ranges);
	return source.table_missing ? NULL : stack;
}

const struct iolat_stack *iolat_stack_frames(const struct iolat_item *item,
					     struct iolat_scratch *scratch)
{
	const struct iolat_stack_copy *copy = iolat_key_of(item);
	struct iolat_source source = { .copy = copy };

	if (item->type == IOLAT_ITEM_STACK)
		return iolat_key_of(item);
	source.ranges = copy->ranges;
	source.process = copy->process;
	return walk_frames(&source, copy->ip, copy->sp, copy->is_32bit, scratch);
}
