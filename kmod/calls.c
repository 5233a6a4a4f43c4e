// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mman.h>
#include <linux/socket.h>
#include <net/compat.h>

#include "calls.h"
#include "files.h"
#include "rows.h"
#include "stretches.h"
#include "trails.h"

void iolat_event_init(struct iolat_pending_event *pending, const struct iolat_thread *thread,
		      u64 start, u64 ns, const struct iolat_waits *waits)
{
	struct iolat_event *event = &pending->event;

	memset(pending, 0, sizeof(*pending));
	event->actor = thread->identity;
	event->start_ns = iolat_since_start(thread->watch, start);
	event->duration_ns = ns;
	event->size = -1;
	event->offset = -1;
	if (!waits)
		return;
	memcpy(event->wait_ns, waits->ns, sizeof(event->wait_ns));
	event->blocked_ns = waits->longest_blocked_ns;
	event->woken_by = waits->woken_by;
	event->preempted_by = waits->preempted_by;
	pending->blocked_in = waits->blocked_in;
}

static u32 request_of(const struct iolat_call *call, const struct pt_regs *regs)
{
	return call->request_arg ? iolat_argument(call, regs, call->request_arg) : 0;
}

void iolat_event_set_call(struct iolat_event *event, const struct iolat_call *call,
			  const struct pt_regs *regs)
{
	event->call = call->index;
	event->request = request_of(call, regs);
	if (call->size_arg)
		event->size = iolat_argument(call, regs, call->size_arg);
	if (call->offset_arg)
		event->offset = iolat_argument(call, regs, call->offset_arg);
}

static void add_event(struct iolat_thread *thread, struct iolat_pending_event *pending)
{
	const struct iolat_call *call = &thread->watch->calls[pending->event.call];

	if (pending->event.duration_ns >= thread->watch->slow_ns)
		iolat_event_add(thread->epoch, pending,
				iolat_call_rank(call, iolat_kind_of(pending->file)));
}

static void clear_call(struct iolat_thread *thread)
{
	WRITE_ONCE(thread->file.item, NULL);
	WRITE_ONCE(thread->stack.item, NULL);
}

/* A call that the thread's death cut short has not returned, so it is listed but not counted. */
static void settle_restart(struct iolat_thread *thread, bool returned)
{
	struct iolat_pending_event *pending = thread->restart;
	struct iolat_event *event = &pending->event;
	struct iolat_measure measure = {
		.ns = event->duration_ns,
		.wait_ns = event->wait_ns,
		.slow = event->duration_ns >= thread->watch->slow_ns,
	};
	struct iolat_row_key key = {
		.actor = iolat_thread_actor(thread),
		.stack = READ_ONCE(thread->stack.item),
		.file = READ_ONCE(thread->file.item),
		.what = { .call = event->call, .error = event->error, .request = event->request },
	};

	pending->stack = key.stack;
	pending->file = key.file;
	event->result = -event->error;
	if (returned)
		iolat_count_call(thread->epoch, &key, &measure);
	add_event(thread, pending);
	clear_call(thread);
	iolat_heap_free(thread->watch, pending, sizeof(*pending));
	thread->restart = NULL;
	thread->restarting = false;
}

void iolat_call_signalled(struct iolat_thread *thread, const struct k_sigaction *action)
{
	struct iolat_event *event;

	if (!thread->restarting)
		return;
	event = &thread->restart->event;
	if (event->result == -ERESTARTNOHAND || event->result == -ERESTART_RESTARTBLOCK ||
	    (event->result == -ERESTARTSYS && !(action->sa.sa_flags & SA_RESTART)))
		event->error = EINTR;
	/* Only the first handler decides. */
	event->result = 0;
}

void iolat_call_abandon(struct iolat_thread *thread)
{
	u64 now = iolat_now();

	if (thread->restarting) {
		iolat_thread_epoch(thread);
		settle_restart(thread, false);
	}
	if (thread->call)
		iolat_call_end(thread, now, iolat_elapsed(thread->since, now));
	clear_call(thread);
}

static void do_entry_work(struct iolat_thread *thread, const struct iolat_call *call,
			  struct pt_regs *regs)
{
	struct iolat_trail *trail;
	u32 fd;

	/* These two leave another stack behind than they were called from. */
	if (call->role == IOLAT_ROLE_EXEC || call->role == IOLAT_ROLE_SIGRETURN) {
		if (call->counted_kinds)
			WRITE_ONCE(thread->stack.item,
				   iolat_stack_of_call(thread, regs, IOLAT_NEED_DETAIL, &trail));
		return;
	}
	if (call->role == IOLAT_ROLE_MMAP && (iolat_argument(call, regs, 4) & MAP_ANONYMOUS))
		return;
	fd = iolat_register(regs, call->fd_offset);
	WRITE_ONCE(thread->file.item, iolat_file_of_fd(thread, fd, IOLAT_NEED_DETAIL));
	if (call->role == IOLAT_ROLE_CLOSE)
		iolat_file_forget(thread, fd);
}

static void start_afresh(struct iolat_thread *thread, u64 now)
{
	memset(thread->budget_ns, 0, sizeof(thread->budget_ns));
	thread->off_cpu_ns = 0;
	thread->switches = 0;
	thread->since = now;
	thread->start = now;
	thread->held = false;
}

void iolat_call_begin(struct iolat_thread *thread, const struct iolat_call *call,
		      struct pt_regs *regs)
{
	u64 now;

	iolat_thread_epoch(thread);
	if (thread->restarting)
		settle_restart(thread, true);
	clear_call(thread);
	if (call->entry_work)
		do_entry_work(thread, call, regs);
	now = iolat_now();
	if (thread->held)
		start_afresh(thread, now);
	/* A call that was under way when the watch began may have returned unseen. */
	thread->began_before_watch = false;
	if (thread->unusual || iolat_elapsed(thread->since, now) >= thread->stretch_ns)
		iolat_stretch_end(thread, now);
	WRITE_ONCE(thread->since, now);
	WRITE_ONCE(thread->call, call);
}

static u64 message_bytes(const struct iolat_call *call, struct pt_regs *regs, long messages)
{
	bool native = call->index < IOLAT_ABI_CALLS;
	size_t size = native ? sizeof(struct mmsghdr) : sizeof(struct compat_mmsghdr);
	u64 address = iolat_argument(call, regs, 2), bytes = 0;
	u32 length;

	address += native ? offsetof(struct mmsghdr, msg_len) :
			    offsetof(struct compat_mmsghdr, msg_len);
	for (long i = 0; i < min_t(long, messages, UIO_MAXIOV); i++) {
		if (!copy_from_user_nofault(&length, u64_to_user_ptr(address + i * size),
					    sizeof(length)))
			bytes += length;
	}
	return bytes;
}

static u64 bytes_of(const struct iolat_call *call, struct pt_regs *regs, long result)
{
	if (result <= 0)
		return 0;
	if (call->role == IOLAT_ROLE_MESSAGES)
		return message_bytes(call, regs, result);
	return result & call->bytes_mask;
}

static bool asks_restart(long result)
{
	return result == -ERESTARTSYS || result == -ERESTARTNOINTR || result == -ERESTARTNOHAND ||
	       result == -ERESTART_RESTARTBLOCK;
}

static struct iolat_item *file_of(struct iolat_thread *thread, const struct iolat_call *call,
				  struct pt_regs *regs, long result, enum iolat_need need)
{
	struct iolat_item *file = READ_ONCE(thread->file.item);
	bool folded = file && file->epoch == IOLAT_EPOCH_NONE;

	/* A successful exec has replaced the registers, and its own probe named the file. */
	if (!call->names_file || (call->role == IOLAT_ROLE_EXEC && !result))
		return file;
	if (call->entry_work && call->role == IOLAT_ROLE_PLAIN &&
	    (thread->began_before_watch || (folded && need == IOLAT_NEED_RESERVE)))
		return iolat_file_of_fd(thread, iolat_register(regs, call->fd_offset), need);
	if (call->exit_work)
		return iolat_file_at_exit(thread, call, regs, result, need) ?: file;
	return file;
}

static void count(struct iolat_thread *thread, struct iolat_row_key *key, struct iolat_trail *trail,
		  const struct iolat_measure *measure)
{
	struct iolat_row **last = trail ? &trail->row : NULL, *row;

	if (!thread->has_stacks)
		last = iolat_recent_row(thread, &thread->calls[key->what.call]);
	row = last ? *last : &iolat_no_row;
	if (row->key.what.word == key->what.word && row->key.file == key->file &&
	    iolat_row_add(thread->epoch, row, measure))
		return;
	key->actor = iolat_thread_actor(thread);
	row = iolat_count_call(thread->epoch, key, measure);
	if (last)
		*last = row;
}

static noinline void list_call(struct iolat_thread *thread, const struct iolat_call *call,
			       struct pt_regs *regs, long result, u64 ns,
			       const struct iolat_row_key *key)
{
	struct iolat_pending_event slow, *pending = thread->restart ?: &slow;

	iolat_event_init(pending, thread, thread->since - ns, ns,
			 thread->waited ? &thread->waits : NULL);
	iolat_event_set_call(&pending->event, call, regs);
	pending->event.result = result;
	pending->event.error = key->what.error;
	pending->event.began_before_watch = thread->began_before_watch;
	pending->stack = key->stack;
	pending->file = key->file;
	if (pending == &slow)
		add_event(thread, pending);
}

static void record(struct iolat_thread *thread, const struct iolat_call *call, struct pt_regs *regs,
		   long result, u64 ns)
{
	struct iolat_measure measure = {
		.ns = ns,
		.wait_ns = thread->waited ? thread->waits.ns : NULL,
		.slow = ns >= thread->watch->slow_ns,
	};
	enum iolat_need need = measure.slow ? IOLAT_NEED_RESERVE : IOLAT_NEED_DETAIL;
	struct iolat_row_key key = { .what.call = call->index };
	struct iolat_trail *trail = NULL;

	key.file = file_of(thread, call, regs, result, need);
	if (!iolat_call_counts(call, iolat_kind_of(key.file)))
		return;
	key.stack =
		READ_ONCE(thread->stack.item) ?: iolat_stack_of_call(thread, regs, need, &trail);
	key.what.request = request_of(call, regs);
	measure.bytes = bytes_of(call, regs, result);

	if (!asks_restart(result)) {
		key.what.error = IS_ERR_VALUE(result) ? -result : 0;
	} else if (!thread->began_before_watch) {
		/* Whether the program sees an error is known only once the signal is delivered. */
		thread->restart = iolat_heap_alloc(thread->watch, sizeof(*thread->restart));
		thread->restarting = thread->restart;
	}
	if (measure.slow || thread->restarting)
		list_call(thread, call, regs, result, ns, &key);
	if (thread->restarting) {
		WRITE_ONCE(thread->stack.item, iolat_adopt(thread->epoch, key.stack, need));
		WRITE_ONCE(thread->file.item, iolat_adopt(thread->epoch, key.file, need));
	} else if (!thread->began_before_watch) {
		count(thread, &key, trail, &measure);
	}
}

void iolat_call_finish(struct iolat_thread *thread, struct pt_regs *regs, long result, u64 now)
{
	const struct iolat_call *call = thread->call;
	u64 ns = iolat_elapsed(thread->since, now);

	iolat_call_end(thread, now, ns);
	/* What sigreturn returns is a register of the code that the signal interrupted. */
	if (call->role == IOLAT_ROLE_SIGRETURN)
		result = 0;
	if (call->role != IOLAT_ROLE_PLAIN && !IS_ERR_VALUE(result))
		iolat_mappings_changed(thread, call, regs, result);
	if (call->counted_kinds) {
		iolat_thread_epoch(thread);
		record(thread, call, regs, result, ns);
	}
	if (!thread->restarting)
		clear_call(thread);
	thread->began_before_watch = false;
	if (thread->waited) {
		memset(&thread->waits, 0, sizeof(thread->waits));
		thread->waited = false;
	}
}
