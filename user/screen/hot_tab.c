// SPDX-License-Identifier: GPL-2.0-only
/* Sampled CPU time, function by function. */
#include "base/units.h"
#include "query/profile.h"
#include "screen/parts.h"
#include "screen/tab.h"

static const char *frame_string(const void *row, size_t offset, GString *scratch)
{
	return string_at(((const struct hot_function *)row)->frame, offset, scratch);
}

static const struct table_column columns[] = {
	{ "FUNCTION", LOOK_NAME, 0, offsetof(struct frame, function), .name = frame_string },
	{ "SOURCE", LOOK_BASE_NAME, 0, offsetof(struct frame, source_file), .name = frame_string,
	  .remark = true },
	{ "MODULE", LOOK_BASE_NAME, 0, offsetof(struct frame, module), .name = frame_string },
	{ "SELF%", LOOK_SHARE, 0, offsetof(struct hot_function, self_ns) },
	{ "SELF", LOOK_DURATION, 0, offsetof(struct hot_function, self_ns) },
	{ "TOTAL%", LOOK_SHARE, 0, offsetof(struct hot_function, total_ns) },
	{ "TOTAL", LOOK_DURATION, 0, offsetof(struct hot_function, total_ns) },
};

static void load(struct tab *tab)
{
	struct hot_list functions = query_hot_functions(tab->query);

	/* One group for each pair of stacks. */
	tab->regrouped = query_regroup(tab->query, &(enum dimension){ DIMENSION_HOST }, 1);
	table_add_columns(&tab->table, columns, G_N_ELEMENTS(columns));
	tab_add_rows(tab, functions);
	tab->table.whole = 0;
	for_each_item(function, functions)
		tab->table.whole += function->self_ns;
}

static const struct frame *find_function(const struct stack *stack, const struct frame *function)
{
	for (size_t i = 0; stack && i < stack->count; i++) {
		const struct frame *frame = stack->frames[i];

		if (g_str_equal(frame->function, function->function) &&
		    g_str_equal(frame->module, function->module))
			return frame;
	}
	return nullptr;
}

/* The samples with the most time among those that pass through the function. */
static struct sample_group heaviest_samples(struct tab *tab, const struct hot_function *hot)
{
	struct sample_list samples = query_samples(tab->regrouped);
	struct sample_group heaviest = {};

	for_each_item(sample, samples) {
		if (sample->cpu_ns > heaviest.cpu_ns &&
		    find_function(hot->kernel ? sample->kernel_stack : sample->user_stack,
				  hot->frame))
			heaviest = *sample;
	}
	return heaviest;
}

static const struct stack *stack(struct tab *tab, const void *row)
{
	return heaviest_samples(tab, row).user_stack;
}

static char *hint(struct tab *tab, const void *row)
{
	const struct hot_function *hot = row;
	const char *advice = "Make it cheaper, or call it less often.";

	if (hot->kernel)
		advice =
			"It is the kernel's work for the stack above: ask for less, or in fewer calls.";
	else if (hot->self_ns < hot->total_ns / 2)
		advice = "Most of that is in what it calls, so look at those functions.";
	return g_strdup_printf("%s on a CPU in this function, and %s with all that it calls. %s",
			       format_duration_spaced(hot->self_ns).text,
			       format_duration_spaced(hot->total_ns).text, advice);
}

static void details(struct tab *tab, const void *row, struct passage *out)
{
	const struct hot_function *hot = row;
	struct sample_group heaviest = heaviest_samples(tab, hot);

	passage_fact(out, "function", hot->frame->function);
	passage_fact(out, "module", hot->frame->module);
	passage_fact(out, "in call", hot->kernel ? heaviest.syscall : nullptr);
	passage_heading(out, "Share of sampled CPU time");
	part_share(out, "in the function itself", hot->self_ns, tab->table.whole);
	part_share(out, "with all that it calls", hot->total_ns, tab->table.whole);
	part_source(out, tab->query, find_function(heaviest.user_stack, hot->frame));
	part_titled_stack(out, "In the kernel", heaviest.kernel_stack);
	part_titled_stack(out, "Costliest stack", heaviest.user_stack);
}

const struct tab_operations hot_tab = {
	.name = "Hot functions",
	.empty = "No CPU time was sampled.",
	.pane_title = "Costliest stack",
	.load = load,
	.stack = stack,
	.hint = hint,
	.details = details,
};
