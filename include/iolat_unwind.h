/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unwind tables and the step from one frame to its caller, shared by the module, the tool and the
 * tests. The includer defines the two iolat_source_*() functions.
 */
#ifndef IOLAT_UNWIND_H
#define IOLAT_UNWIND_H

#include <linux/types.h>

#define IOLAT_MAX_FRAMES 256

struct iolat_table; /* One binary's rules by file offset: a flat block of bytes. */
struct iolat_rule;
struct iolat_source; /* The includer's view of a thread's registers and memory. */

/* Reads the 8 bytes at @address. */
static bool iolat_source_memory(struct iolat_source *source, __u64 address, __u64 *value);
/* Reads a register of the innermost frame, by its x86-64 or arm64 DWARF number. */
static bool iolat_source_register(struct iolat_source *source, __u32 number, __u64 *value);
/* Strips pointer authentication bits from a return address. */
static __u64 iolat_source_code_address(__u64 address);

struct iolat_cursor {
	/* Inside the frame's current instruction: a return address less one, or an exact one. */
	__u64 ip;
	__u64 sp;
};

enum iolat_step {
	IOLAT_STEP_CALLER, /* the cursor is now at the caller */
	IOLAT_STEP_OUTERMOST,
	IOLAT_STEP_FAILED,
};

/* A table that passes is safe for iolat_table_find() and iolat_step(), whatever it holds. */
static inline bool iolat_table_valid(const struct iolat_table *table, __u64 size);
/* Never NULL: an offset with no unwind data has a rule whose step fails. */
static inline const struct iolat_rule *iolat_table_find(const struct iolat_table *table,
							__u64 offset);
/* For code that no file backs, such as a JIT compiler's. */
static inline const struct iolat_rule *iolat_frame_pointer_rule(void);
static inline void iolat_cursor_init(struct iolat_cursor *cursor, __u64 ip, __u64 sp, bool is_32bit);
/* Depends only on the first ip and sp and on the values it reads, and reads only what it needs. */
static inline enum iolat_step iolat_step(struct iolat_cursor *cursor, const struct iolat_rule *rule,
					 struct iolat_source *source);

#endif
