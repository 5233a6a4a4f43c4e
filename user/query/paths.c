// SPDX-License-Identifier: GPL-2.0-only
#include "query/paths.h"

const struct cost_kind cost_kinds[COSTS] = {
	[COST_WALL] = { "wall", "nanoseconds", "Time in calls and computing" },
	[COST_IN_CALLS] = { "in_calls", "nanoseconds", "Time in calls" },
	[COST_SAMPLED] = { "cpu", "nanoseconds", "Sampled CPU time" },
	[COST_RUNQUEUE] = { "runqueue", "nanoseconds", "Waiting for a CPU in calls" },
	[COST_IO_WAIT] = { "io_wait", "nanoseconds", "Waiting for storage in calls" },
	[COST_SLEEP] = { "sleep", "nanoseconds", "Other waits in calls" },
	[COST_CALLS] = { "calls", "count", "Calls" },
	[COST_ERRORS] = { "errors", "count", "Failed calls" },
	[COST_SLOW] = { "slow", "count", "Slow calls" },
	[COST_BYTES] = { "bytes", "bytes", "Data moved" },
};

const struct frame no_stack_frame = { .function = "[no stack]", .module = "[unknown]" };

char *call_label(const char *syscall)
{
	return g_strconcat("[", syscall, "]", nullptr);
}

static struct path path_of_calls(const struct group *group, size_t stack_at, size_t syscall_at)
{
	struct split split = split_of(group->latencies.total_ns, group->wait_ns);

	return (struct path){
		.labels = group->key,
		.user_stack = group->key[stack_at]->stack,
		.syscall = group->key[syscall_at]->text ?: OTHER,
		.costs = {
			[COST_WALL] = group->latencies.total_ns,
			[COST_IN_CALLS] = group->latencies.total_ns,
			[COST_RUNQUEUE] = split.runqueue_ns,
			[COST_IO_WAIT] = split.io_wait_ns,
			[COST_SLEEP] = split.sleep_ns,
			[COST_CALLS] = group->latencies.count,
			[COST_ERRORS] = group->errors,
			[COST_SLOW] = group->slow_count,
			[COST_BYTES] = group->latencies.bytes,
		},
	};
}

/* Returns where @dimension is in @view's grouping, to which it is added if need be. */
static size_t also_group_by(struct view *view, enum dimension dimension)
{
	size_t at = 0;

	while (at < view->by_count && view->by[at] != dimension)
		at++;
	view->by[at] = dimension;
	view->by_count = MAX(view->by_count, at + 1);
	return at;
}

void query_paths(struct query *query, const enum dimension *labels, size_t label_count,
		 path_visitor *visit, void *data)
{
	struct view view = {};

	for (size_t i = 0; i < label_count; i++)
		also_group_by(&view, labels[i]);

	size_t stack_at = also_group_by(&view, DIMENSION_STACK);
	size_t syscall_at = also_group_by(&view, DIMENSION_SYSCALL);
	g_autoptr(Query) grouped = query_regroup(query, view.by, view.by_count);
	struct group_list rows = query_rows(grouped);
	struct sample_list samples = query_samples(grouped);

	for_each_item(group, rows) {
		struct path path = path_of_calls(group, stack_at, syscall_at);

		visit(&path, data);
	}
	for_each_item(sample, samples) {
		struct path path = { sample->key, sample->user_stack, sample->syscall,
				     sample->kernel_stack };

		path.costs[COST_SAMPLED] = sample->cpu_ns;
		path.costs[COST_WALL] = sample->syscall ? 0 : sample->cpu_ns;
		visit(&path, data);
	}
}
