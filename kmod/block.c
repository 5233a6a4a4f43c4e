// SPDX-License-Identifier: GPL-2.0-only
/* Everybody's block requests, from their issue to a driver until they complete. */

#include <linux/blk-mq.h>
#include <trace/events/block.h>

#include "events.h"
#include "flights.h"
#include "probes.h"
#include "rows.h"
#include "threads.h"

#define MOST_DEVICES 4096

struct iolat_device {
	struct iolat_device *next;
	dev_t number;
	u64 disk_sequence; /* a new disk may take an old one's number */
	struct iolat_item *name;
	atomic_t depth[IOLAT_OPERATIONS] ____cacheline_aligned;
};

#define for_each_device_watch(watch)                                  \
	iolat_for_each_watch(watch)                                   \
		if (!(watch->flags & IOLAT_COLLECT_DEVICES) ||        \
		    READ_ONCE(watch->state) != IOLAT_WATCH_RUNNING) { \
		} else

static struct iolat_item *name_device(struct iolat_watch *watch, struct block_device *partition)
{
	u64 buffer[DIV_ROUND_UP(sizeof(struct iolat_file) + DISK_NAME_LEN, sizeof(u64))] = {};
	struct iolat_key key = { .bytes = buffer, .size = sizeof(buffer), .type = IOLAT_ITEM_FILE };
	struct iolat_file *name = (void *)buffer;

	name->kind = IOLAT_FILE_STORED;
	snprintf(name->device, sizeof(name->device), "%pg", partition);
	snprintf(name->name, DISK_NAME_LEN, "%s", partition->bd_disk->disk_name);
	return iolat_item_lasting(watch, &key);
}

static struct iolat_device *device_of(struct iolat_watch *watch, struct block_device *partition)
{
	struct iolat_device **bucket, *device, *first;

	bucket = &watch->devices[hash_32(partition->bd_dev, ilog2(ARRAY_SIZE(watch->devices)))];
	first = READ_ONCE(*bucket);
	for (device = first; device; device = device->next) {
		if (device->number == partition->bd_dev &&
		    device->disk_sequence == partition->bd_disk->diskseq)
			return device;
	}
	if (!atomic_add_unless(&watch->device_count, 1, MOST_DEVICES))
		return NULL;
	device = iolat_heap_alloc(watch, sizeof(*device));
	if (!device)
		return NULL;
	device->name = name_device(watch, partition);
	if (!device->name)
		return NULL;
	device->number = partition->bd_dev;
	device->disk_sequence = partition->bd_disk->diskseq;
	device->next = first;
	while (!try_cmpxchg(bucket, &device->next, device))
		;
	return device;
}

static enum iolat_operation operation_of(enum req_op op, u32 bytes)
{
	switch (op) {
	case REQ_OP_READ:
		return IOLAT_OP_READ;
	case REQ_OP_WRITE:
	case REQ_OP_WRITE_ZEROES:
	case REQ_OP_ZONE_APPEND:
		/* An empty write is how a flush looks before it becomes a request. */
		return bytes ? IOLAT_OP_WRITE : IOLAT_OP_FLUSH;
	case REQ_OP_FLUSH:
		return IOLAT_OP_FLUSH;
	case REQ_OP_DISCARD:
	case REQ_OP_SECURE_ERASE:
		return IOLAT_OP_DISCARD;
	default:
		return IOLAT_OPERATIONS;
	}
}

static bool leave_queue(struct iolat_watch *watch, const void *request, struct iolat_flight *flight)
{
	if (!iolat_flight_end(watch, request, flight) || !flight->device)
		return false;
	atomic_dec(&flight->device->depth[flight->call]);
	return true;
}

static void begin(struct iolat_watch *watch, const void *request, struct block_device *partition,
		  struct iolat_flight *flight)
{
	struct iolat_flight stale;

	leave_queue(watch, request, &stale);
	if (flight->call == IOLAT_OPERATIONS)
		return;
	flight->device = device_of(watch, partition);
	if (flight->device) {
		flight->depth = atomic_inc_return(&flight->device->depth[flight->call]);
		flight->start = iolat_now();
		if (iolat_flight_begin(watch, request, flight))
			return;
		atomic_dec(&flight->device->depth[flight->call]);
	}
	iolat_lose(watch, IOLAT_LOST_REQUESTS);
}

static noinline void list_block_request(struct iolat_epoch *epoch,
					const struct iolat_flight *flight, u64 ns)
{
	struct iolat_pending_event pending = {
		.file = flight->device->name,
		.event = {
			.kind = IOLAT_EVENT_REQUEST,
			.start_ns = iolat_since_start(epoch->watch, flight->start),
			.duration_ns = ns,
			.call = flight->call,
			.size = flight->bytes,
			.offset = flight->sector,
			.result = !!flight->watched_bytes,
		},
	};

	iolat_event_add(epoch, &pending, IOLAT_RANK_REQUEST);
}

static void end(const void *request)
{
	struct iolat_flight flight;
	struct iolat_watch *watch;
	unsigned long flags;

	/* Each CPU has its own rows, which an interrupt may write too. */
	local_irq_save(flags);
	for_each_device_watch(watch) {
		struct iolat_measure measure = {};
		struct iolat_row_key key = {};

		if (!leave_queue(watch, request, &flight))
			continue;
		measure.ns = iolat_elapsed(flight.start, iolat_now());
		measure.bytes = flight.bytes;
		measure.watched_bytes = flight.watched_bytes;
		measure.depth = flight.depth;
		key.file = flight.device->name;
		key.what = (union iolat_what){ .call = flight.call, .request = smp_processor_id() };
		iolat_count_request(iolat_live(watch), &key, &measure);
		if (measure.ns >= watch->stretch_ns)
			list_block_request(iolat_live(watch), &flight, measure.ns);
	}
	local_irq_restore(flags);
}

/* A request is often issued by a worker, so its bios are marked while their submitter runs. */
static void on_bio_taken(void *unused, struct bio *bio)
{
	struct iolat_thread *thread;

	preempt_disable();
	iolat_for_each_thread(thread, __this_cpu_read(iolat_running)) {
		if ((thread->watch->flags & IOLAT_COLLECT_DEVICES) && bio->bi_iter.bi_size &&
		    in_task())
			iolat_flight_begin(thread->watch, bio, &(struct iolat_flight){});
	}
	preempt_enable();
}

static u32 take_watched_bytes(struct iolat_watch *watch, struct request *request)
{
	struct iolat_flight mark;
	struct bio *bio;
	u32 bytes = 0;

	__rq_for_each_bio(bio, request) {
		if (iolat_flight_end(watch, bio, &mark))
			bytes += bio->bi_iter.bi_size;
	}
	return bytes;
}

static void on_issue(void *unused, struct request *request)
{
	struct block_device *partition = request->bio ? request->bio->bi_bdev : NULL;
	struct iolat_watch *watch;

	if (blk_rq_is_passthrough(request) || !request->q->disk)
		return;
	preempt_disable();
	for_each_device_watch(watch) {
		struct iolat_flight flight = {
			.call = operation_of(req_op(request), blk_rq_bytes(request)),
			.bytes = blk_rq_bytes(request),
			.watched_bytes = take_watched_bytes(watch, request),
			.sector = request->bio ? blk_rq_pos(request) : 0,
		};

		begin(watch, request, partition ?: request->q->disk->part0, &flight);
	}
	preempt_enable();
}

/* It will be issued again, and must then still be known as watched. */
static void on_requeue(void *unused, struct request *request)
{
	struct iolat_flight flight;
	struct iolat_watch *watch;
	struct bio *bio;

	preempt_disable();
	for_each_device_watch(watch) {
		if (!leave_queue(watch, request, &flight) || !flight.watched_bytes)
			continue;
		__rq_for_each_bio(bio, request)
			iolat_flight_begin(watch, bio, &(struct iolat_flight){});
	}
	preempt_enable();
}

static void on_block_complete(void *unused, struct request *request, blk_status_t status,
			      unsigned int bytes)
{
	if (bytes >= blk_rq_bytes(request))
		end(request);
}

/*
 * Device mapper, md and zram take bios and make no requests. A bio's flight there is kept under the
 * address of a field, since the bio itself may go on to a disk below and be marked.
 */
static void on_bio_queued(void *unused, struct bio *bio)
{
	struct iolat_watch *watch;

	if (queue_is_mq(bdev_get_queue(bio->bi_bdev)))
		return;
	preempt_disable();
	for_each_device_watch(watch) {
		struct iolat_flight flight = {
			.call = operation_of(bio_op(bio), bio->bi_iter.bi_size),
			.bytes = bio->bi_iter.bi_size,
			.sector = bio->bi_iter.bi_sector,
		};

		if (in_task() && iolat_thread_in(watch, current))
			flight.watched_bytes = flight.bytes;
		begin(watch, &bio->bi_iter, bio->bi_bdev, &flight);
	}
	preempt_enable();
}

static void on_bio_complete(void *unused, struct request_queue *queue, struct bio *bio)
{
	end(&bio->bi_iter);
}

static struct iolat_probe block_probes[] = {
	IOLAT_PROBE(block_rq_complete, on_block_complete),
	IOLAT_PROBE(block_rq_requeue, on_requeue),
	IOLAT_PROBE(block_rq_issue, on_issue),
	IOLAT_PROBE(block_getrq, on_bio_taken),
	IOLAT_PROBE(block_bio_backmerge, on_bio_taken),
	IOLAT_PROBE(block_bio_frontmerge, on_bio_taken),
	IOLAT_PROBE(block_bio_complete, on_bio_complete),
	IOLAT_PROBE(block_bio_queue, on_bio_queued),
	{},
};

struct iolat_hooks iolat_block_hooks = { .flag = IOLAT_COLLECT_DEVICES, .probes = block_probes };
