// SPDX-License-Identifier: GPL-2.0-only
/* Where each thread's wall-clock time went. */
#include "base/units.h"
#include "query/threads.h"
#include "screen/parts.h"
#include "screen/tab.h"

#define TOTAL(field) offsetof(struct thread, total.field)

static const struct table_column columns[] = {
	{ "TID", LOOK_NUMBER, 0, TOTAL(actor.tid), int32_at },
	{ "PID", LOOK_NUMBER, 1, TOTAL(actor.pid), int32_at },
	{ "COMMAND", LOOK_NAME, 0, TOTAL(actor.comm), .name = string_at },
	{ "ON-CPU", LOOK_DURATION, 0, TOTAL(cpu_ns) },
	{ "WALL", LOOK_DURATION, 0, TOTAL(wall_ns) },
	{ "USER", LOOK_DURATION, 0, TOTAL(user_ns) },
	{ "CALLS", LOOK_DURATION, 0, TOTAL(syscall_ns) },
	{ "FAULTS", LOOK_DURATION, 0, TOTAL(fault_ns) },
	{ "RUNQ", LOOK_DURATION, 0, TOTAL(runqueue_ns) },
	{ "OTHER", LOOK_DURATION, 2, TOTAL(other_ns) },
	{ "SWITCHES", LOOK_COUNT, 0, TOTAL(context_switches) },
	{ "HOST", LOOK_NAME, 3, offsetof(struct thread, host), .name = string_at },
};

static const struct part {
	size_t offset;
	const char *words, *advice;
} parts[] = {
	{ TOTAL(user_ns), "user code", "The hot functions (2) say where." },
	{ TOTAL(syscall_ns), "system calls", "Enter shows which, and whether they only wait." },
	{ TOTAL(fault_ns), "page faults", "Read mapped files ahead, or give it more memory." },
	{ TOTAL(runqueue_ns), "the run queue", "Give it more CPUs or a higher priority." },
	{ TOTAL(other_ns), "other states", "It was stopped, or interrupts had its CPU." },
};

static uint64_t part_ns(const void *row, const struct part *part)
{
	return G_STRUCT_MEMBER(const uint64_t, row, part->offset);
}

static void load(struct tab *tab)
{
	table_add_columns(&tab->table, columns, G_N_ELEMENTS(columns));
	tab_add_rows(tab, query_threads(tab->query));
}

static void picture(struct tab *tab, const void *row, struct passage *out)
{
	for (auto part = parts; part < parts + G_N_ELEMENTS(parts); part++)
		part_share(out, part->words, part_ns(row, part),
			   ((const struct thread *)row)->total.wall_ns);
}

static char *hint(struct tab *tab, const void *row)
{
	uint64_t wall_ns = ((const struct thread *)row)->total.wall_ns;
	const struct part *largest = parts;

	for (auto part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
		if (part_ns(row, part) > part_ns(row, largest))
			largest = part;
	}
	return g_strdup_printf(
		"It spent %.0f%% of %s in %s. %s", percent(part_ns(row, largest), wall_ns),
		format_duration_spaced(wall_ns).text, largest->words, largest->advice);
}

static void add_calls(struct passage *out, struct query *query, const struct thread *thread)
{
	static const enum dimension by[] = { DIMENSION_TID, DIMENSION_HOST };
	g_autoptr(Query) by_thread = query_regroup(query, by, G_N_ELEMENTS(by));
	struct group_list groups = query_rows(by_thread);

	for_each_item(group, groups) {
		if (group->key[0]->number != thread->total.actor.tid ||
		    g_strcmp0(group->key[1]->text, thread->host))
			continue;

		g_autoptr(Query) within = query_within(by_thread, group, by, 1);

		part_breakdown(out, "Calls", by_thread, group, DIMENSION_SYSCALL);
		part_breakdown(out, "Files", by_thread, group, DIMENSION_FILE);
		part_slowest(out, within);
	}
}

static void details(struct tab *tab, const void *row, struct passage *out)
{
	const struct thread *thread = row;
	const struct actor *actor = &thread->total.actor;
	struct process_list processes = query_processes(tab->query);
	g_autofree char *who = g_strdup_printf("%d (%s) of process %d on %s", actor->tid,
					       actor->comm, actor->pid, thread->host);

	passage_fact(out, "thread", who);
	for_each_item(node, processes) {
		if (node->process.serial == actor->process_serial)
			passage_fact(out, "command", node->process.command_line);
	}
	passage_fact(out, "cgroup", actor->cgroup);
	passage_heading(out, "Wall-clock time");
	picture(tab, row, out);
	add_calls(out, tab->query, thread);
}

const struct tab_operations threads_tab = {
	.name = "Threads",
	.empty = "No thread has run.",
	.pane_title = "Wall-clock time",
	.load = load,
	.picture = picture,
	.hint = hint,
	.details = details,
};
