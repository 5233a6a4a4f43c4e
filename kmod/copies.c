// SPDX-License-Identifier: GPL-2.0-only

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

struct bounds {
	const struct iolat_ranges *ranges;
	u64 start, end;
	u64 lowest_code, highest_code;
};

/* The first thread's stack ends at its arguments, and another's at its thread-local storage. */
static u64 stack_end(u64 sp)
{
	u64 main = current->mm->start_stack, local = iolat_arch_thread_pointer();
	u64 end = sp + BLIND_COPY;

	if (main - sp < LARGEST_STACK)
		end = main + sizeof(u64);
	else if (local - sp < LARGEST_STACK)
		end = local;
	return min(end, sp + LONGEST_COPY - RED_ZONE);
}

/* The value if a walk could use it, or else 0. */
static __always_inline u64 useful(const struct bounds *bounds, u64 value)
{
	u64 code = iolat_arch_code_address(value);

	if (value >= bounds->start && value <= bounds->end)
		return value;
	if (code <= bounds->lowest_code || code > bounds->highest_code)
		return 0;
	return iolat_range_of(bounds->ranges, code - 1) ? code : 0;
}

static u32 copy_words(const struct bounds *bounds, bool is_32bit, u64 *words, u32 room)
{
	u64 step = is_32bit ? sizeof(u32) : sizeof(u64), value;
	u32 count = 0;

	for (u64 address = bounds->start; address < bounds->end && count < room; address += step) {
		/* A large buffer that was never touched leaves a hole in the middle of a stack. */
		if (!iolat_peek(address, &value)) {
			address = PAGE_ALIGN(address + 1) - step;
			continue;
		}
		value = useful(bounds, is_32bit ? (u32)value : value);
		if (value && !(value >> VALUE_BITS))
			words[count++] = (address - bounds->start) / UNIT << VALUE_BITS | value;
	}
	return count;
}

static u64 start_of(const struct iolat_stack_copy *copy)
{
	return round_down(copy->sp, copy->is_32bit ? sizeof(u32) : sizeof(u64)) - RED_ZONE;
}

struct iolat_key iolat_copy_make(struct iolat_thread *thread, struct pt_regs *regs, u64 ip,
				 struct iolat_scratch *scratch)
{
	struct iolat_ranges *ranges = READ_ONCE(thread->space->ranges);
	struct iolat_stack_copy *copy = (void *)scratch->copy;
	struct bounds bounds = { .ranges = ranges };

	copy->ranges = ranges;
	copy->process = thread->identity.process;
	copy->ip = ip;
	copy->sp = user_stack_pointer(regs);
	copy->is_32bit = iolat_arch_is_32bit(regs);
	if (copy->sp >= PAGE_SIZE && copy->sp < TASK_SIZE_MAX) {
		bounds.start = start_of(copy);
		bounds.end = stack_end(copy->sp);
	}
	if (ranges && ranges->count) {
		bounds.lowest_code = ranges->ranges[0].start;
		bounds.highest_code = ranges->ranges[ranges->count - 1].end;
	}
	/* Leaving out the rest lets repeats of a call share a copy. One rule asks if a value is 0.
	 */
	for (u32 number = 0; number < IOLAT_ARCH_REGISTERS; number++) {
		u64 value = iolat_register(regs, iolat_arch_register_offset(number));

		copy->registers[number] = useful(&bounds, value) ?: !!value;
	}
	copy->count = copy_words(&bounds, copy->is_32bit, copy->words,
				 IOLAT_COPY_WORDS - sizeof(*copy) / sizeof(u64));
	return (struct iolat_key){
		.bytes = copy,
		.size = struct_size(copy, words, copy->count),
		.type = IOLAT_ITEM_STACK_COPY,
	};
}

u64 iolat_copy_read(const struct iolat_stack_copy *copy, u64 address)
{
	u64 distance = address - start_of(copy);
	u32 low = 0, high = distance % UNIT ? 0 : copy->count;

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
