/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The unwind table of one binary: which rule leads from an offset in its file to the caller.
 * The tool compiles it, and the module checks it and looks rules up in it.
 */
#ifndef IOLAT_UNWIND_TABLE_H
#define IOLAT_UNWIND_TABLE_H

#include <linux/types.h>

/* The CFA (canonical frame address) is the caller's stack pointer. */
enum iolat_rule_kind {
	IOLAT_RULE_NONE, /* no unwind data */
	IOLAT_RULE_OUTERMOST,
	IOLAT_RULE_DIRECT,	  /* CFA = base + cfa_offset */
	IOLAT_RULE_INDIRECT,	  /* CFA = the word at (base + slot_offset), + cfa_offset */
	IOLAT_RULE_FRAME_POINTER, /* the base points at the caller's base and the return address */
	IOLAT_RULE_SIGNAL,	  /* the interrupted registers are at sp + slot_offset */
	IOLAT_RULE_KINDS,
};

/* A walk tracks the first two from frame to frame. */
enum iolat_base {
	IOLAT_BASE_FRAME, /* rbp, ebp, x29 */
	IOLAT_BASE_SPARE, /* rbx, ebx, x19 */
	IOLAT_BASE_STACK,
	IOLAT_BASE_SCRATCH, /* any other register: known only in an interrupted frame */
	IOLAT_BASES,
};

#define IOLAT_TRACKED_BASES 2

/* Where a frame keeps its caller's value of a tracked register. */
enum iolat_saved {
	IOLAT_SAVED_UNCHANGED,
	IOLAT_SAVED_AT_CFA,
	IOLAT_SAVED_AT_BASE,
	IOLAT_SAVED_LOST,
};

enum iolat_machine {
	IOLAT_MACHINE_X86_64,
	IOLAT_MACHINE_I386,
	IOLAT_MACHINE_ARM64,
	IOLAT_MACHINES,
};

/* return_offset is a register's number, as in an arm64 leaf or in vfork. */
#define IOLAT_RETURN_IN_REGISTER 0x1
/* clone's system call: a new thread, whose result register is 0, has no caller. */
#define IOLAT_STARTS_THREAD 0x2
/* The frame pointer may lead to another stack, and so to a lower address. */
#define IOLAT_SWITCHES_STACK 0x4

/* Register numbers are DWARF's for x86-64 (for i386 code too) or arm64, and below this. */
#define IOLAT_REGISTERS 32
#define IOLAT_X86_RBP 6
#define IOLAT_ARM64_X29 29
#define IOLAT_ARM64_X30 30

struct iolat_rule {
	__u8 kind; /* enum iolat_rule_kind */
	__u8 flags;
	__u8 base; /* enum iolat_base */
	__u8 base_register;
	__u8 saved[IOLAT_TRACKED_BASES]; /* enum iolat_saved */
	__u8 machine;			 /* enum iolat_machine */
	__u8 reserved;
	__s32 cfa_offset;
	__s32 slot_offset;
	__s32 return_offset; /* from the CFA */
	__s32 saved_offset[IOLAT_TRACKED_BASES];
};

/*
 * The file is cut into pages, which hold about ten rows each. A row is the offset in its page at
 * which it starts, in the high bits, and the index of its rule. Every page starts with a row.
 */
#define IOLAT_PAGE_BITS 10
#define IOLAT_RULE_BITS (32 - IOLAT_PAGE_BITS)
#define IOLAT_RULE_MASK ((1U << IOLAT_RULE_BITS) - 1)

struct iolat_table {
	__u32 first_page;
	__u32 page_count;
	__u32 row_count;
	__u32 rule_count;
	/* The index of each page's first row, then row_count; the rows; the rules. */
	__u32 words[];
};

static inline const __u32 *iolat_table_rows(const struct iolat_table *table)
{
	return table->words + table->page_count + 1;
}

static inline const struct iolat_rule *iolat_table_rules(const struct iolat_table *table)
{
	return (const struct iolat_rule *)(iolat_table_rows(table) + table->row_count);
}

static inline __u64 iolat_table_size(const struct iolat_table *table)
{
	return sizeof(*table) + ((__u64)table->page_count + 1 + table->row_count) * sizeof(__u32) +
	       (__u64)table->rule_count * sizeof(struct iolat_rule);
}

static inline bool iolat_rule_valid(const struct iolat_rule *rule)
{
	if ((rule->flags & IOLAT_RETURN_IN_REGISTER) &&
	    (__u32)rule->return_offset >= IOLAT_REGISTERS)
		return false;
	return rule->kind < IOLAT_RULE_KINDS && rule->base < IOLAT_BASES &&
	       rule->base_register < IOLAT_REGISTERS && rule->machine < IOLAT_MACHINES;
}

/* A table that passes is safe for iolat_table_find() and iolat_step(), whatever it holds. */
static inline bool iolat_table_valid(const struct iolat_table *table, __u64 size)
{
	__u32 i;

	if (size < sizeof(*table) || size != iolat_table_size(table))
		return false;
	if (table->words[table->page_count] != table->row_count)
		return false;
	for (i = 0; i < table->page_count; i++) {
		if (table->words[i] >= table->words[i + 1] ||
		    table->words[i + 1] - table->words[i] > 1U << IOLAT_PAGE_BITS)
			return false;
	}
	for (i = 0; i < table->row_count; i++) {
		if ((iolat_table_rows(table)[i] & IOLAT_RULE_MASK) >= table->rule_count)
			return false;
	}
	for (i = 0; i < table->rule_count; i++) {
		if (!iolat_rule_valid(&iolat_table_rules(table)[i]))
			return false;
	}
	return true;
}

/* A rule whose step fails. */
static inline const struct iolat_rule *iolat_no_rule(void)
{
	static const struct iolat_rule rule = { .kind = IOLAT_RULE_NONE };

	return &rule;
}

/* For code that no file backs, such as a JIT compiler's. */
static inline const struct iolat_rule *iolat_frame_pointer_rule(void)
{
	static const struct iolat_rule rule = {
		.kind = IOLAT_RULE_FRAME_POINTER,
		.base = IOLAT_BASE_FRAME,
#ifdef __aarch64__
		.base_register = IOLAT_ARM64_X29,
		.machine = IOLAT_MACHINE_ARM64,
#else
		.base_register = IOLAT_X86_RBP,
		.machine = IOLAT_MACHINE_X86_64,
#endif
	};

	return &rule;
}

/*
 * Never NULL: an offset with no unwind data has a rule whose step fails. Takes at most
 * IOLAT_PAGE_BITS comparisons. A rule holds no pointer, so a copy of it outlives the table.
 */
static inline const struct iolat_rule *iolat_table_find(const struct iolat_table *table,
							__u64 offset)
{
	__u64 page = (offset >> IOLAT_PAGE_BITS) - table->first_page;
	__u32 key = ((__u32)offset << IOLAT_RULE_BITS) | IOLAT_RULE_MASK;
	const __u32 *row;
	__u32 count;

	if (page >= table->page_count)
		return iolat_no_rule();
	row = iolat_table_rows(table) + table->words[page];
	count = table->words[page + 1] - table->words[page];
	while (count > 1) {
		__u32 half = count / 2;

		if (row[half] <= key)
			row += half;
		count -= half;
	}
	return &iolat_table_rules(table)[*row & IOLAT_RULE_MASK];
}

#endif
