// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/signal.h>

#include "stacks.h"
#include "user_memory.h"

#define VALUE_BITS 48
#define UNIT 4
#define LONGEST_COPY (BIT(64 - VALUE_BITS) * UNIT)
/* An epilogue's rule may name a slot that the stack pointer has already left. */
#define RED_ZONE 128
#define LARGEST_STACK SZ_8M
/* For a stack whose end is unknown, such as a coroutine's. */
#define BLIND_COPY SZ_32K

/* A signal handler's own stack. The stack that it interrupted is copied after this distance. */
#define LONGEST_SIDE_COPY SZ_64K

struct bounds {
	const struct iolat_ranges *ranges;
	u64 start, end;
	u64 home_start, home_end; /* the interrupted stack, or zero */
	u64 gap_start, gap_size;  /* between two ranges of code, where the last miss fell */
};

/* The first thread's stack ends at its arguments, and another's at its thread-local storage. */
static u64 stack_end(u64 sp)
{
	u64 main = current->mm->start_stack, local = iolat_arch_thread_pointer();

	if (main - sp < LARGEST_STACK)
		return main + sizeof(u64);
	return local - sp < LARGEST_STACK ? local : 0;
}

/* The signal frame has the interrupted stack pointer, so the lowest such value is no higher. */
static void find_home(struct bounds *bounds, u64 step)
{
	u64 end = thread_group_leader(current) ? current->mm->start_stack + sizeof(u64) :
						 iolat_arch_thread_pointer();
	u64 lowest = end, value;

	for (u64 address = bounds->start; address < bounds->end; address += step) {
		if (!iolat_peek(address, &value))
			continue;
		value = round_down(step == sizeof(u32) ? (u32)value : value, step);
		if (value < lowest && end - value < LONGEST_COPY - LONGEST_SIDE_COPY - RED_ZONE)
			lowest = value;
	}
	if (lowest < end && lowest >= PAGE_SIZE) {
		bounds->home_start = lowest - RED_ZONE;
		bounds->home_end = end;
	}
}

static void set_bounds(struct bounds *bounds, u64 sp, u64 step)
{
	bounds->start = round_down(sp, step) - RED_ZONE;
	if (!on_sig_stack(sp)) {
		bounds->end = min(stack_end(sp) ?: sp + BLIND_COPY, bounds->start + LONGEST_COPY);
		return;
	}
	bounds->end = min_t(u64, current->sas_ss_sp + current->sas_ss_size,
			    bounds->start + LONGEST_SIDE_COPY);
	find_home(bounds, step);
}

static bool is_code(struct bounds *bounds, u64 address)
{
	const struct iolat_range *range = iolat_range_after(bounds->ranges, address);

	if (!range || range->start <= address)
		return range;
	bounds->gap_start = range == bounds->ranges->ranges ? 0 : range[-1].end;
	bounds->gap_size = range->start - bounds->gap_start;
	return false;
}

/* The value if a walk could use it, or else 0. Most are small numbers, or point into the heap. */
static __always_inline u64 useful(struct bounds *bounds, u64 value)
{
	u64 code = iolat_arch_code_address(value);

	if (code < PAGE_SIZE || code >> VALUE_BITS)
		return 0;
	if ((value >= bounds->start && value <= bounds->end) ||
	    (value >= bounds->home_start && value <= bounds->home_end))
		return value;
	if (code - 1 - bounds->gap_start < bounds->gap_size)
		return 0;
	return is_code(bounds, code - 1) ? code : 0;
}

/* @origin is the address that would be at distance 0. */
static void copy_words(struct iolat_stack_copy *copy, struct bounds *bounds, u64 address, u64 end,
		       u64 origin)
{
	u32 room = IOLAT_COPY_WORDS - sizeof(*copy) / sizeof(u64);
	bool is_32bit = copy->is_32bit;
	union iolat_block block;

	while (address < end) {
		u64 base = round_down(address, sizeof(block));
		u32 at = address - base, stop = min_t(u64, end - base, sizeof(block));

		/* A large buffer that was never touched leaves a hole in the middle of a stack. */
		if (!iolat_peek_block(base, &block)) {
			address = PAGE_ALIGN(address + 1);
			continue;
		}
		for (; at < stop; at += is_32bit ? sizeof(u32) : sizeof(u64)) {
			u64 value = useful(bounds, is_32bit ? block.half_words[at / sizeof(u32)] :
							      block.words[at / sizeof(u64)]);

			if (!value || value >> VALUE_BITS)
				continue;
			if (copy->count == room)
				return;
			copy->words[copy->count++] =
				(base + at - origin) / UNIT << VALUE_BITS | value;
		}
		address = base + sizeof(block);
	}
}

struct iolat_key iolat_copy_make(struct iolat_thread *thread, struct iolat_ranges *ranges,
				 struct pt_regs *regs, u64 ip, struct iolat_scratch *scratch)
{
	struct iolat_stack_copy *copy = (void *)scratch->copy;
	struct bounds bounds = { .ranges = ranges };

	copy->ranges = ranges;
	copy->process = thread->identity.process;
	copy->ip = ip;
	copy->sp = user_stack_pointer(regs);
	copy->is_32bit = iolat_arch_is_32bit(regs);
	if (copy->sp >= PAGE_SIZE && copy->sp < TASK_SIZE_MAX)
		set_bounds(&bounds, copy->sp, copy->is_32bit ? sizeof(u32) : sizeof(u64));
	copy->start = bounds.start;
	copy->home_start = bounds.home_start;
	copy->home_end = bounds.home_end;
	/* Without the rest, repeats of a call share a copy. One rule asks if a value is 0. */
	for (u32 number = 0; number < IOLAT_ARCH_REGISTERS; number++) {
		u64 value = iolat_register(regs, iolat_arch_register_offset(number));

		copy->registers[number] = useful(&bounds, value) ?: !!value;
	}
	copy->count = 0;
	copy_words(copy, &bounds, bounds.start, bounds.end, bounds.start);
	copy_words(copy, &bounds, bounds.home_start, bounds.home_end,
		   bounds.home_start - LONGEST_SIDE_COPY);
	return (struct iolat_key){
		.bytes = copy,
		.size = struct_size(copy, words, copy->count),
		.type = IOLAT_ITEM_STACK_COPY,
	};
}

u64 iolat_copy_read(const struct iolat_stack_copy *copy, u64 address)
{
	u32 low = 0, high = address % UNIT ? 0 : copy->count;
	u64 distance = address - copy->start;

	if (address >= copy->home_start && address < copy->home_end)
		distance = address - copy->home_start + LONGEST_SIDE_COPY;
	else if (copy->home_start && distance >= LONGEST_SIDE_COPY)
		return 0;
	while (low < high) {
		u32 middle = (low + high) / 2;
		u64 found = (copy->words[middle] >> VALUE_BITS) * UNIT;

		if (found == distance)
			return copy->words[middle] & (BIT_ULL(VALUE_BITS) - 1);
		if (found < distance)
			low = middle + 1;
		else
			high = middle;
	}
	return 0;
}
