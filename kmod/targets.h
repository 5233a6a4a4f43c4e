/* SPDX-License-Identifier: GPL-2.0-only */
/* Which tasks a watch takes. */
#ifndef IOLAT_KMOD_TARGETS_H
#define IOLAT_KMOD_TARGETS_H

#include "threads.h"

/* Both need the watch's mutex. */
int iolat_target_add(struct iolat_watch *watch, const struct iolat_target *target);
/* Reads the mappings and command line of processes that were not seen to start. */
void iolat_targets_inspect(struct iolat_watch *watch);

/* Whether --all, the name or the cgroup takes @task, whose process is named @comm. Under RCU. */
bool iolat_target_selects(struct iolat_watch *watch, struct task_struct *task, const char *comm);
void iolat_targets_release(struct iolat_watch *watch);

/* Takes references to the task and its space, and copies its registers. NULL if it exited. */
struct task_struct *iolat_thread_get_task(struct iolat_thread *thread, struct iolat_space **space,
					  struct pt_regs *regs);

#endif
