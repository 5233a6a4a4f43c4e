// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kallsyms.h>

#include "records.h"
#include "rows.h"
#include "sampler.h"
#include "stacks.h"

/* Past this many kernel addresses, the writer forgets them and reuses their IDs. */
#define MOST_SYMBOLS 65536
#define SYMBOL_SIZE 128
#define OVERHEAD (sizeof(struct iolat_record) + sizeof(u64))

void iolat_writer_init(struct iolat_writer *writer, struct iolat_watch *watch,
		       struct iolat_scratch *scratch)
{
	writer->watch = watch;
	writer->scratch = scratch;
	xa_init(&writer->symbols);
}

void iolat_writer_destroy(struct iolat_writer *writer)
{
	xa_destroy(&writer->symbols);
}

/* The buffer's own bytes stand as padding. */
static void put(struct iolat_writer *writer, enum iolat_record_type type, const void *head,
		size_t head_size, const void *tail, size_t tail_size)
{
	struct iolat_record record = { .type = type, .size = head_size + tail_size };
	size_t size = sizeof(record) + ALIGN(record.size, sizeof(u64));
	void __user *at = writer->at;

	if (!writer->error && size > writer->end - at)
		writer->error = -ENOSPC;
	if (writer->error)
		return;
	writer->at += size;
	/* One check for all three parts. Each copy_to_user() would cost more than its copying. */
	if (!user_write_access_begin(at, size))
		goto refused;
	unsafe_copy_to_user(at, (void *)&record, sizeof(record), failed);
	unsafe_copy_to_user(at + sizeof(record), head, head_size, failed);
	unsafe_copy_to_user(at + sizeof(record) + head_size, tail, tail_size, failed);
	user_write_access_end();
	return;
failed:
	user_write_access_end();
refused:
	writer->error = -EFAULT;
}

/* Names, not addresses, which would give away where the kernel is loaded. */
static u32 symbol_of(struct iolat_writer *writer, unsigned long address)
{
	void *known = xa_load(&writer->symbols, address);
	char name[KSYM_SYMBOL_LEN];
	u32 id;

	if (known)
		return xa_to_value(known);
	id = writer->symbol_count++;
	sprint_symbol_no_offset(name, address);
	if (!strncmp(name, "0x", 2))
		strscpy(name, "[unknown]", sizeof(name));
	put(writer, IOLAT_RECORD_SYMBOL, &id, sizeof(id), name, strnlen(name, SYMBOL_SIZE));
	/* If this fails, the name is sent again under another ID. */
	xa_store(&writer->symbols, address, xa_mk_value(id), GFP_KERNEL | __GFP_NOWARN);
	return id;
}

static void put_kernel_stack(struct iolat_writer *writer, const struct iolat_item *item)
{
	const unsigned long *addresses = iolat_key_of(item);
	u32 depth = min_t(u32, item->size / sizeof(*addresses), IOLAT_KERNEL_FRAMES);
	u32 *symbols = (u32 *)writer->scratch->kernel_stack;

	for (u32 i = 0; i < depth; i++)
		symbols[i] = symbol_of(writer, addresses[i]);
	put(writer, IOLAT_RECORD_KERNEL_STACK, symbols, depth * sizeof(*symbols), NULL, 0);
}

static u32 id_of(struct iolat_writer *writer, struct iolat_item *item)
{
	const struct iolat_stack *stack;

	if (!item)
		return 0;
	if (item->id_epoch == writer->serial)
		return item->id;
	switch (item->type) {
	case IOLAT_ITEM_ACTOR:
		put(writer, IOLAT_RECORD_ACTOR, item->key, item->size, NULL, 0);
		break;
	case IOLAT_ITEM_FILE:
		put(writer, IOLAT_RECORD_FILE, item->key, item->size, NULL, 0);
		break;
	case IOLAT_ITEM_KERNEL_STACK:
		put_kernel_stack(writer, item);
		break;
	default:
		stack = iolat_stack_frames(item, writer->scratch);
		put(writer, IOLAT_RECORD_STACK, stack, struct_size(stack, frames, stack->depth),
		    NULL, 0);
	}
	item->id_epoch = writer->serial;
	item->id = ++writer->last_id;
	return item->id;
}

static void put_with_buckets(struct iolat_writer *writer, enum iolat_record_type type,
			     const void *head, size_t size, const struct iolat_row *row)
{
	u32 length = iolat_row_buckets(row, writer->buckets);

	put(writer, type, head, size, writer->buckets, length * sizeof(*writer->buckets));
}

static void put_calls(struct iolat_writer *writer, const struct iolat_row *row)
{
	struct iolat_calls calls = {
		.call = row->key.what.call,
		.error = row->key.what.error,
		.errors = iolat_row_errors(row),
		.latencies = row->stats.latencies,
	};

	calls.actor = id_of(writer, row->key.actor);
	calls.file = id_of(writer, row->key.file);
	calls.stack = id_of(writer, row->key.stack);
	if (calls.call < IOLAT_FIRST_URING_CALL)
		calls.request = row->key.what.request;
	if (row->extra) {
		calls.slow_count = row->extra->slow_count;
		memcpy(calls.wait_ns, row->extra->wait_ns, sizeof(calls.wait_ns));
	}
	put_with_buckets(writer, IOLAT_RECORD_CALLS, &calls, sizeof(calls), row);
}

static void put_requests(struct iolat_writer *writer, const struct iolat_row *row)
{
	struct iolat_requests requests = {
		.file = id_of(writer, row->key.file),
		.operation = row->key.what.call,
		.watched_bytes = row->extra ? row->extra->watched_bytes : 0,
		.max_depth = row->extra ? row->extra->max_depth : 0,
		.latencies = row->stats.latencies,
	};

	put_with_buckets(writer, IOLAT_RECORD_REQUESTS, &requests, sizeof(requests), row);
}

static void put_samples(struct iolat_writer *writer, const struct iolat_sample_row *row)
{
	struct iolat_samples samples = { .call = row->key.call, .cpu_ns = row->cpu_ns };

	samples.actor = id_of(writer, row->key.actor);
	samples.stack = id_of(writer, row->key.stack);
	samples.kernel_stack = id_of(writer, row->key.kernel_stack);
	put(writer, IOLAT_RECORD_SAMPLES, &samples, sizeof(samples), NULL, 0);
}

static int put_row(struct iolat_item *item, void *data)
{
	const struct iolat_row *row = iolat_key_of(item);
	struct iolat_writer *writer = data;

	if (item->type == IOLAT_ITEM_SAMPLES)
		put_samples(writer, iolat_key_of(item));
	else if (item->type == IOLAT_ITEM_CALLS && row->stats.latencies.count)
		put_calls(writer, row);
	else if (item->type == IOLAT_ITEM_REQUESTS && row->stats.latencies.count)
		put_requests(writer, row);
	return writer->error;
}

static void define_items(struct iolat_writer *writer, struct iolat_pending_event *pending)
{
	pending->event.file = id_of(writer, pending->file);
	pending->event.stack = id_of(writer, pending->stack);
	pending->event.blocked_in = id_of(writer, pending->blocked_in);
}

static void put_note(struct iolat_writer *writer, struct iolat_note *note)
{
	struct iolat_pending_event *pending = (void *)note->body;

	if (note->type != IOLAT_RECORD_PROGRESS) {
		put(writer, note->type, note->body, note->size, NULL, 0);
		return;
	}
	define_items(writer, pending);
	put(writer, note->type, &pending->event, sizeof(pending->event), NULL, 0);
}

static void put_losses(struct iolat_writer *writer)
{
	u64 lost[IOLAT_LOSSES];

	for (u32 loss = 0; loss < IOLAT_LOSSES; loss++)
		lost[loss] = atomic64_xchg(&writer->watch->lost[loss], 0);
	put(writer, IOLAT_RECORD_LOST, lost, sizeof(lost), NULL, 0);
}

int iolat_records_write(struct iolat_writer *writer, struct iolat_epoch *epoch,
			struct iolat_notes *notes, struct llist_node *events,
			struct iolat_read *read)
{
	struct iolat_pending_event *pending;
	struct iolat_note *note;
	u32 binary = 0;

	if (writer->symbol_count > MOST_SYMBOLS) {
		xa_destroy(&writer->symbols);
		writer->symbol_count = 0;
	}
	writer->serial = epoch->serial;
	writer->last_id = 0;
	writer->at = u64_to_user_ptr(read->buffer);
	writer->end = writer->at + min_t(u64, read->size, LONG_MAX);
	writer->error = 0;

	list_for_each_entry(note, &notes->list, link) {
		put_note(writer, note);
		cond_resched();
	}
	iolat_epoch_visit(epoch, put_row, writer);
	llist_for_each_entry(pending, events, link) {
		define_items(writer, pending);
		cond_resched();
	}
	while (!writer->error && (binary = iolat_binary_retire_next(writer->watch, binary)))
		put(writer, IOLAT_RECORD_BINARY_GONE, &binary, sizeof(binary), NULL, 0);
	put_losses(writer);
	read->size = writer->at - u64_to_user_ptr(read->buffer);
	return writer->error;
}

static u64 records_size_of(const struct iolat_item *item)
{
	const struct iolat_row *row = item ? iolat_key_of(item) : NULL;

	if (!item)
		return 0;
	switch (item->type) {
	case IOLAT_ITEM_KERNEL_STACK:
		return OVERHEAD +
		       item->size / sizeof(long) * (OVERHEAD + SYMBOL_SIZE + sizeof(u64));
	case IOLAT_ITEM_STACK_COPY:
		return OVERHEAD + sizeof_field(struct iolat_scratch, stack);
	case IOLAT_ITEM_CALLS:
	case IOLAT_ITEM_REQUESTS:
		return OVERHEAD + sizeof(struct iolat_calls) +
		       max_t(u32, iolat_row_span(row), IOLAT_FIRST_BUCKETS) *
			       sizeof(struct iolat_bucket);
	default:
		return OVERHEAD + item->size;
	}
}

static int add_size(struct iolat_item *item, void *total)
{
	*(u64 *)total += records_size_of(item);
	return 0;
}

u64 iolat_records_size(struct iolat_epoch *epoch, const struct iolat_notes *notes)
{
	struct iolat_watch *watch = epoch->watch;
	const struct iolat_note *note;
	/* Stand-ins, losses and binaries that are gone. */
	u64 total = SZ_4K + IOLAT_MAX_BINARIES * OVERHEAD;

	total += atomic_read(&watch->device_count) * SZ_128;
	total += atomic_read(&watch->site_count) * IOLAT_KERNEL_FRAMES *
		 (2 * OVERHEAD + SYMBOL_SIZE);
	list_for_each_entry(note, &notes->list, link) {
		const struct iolat_pending_event *pending = (const void *)note->body;

		total += OVERHEAD + note->size;
		if (note->type == IOLAT_RECORD_PROGRESS)
			total += records_size_of(pending->file) + records_size_of(pending->stack);
	}
	iolat_epoch_visit(epoch, add_size, &total);
	return total;
}
