// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <trace/events/sched.h>

void feature(void (*probe)(void *, struct task_struct *, bool))
{
	check_trace_callback_type_sched_process_exit(probe);
}
