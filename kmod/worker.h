/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A thread that does what probes cannot, soon after they ask. A workqueue would run it on the
 * asking CPU, behind a real-time program that may never sleep.
 */
#ifndef IOLAT_KMOD_WORKER_H
#define IOLAT_KMOD_WORKER_H

#include <linux/irq_work.h>
#include <linux/kthread.h>

struct iolat_worker {
	struct irq_work wake;
	struct kthread_work work;
	struct kthread_worker queue;
	struct task_struct *task;
};

int iolat_worker_start(struct iolat_worker *worker, kthread_work_func_t work);
/* Also for a zeroed worker that never started. Nothing may wake it any more. */
void iolat_worker_stop(struct iolat_worker *worker);

/* Safe in any context, though a scheduler's probe must not wake a thread itself. */
static inline void iolat_worker_wake(struct iolat_worker *worker)
{
	irq_work_queue(&worker->wake);
}

#endif
