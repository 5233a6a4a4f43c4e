// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "drain.h"
#include "flights.h"
#include "notes.h"
#include "records.h"
#include "summary.h"
#include "targets.h"

struct iolat_drain {
	struct iolat_epoch *sealed;
	bool read;
	struct iolat_notes notes;
	struct llist_node *events;
	unsigned long kept; /* RCU's state when the last item was moved out of the sealed epoch */
	u64 read_size;
	struct iolat_writer writer;
	struct iolat_scratch scratch;
};

struct iolat_drain *iolat_drain_new(struct iolat_watch *watch)
{
	struct iolat_drain *drain = kvzalloc(sizeof(*drain), GFP_KERNEL);

	if (!drain)
		return NULL;
	INIT_LIST_HEAD(&drain->notes.list);
	drain->notes.watch = watch;
	drain->notes.scratch = &drain->scratch;
	iolat_writer_init(&drain->writer, watch, &drain->scratch);
	return drain;
}

void iolat_drain_free(struct iolat_drain *drain)
{
	if (!drain)
		return;
	iolat_notes_free(&drain->notes);
	iolat_writer_destroy(&drain->writer);
	kvfree(drain);
}

struct iolat_epoch *iolat_drain_sealed(struct iolat_drain *drain)
{
	return drain->sealed;
}

static struct iolat_epoch *flip(struct iolat_watch *watch, u64 now)
{
	struct iolat_epoch *sealed = watch->live, *live = watch->epochs + (sealed == watch->epochs);

	live->serial = max_t(u32, sealed->serial + 1, IOLAT_EPOCH_CLONE + 1);
	live->start = now;
	/* A probe that sees the new epoch sees all that came before. */
	smp_store_release(&watch->live, live);
	iolat_threads_mark_stale(watch);
	return sealed;
}

static void keep_held_items(struct iolat_watch *watch, struct iolat_epoch *sealed)
{
	struct iolat_thread *thread;

	list_for_each_entry_rcu(thread, &watch->threads, link, true)
		iolat_thread_keep(thread, sealed);
	iolat_flights_keep(watch->flights, sealed);
}

/* A watch of PIDs is over when the last has exited, however late the tool comes to ask. */
static u64 end_of_watch(struct iolat_watch *watch, u64 start, u64 now)
{
	struct iolat_process *process;

	if (iolat_has_selector(watch))
		return now;
	list_for_each_entry_rcu(process, &watch->processes, link, true)
		start = max(start, READ_ONCE(process->end) ?: now);
	return min(start, now);
}

int iolat_drain_seal(struct iolat_drain *drain, struct iolat_seal *seal)
{
	struct iolat_notes *notes = &drain->notes;
	struct iolat_watch *watch = notes->watch;
	u64 end;

	if (seal->flags & ~IOLAT_SEAL_FINAL)
		return -EINVAL;
	if (drain->sealed || watch->state != IOLAT_WATCH_RUNNING)
		return -EBADFD;
	iolat_clock_check();
	iolat_targets_inspect(watch);

	notes->now = iolat_now();
	notes->final = seal->flags & IOLAT_SEAL_FINAL;
	end = notes->final ? end_of_watch(watch, watch->live->start, notes->now) : notes->now;
	drain->sealed = flip(watch, end);
	drain->read = false;
	if (notes->final)
		WRITE_ONCE(watch->state, IOLAT_WATCH_ENDED);
	iolat_note_threads(notes);
	synchronize_rcu();
	atomic_andnot(IOLAT_NEWS_DRAIN, &watch->news);
	iolat_threads_free_buried(watch);
	iolat_note_processes(notes);
	keep_held_items(watch, drain->sealed);
	drain->kept = get_state_synchronize_rcu();

	drain->read_size = iolat_records_size(drain->sealed, notes);
	seal->start_ns = iolat_since_start(watch, drain->sealed->start);
	seal->end_ns = iolat_since_start(watch, end);
	seal->read_size = drain->read_size;
	return 0;
}

int iolat_drain_read(struct iolat_drain *drain, struct iolat_read *read)
{
	int error;

	if (!drain->sealed || drain->read)
		return -EBADFD;
	if (read->size < drain->read_size)
		return -ENOSPC;
	drain->read = true;
	drain->events = iolat_events_take(drain->sealed);
	error = iolat_records_write(&drain->writer, drain->sealed, &drain->notes, drain->events,
				    read);
	if (error)
		drain->events = NULL;
	return error;
}

const struct iolat_event *iolat_drain_next_event(struct iolat_drain *drain)
{
	struct llist_node *node = drain->events;

	if (!drain->sealed || !drain->read)
		return ERR_PTR(-EBADFD);
	if (!node)
		return NULL;
	drain->events = node->next;
	return &llist_entry(node, struct iolat_pending_event, link)->event;
}

int iolat_drain_release(struct iolat_drain *drain)
{
	struct iolat_watch *watch = drain->notes.watch;

	if (!drain->sealed)
		return -EBADFD;
	iolat_summary_add_epoch(watch->summary, drain->sealed);
	iolat_summary_tidy(watch->summary);
	iolat_notes_free(&drain->notes);
	drain->events = NULL;
	/* The watch's end waits for the probes anyway, and frees the epoch then. */
	if (watch->state == IOLAT_WATCH_RUNNING) {
		cond_synchronize_rcu(drain->kept);
		iolat_epoch_empty(drain->sealed);
	}
	drain->sealed = NULL;
	return 0;
}
