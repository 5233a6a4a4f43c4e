/* SPDX-License-Identifier: GPL-2.0-only */
/* The function table that Go 1.18 and later link into every binary. Stripping leaves it. */
#pragma once

#include "symbols/worker/object.h"

/* Link-time addresses of the parts that Go's runtime/symtab.go describes. */
struct go_table {
	const struct object *object;
	bool is_go_1_20; /* or later */
	uint32_t instruction_size;
	uint32_t function_count;
	uint64_t text;
	uint64_t names;
	uint64_t unit_files;
	uint64_t files;
	uint64_t value_tables;
	uint64_t functions;
	uint64_t function_data; /* 0 if it was not found */
};

enum go_function_flag : uint8_t {
	GO_TOP_FRAME = 1 << 0,
	GO_WRITES_SP = 1 << 1,
};

struct go_function {
	struct range range;
	const char *name;
	uint8_t flags;
	uint32_t first_file;
	/* Offsets of value tables, or 0. */
	uint32_t frame_sizes;
	uint32_t files;
	uint32_t lines;
	uint32_t inline_indexes;
	uint64_t inline_tree; /* or 0 */
};

/* Walks a table that maps ranges of a function's code to numbers. */
struct go_values {
	struct range range;
	int32_t value;

	const uint8_t *next;
	size_t left;
	uint32_t instruction_size;
	bool started;
};

/* Null if @object holds no Go. */
const struct go_table *object_go_table(struct object *object);
struct go_function go_function_by_index(const struct go_table *table, uint32_t index);
[[nodiscard]] bool go_function_at(const struct go_table *table, uint64_t address,
				  struct go_function *function);

struct go_values go_values_of(const struct go_table *table, const struct go_function *function,
			      uint32_t offset);
bool go_values_next(struct go_values *values);

/* Appends a struct found_frame for each function at @address, inlined ones first. */
void go_name_address(const struct go_table *table, const struct go_function *function,
		     uint64_t address, GArray *frames);
