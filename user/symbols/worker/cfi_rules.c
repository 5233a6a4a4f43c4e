// SPDX-License-Identifier: GPL-2.0-only
/* The rules of every function in .eh_frame. Most FDEs repeat another, and reuse its rows. */
#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

#include "symbols/binary_names.h"
#include "symbols/worker/cfi_reader.h"
#include "symbols/worker/cfi_row.h"
#include "symbols/worker/eh_frame.h"
#include "symbols/worker/rules.h"

/* Longer FDEs seldom repeat. */
static constexpr size_t MAX_REUSED_ROWS = 32;

struct row {
	uint64_t end; /* from the function's start */
	uint32_t rule;
};

struct compiler {
	struct table_builder *builder;
	const struct object *object;
	struct cfi_reader reader;
	/* Looking for clone elsewhere would only page all of the code in. */
	bool may_hold_clone;
	GHashTable *rows_by_fde;
};

static guint hash_fde(const void *key)
{
	const struct fde *fde = key;

	return XXH3_64bits(fde->instructions, fde->instructions_size) + fde->cie;
}

static gboolean fdes_alike(const void *first, const void *second)
{
	const struct fde *a = first, *b = second;

	return a->cie == b->cie && a->instructions_size == b->instructions_size &&
	       !memcmp(a->instructions, b->instructions, a->instructions_size);
}

static GArray *translate_rows(struct compiler *compiler, struct range function)
{
	GArray *rows = g_array_sized_new(false, false, sizeof(struct row), 16);
	Dwarf_CFI *cfi = cfi_reader_use(&compiler->reader);

	for (struct range range = function; range.start < function.end;) {
		struct iolat_rule rule = translate_cfi_row(cfi, compiler->object->machine, &range);
		struct row row = { range.end - function.start,
				   table_builder_rule(compiler->builder, &rule) };

		g_array_append_val(rows, row);
		range = (struct range){ range.end, function.end };
	}
	return rows;
}

/* The rows may run past the function's end. */
static GArray *rows_of(struct compiler *compiler, const struct fde *fde)
{
	GArray *rows = g_hash_table_lookup(compiler->rows_by_fde, fde);

	if (rows &&
	    g_array_index(rows, struct row, rows->len - 1).end >= fde->range.end - fde->range.start)
		return g_array_ref(rows);
	rows = translate_rows(compiler, fde->range);
	if (rows->len <= MAX_REUSED_ROWS)
		g_hash_table_insert(compiler->rows_by_fde, (void *)fde, g_array_ref(rows));
	return rows;
}

/*
 * On x86, glibc ends the FDEs of clone and clone3 just before the system call, because two
 * threads come out of it. Returns for how many bytes after @address the last rule still holds.
 */
static size_t clone_tail_size(const struct object *object, uint64_t address)
{
	static const uint8_t syscall_and_test[] = { 0x0f, 0x05, 0x48, 0x85, 0xc0 };
	static const uint8_t int_0x80[] = { 0xcd, 0x80 };
	constexpr size_t branches_and_return = 5;

	if (object->machine == IOLAT_MACHINE_X86_64 &&
	    object_has_bytes(object, address, syscall_and_test, sizeof(syscall_and_test)))
		return sizeof(syscall_and_test) + branches_and_return;
	if (object->machine == IOLAT_MACHINE_I386 &&
	    object_has_bytes(object, address, int_0x80, sizeof(int_0x80)))
		return sizeof(int_0x80) + 1;
	return 0;
}

/* On arm64 the FDE goes on, though the new thread has no caller. Finds the instruction after. */
static bool follows_arm64_clone(const struct object *object, uint64_t address)
{
	constexpr uint32_t svc = 0xd4000001;
	constexpr uint32_t mov_x8 = 0xd2800008;
	constexpr uint32_t clone_number = 220;
	constexpr uint32_t clone3_number = 435;
	/* fork and vfork make the same call, but keep their stack and test for errors first. */
	constexpr uint32_t compare_x0_with_0 = 0xf100001f;

	if (object_number(object, address - 4, 4) != svc)
		return false;
	uint32_t number = object_number(object, address - 8, 4);

	return object_number(object, address, 4) == compare_x0_with_0 &&
	       (number == (mov_x8 | clone_number << 5) || number == (mov_x8 | clone3_number << 5));
}

static void add_row(const struct compiler *compiler, struct range row, uint32_t rule)
{
	constexpr uint64_t longest_clone = 128;

	if (compiler->may_hold_clone && compiler->object->machine == IOLAT_MACHINE_ARM64 &&
	    row.end - row.start <= longest_clone) {
		for (uint64_t at = row.start + 8; at < row.end; at += 4) {
			if (!follows_arm64_clone(compiler->object, at))
				continue;
			table_builder_append(compiler->builder, (struct range){ row.start, at },
					     rule);
			row.start = at;
			rule = table_builder_thread_start(compiler->builder, rule);
			break;
		}
	}
	table_builder_append(compiler->builder, row, rule);
}

static void add_function(struct compiler *compiler, const struct fde *fde, uint64_t next_start)
{
	g_autoptr(GArray) rows = rows_of(compiler, fde);
	uint64_t start = fde->range.start, end = MIN(fde->range.end, next_start);
	struct range range = { start, start };
	uint32_t rule = 0;

	for (const struct row *row = (void *)rows->data; range.end < end; row++) {
		range = (struct range){ range.end, MIN(start + row->end, end) };
		rule = row->rule;
		add_row(compiler, range, rule);
	}
	if (compiler->may_hold_clone && next_start > end &&
	    clone_tail_size(compiler->object, end)) {
		range = (struct range){ end, MIN(end + clone_tail_size(compiler->object, end),
						 next_start) };
		rule = table_builder_thread_start(compiler->builder, rule);
		table_builder_append(compiler->builder, range, rule);
	}
}

void add_cfi_rules(struct table_builder *builder, struct object *object)
{
	const GArray *fdes = eh_frame_functions(object);
	g_autoptr(GPtrArray) needed = object_needed_libraries(object);
	struct compiler compiler = {
		.builder = builder,
		.object = object,
		.reader = cfi_reader_new(object),
		.may_hold_clone = is_runtime_binary(object->path) || !needed->len,
		.rows_by_fde = g_hash_table_new_full(hash_fde, fdes_alike, nullptr,
						     (GDestroyNotify)g_array_unref),
	};

	for (size_t i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);

		add_function(&compiler, fde, i + 1 < fdes->len ? fde[1].range.start : UINT64_MAX);
	}
	g_hash_table_unref(compiler.rows_by_fde);
	cfi_reader_clear(&compiler.reader);
}
