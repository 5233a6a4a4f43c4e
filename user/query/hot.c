// SPDX-License-Identifier: GPL-2.0-only
#include "query/scan.h"

struct ranking {
	struct dictionary *functions; /* the payload is the last sample that counted for it */
	GArray *hot;
};

static void credit(struct ranking *ranking, const struct frame *frame, bool kernel,
		   const struct sample_group *sample, bool self)
{
	const char *key[] = { frame->function, frame->module };
	uint32_t id = dictionary_add(ranking->functions, key, sizeof(key));
	const struct sample_group **last = dictionary_payload(ranking->functions, id);
	struct hot_function *hot = item_at(ranking->hot, id - 1);

	if (!hot->frame || (self && !hot->self_ns))
		hot->frame = frame;
	hot->kernel = kernel;
	if (self)
		hot->self_ns += sample->cpu_ns;
	if (*last != sample)
		hot->total_ns += sample->cpu_ns;
	*last = sample;
}

static int hottest_first(const void *left, const void *right)
{
	const struct hot_function *a = left, *b = right;

	return compare(b->self_ns, a->self_ns) ?: compare(b->total_ns, a->total_ns);
}

struct hot_list query_hot_functions(struct query *query)
{
	static const struct frame unknown = { .function = "[no stack]", .module = "[unknown]" };

	if (query->hot_functions.items)
		return query->hot_functions;

	g_autoptr(Query) by_stack =
		query_regroup(query, (enum dimension[]){ DIMENSION_SYSCALL }, 1);
	g_autoptr(Dictionary) functions = dictionary_new(sizeof(void *));
	struct ranking ranking = { functions, array_of(struct hot_function) };
	struct sample_list samples = query_samples(by_stack);

	for_each_item(sample, samples) {
		const struct stack *kernel = sample->kernel_stack, *user = sample->user_stack;

		for (size_t i = 0; kernel && i < kernel->count; i++)
			credit(&ranking, kernel->frames[i], true, sample, !i);
		for (size_t i = 0; user && i < user->count; i++)
			credit(&ranking, user->frames[i], false, sample, !i && !kernel);
		if (!kernel && !user)
			credit(&ranking, &unknown, false, sample, true);
	}
	g_array_sort(ranking.hot, hottest_first);
	keep_list(query, query->hot_functions, ranking.hot);
	return query->hot_functions;
}
