// SPDX-License-Identifier: GPL-2.0-only
/* Go's leaf functions keep no frame pointer, so its table of frame sizes gives the rules. */
#include <string.h>

#include "symbols/worker/go_table.h"
#include "symbols/worker/rules.h"

static constexpr int32_t MAX_FRAME_BYTES = 1 << 30;

static struct iolat_rule frame_size_rule(enum iolat_machine machine, int32_t size)
{
	if (machine == IOLAT_MACHINE_I386)
		return rule_from_stack(machine, size + 4);
	struct iolat_rule rule =
		rule_from_stack(machine, machine == IOLAT_MACHINE_ARM64 ? size : size + 8);

	rule.saved[IOLAT_BASE_SPARE] = IOLAT_SAVED_LOST;
	if (!size)
		return rule;
	if (machine == IOLAT_MACHINE_ARM64) {
		rule.flags = 0;
		rule.return_offset = -size;
	}
	rule.saved[IOLAT_BASE_FRAME] = IOLAT_SAVED_AT_CFA;
	rule.saved_offset[IOLAT_BASE_FRAME] = rule.return_offset - 8;
	return rule;
}

static bool is_named(const struct go_function *function, const char *name)
{
	return !strcmp(function->name, name);
}

/* mcall and morestack leave the goroutine for good, and start the scheduler's stack afresh. */
static bool is_outermost(const struct go_function *function)
{
	return is_named(function, "runtime.mcall") || is_named(function, "runtime.morestack") ||
	       ((function->flags & GO_TOP_FRAME) && !is_named(function, "runtime.sigtramp"));
}

/* Returns false if the function's frame sizes describe it. */
static bool find_special_rule(enum iolat_machine machine, const struct go_function *function,
			      struct iolat_rule *rule)
{
	/* Where the registers are in the kernel's signal frame, once the handler has returned. */
	constexpr int32_t x86_64_first_register = 40;

	if (is_outermost(function)) {
		*rule = (struct iolat_rule){ .kind = IOLAT_RULE_OUTERMOST };
	} else if (machine == IOLAT_MACHINE_X86_64 &&
		   g_str_has_prefix(function->name, "runtime.sigreturn")) {
		*rule = (struct iolat_rule){ .kind = IOLAT_RULE_SIGNAL,
					     .slot_offset = x86_64_first_register };
	} else if ((function->flags & GO_WRITES_SP) && !is_named(function, "runtime.clone")) {
		/* systemstack and the like: the frame pointer stays on the old stack. */
		*rule = rule_from_frame_pointer(machine);
		rule->flags = IOLAT_SWITCHES_STACK;
		if (machine == IOLAT_MACHINE_I386)
			*rule = *iolat_no_rule();
	} else {
		return false;
	}
	return true;
}

/* In runtime.clone the parent returns straight after the call, and the rest is the new thread's. */
static uint64_t new_thread_code(const struct object *object, struct range clone)
{
	constexpr uint64_t longest_parent = 256;
	bool is_arm64 = object->machine == IOLAT_MACHINE_ARM64, called = false;
	const char *call = is_arm64 ? "\x01\x00\x00\xd4" : "\x0f\x05";
	const char *back = is_arm64 ? "\xc0\x03\x5f\xd6" : "\xc3";
	size_t step = strlen(back);

	for (uint64_t at = clone.start; at < MIN(clone.end, clone.start + longest_parent);
	     at += step) {
		called |= object_has_bytes(object, at, call, is_arm64 ? 4 : 2);
		if (called && object_has_bytes(object, at, back, step))
			return at + step;
	}
	return clone.end;
}

static void add_function(struct table_builder *builder, const struct go_table *table,
			 const struct go_function *function)
{
	enum iolat_machine machine = table->object->machine;
	struct go_values sizes = go_values_of(table, function, function->frame_sizes);
	struct iolat_rule rule;

	if (find_special_rule(machine, function, &rule)) {
		struct range range = function->range;

		/* A handler returns to the first byte, and is looked up just before it. */
		range.start -= rule.kind == IOLAT_RULE_SIGNAL;
		table_builder_add(builder, range, &rule);
		return;
	}
	bool is_clone = is_named(function, "runtime.clone");
	uint64_t end =
		is_clone ? new_thread_code(table->object, function->range) : function->range.end;

	while (go_values_next(&sizes) && sizes.range.end <= function->range.end) {
		if (sizes.value < 0 || sizes.value > MAX_FRAME_BYTES)
			continue;
		rule = frame_size_rule(machine, sizes.value);
		if (is_clone)
			rule.flags |= IOLAT_STARTS_THREAD;
		table_builder_add(builder,
				  (struct range){ sizes.range.start, MIN(sizes.range.end, end) },
				  &rule);
	}
	if (is_clone)
		table_builder_add(builder, (struct range){ end, function->range.end },
				  &(struct iolat_rule){ .kind = IOLAT_RULE_OUTERMOST });
}

void add_go_rules(struct table_builder *builder, struct object *object)
{
	const struct go_table *table = object_go_table(object);
	uint64_t done = 0;

	for (uint32_t i = 0; table && i < table->function_count; i++) {
		struct go_function function = go_function_by_index(table, i);

		if (function.range.start < done || function.range.end <= function.range.start)
			continue;
		add_function(builder, table, &function);
		done = function.range.end;
	}
}
