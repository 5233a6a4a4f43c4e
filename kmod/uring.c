// SPDX-License-Identifier: GPL-2.0-only
/* io_uring requests, from their submission until their completion is posted. */

#include "probes.h"

#ifdef CONFIG_IO_URING
#include <linux/io_uring_types.h>
#include <trace/events/io_uring.h>

#include "calls.h"
#include "files.h"
#include "flights.h"
#include "rows.h"
#include "trails.h"

/* No thread waits for a request, so its time is put down to its kind of file. */
static enum iolat_wait wait_for(enum iolat_file_kind kind)
{
	if (kind == IOLAT_FILE_STORED)
		return IOLAT_WAIT_DISK;
	return kind == IOLAT_FILE_SOCKET ? IOLAT_WAIT_NETWORK : IOLAT_WAIT_OTHER;
}

static void submit(struct iolat_thread *thread, struct io_kiocb *request)
{
	struct iolat_flight flight = {
		.call = IOLAT_FIRST_URING_CALL + min_t(u16, request->opcode, IOLAT_URING_CALLS - 1),
	};
	struct iolat_trail *trail;

	if (!thread->watch->calls[flight.call].counted_kinds)
		return;
	iolat_thread_epoch(thread);
	flight.actor = iolat_thread_actor(thread);
	if (!thread->kernel_worker)
		flight.stack = iolat_stack_of_call(thread, task_pt_regs(current), IOLAT_NEED_DETAIL,
						   &trail);
	flight.start = iolat_now();
	if (!iolat_flight_begin(thread->watch, request, &flight))
		iolat_lose(thread->watch, IOLAT_LOST_REQUESTS);
}

static void on_submit(void *unused, IOLAT_URING_SUBMIT_ARGUMENTS)
{
	struct iolat_thread *thread;
	struct iolat_flight stale;
	struct iolat_watch *watch;

	preempt_disable();
	/* Not every request reports its end, and its address may now be an unwatched one's. */
	iolat_for_each_watch(watch)
		iolat_flight_end(watch, request, &stale);
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running))
		submit(thread, request);
	preempt_enable();
}

static noinline void list_uring_request(struct iolat_epoch *epoch,
					const struct iolat_flight *flight,
					const struct iolat_row_key *key, u64 ns, int result)
{
	const struct iolat_call *call = &epoch->watch->calls[flight->call];
	struct iolat_pending_event pending = {
		.file = key->file,
		.stack = key->stack,
		.event = {
			.start_ns = iolat_since_start(epoch->watch, flight->start),
			.duration_ns = ns,
			.result = result,
			.size = -1,
			.offset = -1,
			.call = flight->call,
			.error = key->what.error,
		},
	};

	if (key->actor)
		pending.event.actor = *(struct iolat_actor *)iolat_key_of(key->actor);
	pending.event.wait_ns[wait_for(iolat_kind_of(key->file))] = ns;
	iolat_event_add(epoch, &pending, iolat_call_rank(call, iolat_kind_of(key->file)));
}

/* Interrupts are off, since any CPU may end a thread's request and so has rows of its own. */
static void complete_request(struct iolat_watch *watch, const struct iolat_flight *flight,
			     struct file *file, int result)
{
	const struct iolat_call *call = &watch->calls[flight->call];
	struct iolat_epoch *epoch = iolat_live(watch);
	u64 wait_ns[IOLAT_WAITS] = {};
	struct iolat_measure measure = {
		.ns = iolat_elapsed(flight->start, iolat_now()),
		.bytes = max(result, 0) & call->bytes_mask,
		.wait_ns = wait_ns,
	};
	struct iolat_row_key key = {
		.actor = flight->actor,
		.stack = flight->stack,
		.what = {
			.call = flight->call,
			.error = IS_ERR_VALUE((long)result) ? -result : 0,
			.request = smp_processor_id(),
		},
	};

	measure.slow = measure.ns >= watch->slow_ns;
	if (file && call->names_file)
		key.file = iolat_file_intern(epoch, iolat_name_file(current, file, iolat_scratch()),
					     measure.slow ? IOLAT_NEED_RESERVE : IOLAT_NEED_DETAIL);
	if (!iolat_call_counts(call, iolat_kind_of(key.file)))
		return;
	wait_ns[wait_for(iolat_kind_of(key.file))] = measure.ns;
	if (measure.slow)
		list_uring_request(epoch, flight, &key, measure.ns, result);
	iolat_count_call(epoch, &key, &measure);
}

static void on_uring_complete(void *unused, IOLAT_URING_COMPLETION)
{
	struct io_kiocb *request = address;
	struct iolat_flight flight;
	struct iolat_watch *watch;
	unsigned long irq_flags;

	if (!request)
		return;
	local_irq_save(irq_flags);
	iolat_for_each_watch(watch) {
		/* The request keeps its file until its completion has been posted. */
		if (iolat_flight_end(watch, request, &flight))
			complete_request(watch, &flight, request->file, IOLAT_URING_RESULT);
	}
	local_irq_restore(irq_flags);
}

/* A completion that finds its ring full is reported here alone, and without its request. */
static void on_uring_overflow(void *unused, void *ring, unsigned long long user_data, s32 result,
			      u32 flags, void *kept)
{
	struct iolat_thread *thread;

	preempt_disable();
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running)) {
		if (iolat_flights_seen_uring(thread->watch))
			iolat_lose(thread->watch, IOLAT_LOST_REQUESTS);
	}
	preempt_enable();
}

static struct iolat_probe uring_probes[] = {
	IOLAT_PROBE(io_uring_cqe_overflow, on_uring_overflow),
	IOLAT_PROBE(io_uring_complete, on_uring_complete),
	IOLAT_PROBE(IOLAT_URING_SUBMIT, on_submit),
	{},
};

struct iolat_hooks iolat_uring_hooks = { .probes = uring_probes };
#else
struct iolat_hooks iolat_uring_hooks;
#endif
