// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "probes.h"

/* The scheduler's come before any that read iolat_running. */
static struct iolat_hooks *const all_hooks[] = {
	&iolat_scratch_hooks, &iolat_scheduler_hooks, &iolat_lifecycle_hooks, &iolat_syscall_hooks,
	&iolat_uring_hooks,   &iolat_fault_hooks,     &iolat_block_hooks,
};

/* Few tracepoints are exported, but all can be found by name. */
static void match_name(struct tracepoint *tracepoint, void *data)
{
	for (struct iolat_probe *probe = data; probe->name; probe++) {
		if (!strcmp(probe->name, tracepoint->name))
			probe->tracepoint = tracepoint;
	}
}

static void unregister_before(struct iolat_hooks *hooks, struct iolat_probe *end)
{
	for (struct iolat_probe *probe = hooks->probes; probe && probe->name && probe != end;
	     probe++)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

static void wait_for_probes(void)
{
	tracepoint_synchronize_unregister();
	synchronize_rcu();
}

static int register_probe(struct iolat_probe *probe)
{
	if (probe->tracepoint)
		return tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	pr_err("iolat: this kernel has no tracepoint %s\n", probe->name);
	return -EOPNOTSUPP;
}

static int start_hooks(struct iolat_hooks *hooks)
{
	struct iolat_probe *probe = hooks->probes;
	int error = hooks->start ? hooks->start() : 0;

	if (error || !probe)
		return error;
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_name, probe);
	while (probe->name && !error) {
		error = register_probe(probe);
		probe += !error;
	}
	if (error) {
		unregister_before(hooks, probe);
		wait_for_probes();
		if (hooks->stop)
			hooks->stop();
	}
	return error;
}

static bool needs(u32 flags, const struct iolat_hooks *hooks)
{
	return (flags & hooks->flag) == hooks->flag;
}

static void put_first(u32 flags, size_t count)
{
	unsigned long unused = 0;

	for (size_t i = count; i--;) {
		if (needs(flags, all_hooks[i]) && !--all_hooks[i]->users) {
			unregister_before(all_hooks[i], NULL);
			__set_bit(i, &unused);
		}
	}
	if (unused)
		wait_for_probes();
	for (size_t i = count; i--;) {
		if (test_bit(i, &unused) && all_hooks[i]->stop)
			all_hooks[i]->stop();
	}
}

int iolat_hooks_get(u32 flags)
{
	for (size_t i = 0; i < ARRAY_SIZE(all_hooks); i++) {
		struct iolat_hooks *hooks = all_hooks[i];
		int error;

		if (!needs(flags, hooks))
			continue;
		error = hooks->users ? 0 : start_hooks(hooks);
		if (error) {
			put_first(flags, i);
			return error;
		}
		hooks->users++;
	}
	return 0;
}

void iolat_hooks_put(u32 flags)
{
	put_first(flags, ARRAY_SIZE(all_hooks));
}
