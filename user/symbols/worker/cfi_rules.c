// SPDX-License-Identifier: GPL-2.0-only
/* The rules of every function in .eh_frame, and of the part of clone that it leaves out. */
#include "symbols/binary_names.h"
#include "symbols/worker/eh_frame.h"
#include "symbols/worker/fde_rows.h"
#include "symbols/worker/rules.h"

struct compiler {
	struct table_builder *builder;
	const struct object *object;
	struct fde_rows *rows;
	/* Looking for clone elsewhere would only page all of the code in. */
	bool may_hold_clone;
};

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

static void add_function(const struct compiler *compiler, const struct fde *fde,
			 uint64_t next_start)
{
	struct table_builder *builder = compiler->builder;
	uint64_t end = MIN(fde->range.end, next_start);
	uint32_t rule = 0;

	fde_rows_begin(compiler->rows, fde);
	for (struct range range = { .end = fde->range.start }; range.end < end;) {
		range = (struct range){ range.end, end };
		rule = fde_rows_next(compiler->rows, &range);
		add_row(compiler, range, rule);
	}
	size_t tail = compiler->may_hold_clone ? clone_tail_size(compiler->object, end) : 0;

	if (tail && next_start > end)
		table_builder_append(builder, (struct range){ end, MIN(end + tail, next_start) },
				     table_builder_thread_start(builder, rule));
}

void add_cfi_rules(struct table_builder *builder, struct object *object)
{
	const GArray *fdes = eh_frame_functions(object);
	g_autoptr(GPtrArray) needed = object_needed_libraries(object);
	struct compiler compiler = { builder, object, fde_rows_new(object, builder),
				     is_runtime_binary(object->path) || !needed->len };

	for (size_t i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);

		add_function(&compiler, fde, i + 1 < fdes->len ? fde[1].range.start : UINT64_MAX);
	}
	fde_rows_free(compiler.rows);
}
