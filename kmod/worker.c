// SPDX-License-Identifier: GPL-2.0-only

#include "worker.h"

static void queue_from_interrupt(struct irq_work *wake)
{
	struct iolat_worker *worker = container_of(wake, struct iolat_worker, wake);

	kthread_queue_work(&worker->queue, &worker->work);
}

int iolat_worker_start(struct iolat_worker *worker, kthread_work_func_t work)
{
	struct task_struct *task;

	/* Without _HARD, PREEMPT_RT would run it in a thread that is bound to the asking CPU. */
	worker->wake = IRQ_WORK_INIT_HARD(queue_from_interrupt);
	kthread_init_work(&worker->work, work);
	kthread_init_worker(&worker->queue);
	task = kthread_run(kthread_worker_fn, &worker->queue, "iolat");
	if (IS_ERR(task))
		return PTR_ERR(task);
	/* Ahead of every ordinary task. For a real-time one, it moves to another CPU. */
	sched_set_fifo_low(task);
	worker->task = task;
	return 0;
}

void iolat_worker_stop(struct iolat_worker *worker)
{
	if (!worker->task)
		return;
	irq_work_sync(&worker->wake);
	kthread_cancel_work_sync(&worker->work);
	kthread_stop(worker->task);
}
