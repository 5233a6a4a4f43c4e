// SPDX-License-Identifier: GPL-2.0-only
#include "store/writer.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/version.h"
#include "store/bounds.h"
#include "store/packed.h"
#include "store/recorder.h"

struct store_writer {
	struct store store;
	struct part *part;
	struct slice *slice; /* of the interval under way */
	struct bounds bounds;
	struct recorder *recorder; /* null for a temporary store */
	struct changes changes;
	bool failed;
	uint64_t generation;
	/* Neighbouring rows mostly agree, and comparing is cheaper than looking up. */
	struct call_key previous;
};

static ref add_name(struct store_writer *writer, const char *name)
{
	return contents_add_name(writer->store.contents, name);
}

static inline bool name_is(const struct store_writer *writer, ref name, const char *text)
{
	return name && text ? !strcmp(contents_name(writer->store.contents, name), text) :
			      !name && !text;
}

static inline void update_name(struct store_writer *writer, ref *name, const char *text)
{
	if (!name_is(writer, *name, text))
		*name = add_name(writer, text);
}

static ref add_actor(struct store_writer *writer, const struct actor *actor)
{
	struct contents *contents = writer->store.contents;
	const struct actor_record *previous = contents_actor(contents, writer->previous.actor);
	struct actor_record record = { actor->process_serial,
				       actor->thread_serial,
				       actor->pid,
				       actor->tid,
				       previous ? previous->comm : 0,
				       previous ? previous->cgroup : 0 };

	update_name(writer, &record.comm, actor->comm ? actor->comm : "");
	update_name(writer, &record.cgroup, actor->cgroup);
	if (!previous || memcmp(previous, &record, sizeof(record)) != 0)
		writer->previous.actor =
			dictionary_add(contents->catalog[FIELD_ACTOR], &record, sizeof(record));
	return writer->previous.actor;
}

static struct call_key make_key(struct store_writer *writer, const struct actor *actor,
				const struct call *call)
{
	struct call_key *key = &writer->previous;

	add_actor(writer, actor);
	update_name(writer, &key->file, call->file);
	update_name(writer, &key->device, call->device);
	update_name(writer, &key->syscall, call->syscall);
	update_name(writer, &key->request, call->request);
	update_name(writer, &key->error, call->error);
	key->stack = (ref)call->stack;
	key->activity = call->activity;
	key->class = call->class;
	return *key;
}

static void describe(struct store_writer *writer, const struct watch_description *watch)
{
	g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
	struct utsname host = {};

	uname(&host);
	writer->part->watch = (struct watch_record){
		.target = add_name(writer, watch->target ? watch->target : ""),
		.host = add_name(writer, host.nodename),
		.kernel = add_name(writer, host.release),
		.machine = add_name(writer, host.machine),
		.system = add_name(writer, system ? system : host.sysname),
		.tool_version = add_name(writer, TOOL_VERSION),
		.cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN),
		.memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize(),
		.started_unix_ns = watch->started_unix_ns,
		.slow_ns = watch->slow_ns,
		.interval_ns = watch->interval_ns,
		.stacks = watch->stacks,
		.files = watch->files,
		.cpu = watch->cpu,
		.faults = watch->faults,
		.devices = watch->devices,
	};
}

static bool save(struct store_writer *writer, GError **error)
{
	if (writer->recorder)
		writer->failed = !recorder_save(writer->recorder, writer->store.contents,
						&writer->changes, error);
	writer->changes.everything = false;
	g_array_set_size(writer->changes.processes, 0);
	g_array_set_size(writer->changes.threads, 0);
	return !writer->failed;
}

static void writer_free(struct store_writer *writer)
{
	g_clear_pointer(&writer->recorder, recorder_free);
	g_clear_pointer(&writer->slice, slice_unref);
	g_array_unref(writer->changes.processes);
	g_array_unref(writer->changes.threads);
	contents_unref(writer->store.contents);
	g_free(writer);
}

struct store_writer *store_writer_new(const char *path, bool overwrite,
				      const struct watch_description *watch, GError **error)
{
	struct store_writer *writer = g_new0(struct store_writer, 1);

	writer->store = (struct store){ contents_new(), .live = true };
	writer->part = contents_add_part(writer->store.contents);
	writer->bounds.limits = default_limits(watch->slow_ns);
	writer->changes.processes = g_array_new(false, false, sizeof(uint64_t));
	writer->changes.threads = g_array_new(false, false, sizeof(uint64_t));
	describe(writer, watch);
	store_add_lost(writer, FOLDED_ROWS, 0);
	for (int pool = 0; pool < POOLS; pool++)
		store_add_lost(writer, pool_loss_names[pool], 0);
	if (!path)
		return writer;
	writer->recorder = recorder_new(path, overwrite, error);
	if (writer->recorder && save(writer, error))
		return writer;
	writer_free(writer);
	return nullptr;
}

struct store *store_writer_store(struct store_writer *writer)
{
	return &writer->store;
}

void store_set_limits(struct store_writer *writer, struct store_limits limits)
{
	writer->bounds.limits = limits;
}

void store_set_host(struct store_writer *writer, const char *host)
{
	writer->part->watch.host = add_name(writer, host);
}

bool store_writer_close(struct store_writer *writer, GError **error)
{
	writer->part->watch.finished = true;

	bool saved = save(writer, error);

	writer_free(writer);
	return saved;
}

void store_begin_interval(struct store_writer *writer, uint64_t start_ns, uint64_t end_ns)
{
	g_clear_pointer(&writer->slice, slice_unref);
	writer->slice = slice_new(
		(struct interval_record){ ++writer->bounds.last_interval_id, start_ns, end_ns });
}

bool store_end_interval(struct store_writer *writer, GError **error)
{
	writer->part->watch.duration_ns = writer->slice->interval.end_ns;
	writer->bounds.rows += slice_rows(writer->slice);
	g_ptr_array_add(writer->part->slices, g_steal_pointer(&writer->slice));
	if (bounds_enforce(&writer->bounds, &writer->store)) {
		writer->part = writer->store.contents->parts->pdata[0];
		writer->previous = (struct call_key){};
		writer->changes.everything = true;
		writer->generation++;
	}
	return save(writer, error);
}

void store_forget(struct store_writer *writer)
{
	g_ptr_array_set_size(writer->part->slices, 0);
	g_array_set_size(writer->part->events, 0);
	g_array_set_size(writer->part->requests, 0);
	writer->bounds.rows = 0;
	memset(writer->bounds.pool_sizes, 0, sizeof(writer->bounds.pool_sizes));
}

stack_id store_add_stack(struct store_writer *writer, const struct frame *frames, size_t count,
			 bool complete)
{
	g_autofree ref *entries = g_new(ref, count);

	for (size_t i = 0; i < count; i++)
		entries[i] = contents_add_frame(writer->store.contents, &frames[i]);
	return contents_add_stack(writer->store.contents, entries, count, complete);
}

uint64_t store_stack_generation(const struct store_writer *writer)
{
	return writer->generation;
}

void store_add_process(struct store_writer *writer, const struct process *process)
{
	GHashTable *processes = writer->part->processes;
	const struct process_record *known = g_hash_table_lookup(processes, &process->serial);
	struct process_record record = {
		.serial = process->serial,
		.parent_serial = process->parent_serial,
		.start_ns = process->start_ns,
		.end_ns = process->end_ns,
		.pid = process->pid,
		.comm = add_name(writer, process->comm ? process->comm : ""),
		.command_line = add_name(writer, process->command_line),
	};

	if (!known)
		known = g_hash_table_lookup(processes, &process->parent_serial);
	if (known && !record.command_line)
		record.command_line = known->command_line;
	part_put(writer->store.contents, writer->part, TABLE_PROCESSES, &record);
	g_array_append_val(writer->changes.processes, record.serial);
}

static struct latency_record pack_latencies(struct store_writer *writer,
					    const struct latencies *latencies)
{
	return (struct latency_record){
		latencies->count,
		latencies->bytes,
		latencies->total_ns,
		latencies->min_ns,
		latencies->max_ns,
		pack_buckets(&writer->slice->packed, latencies->buckets, latencies->bucket_count),
	};
}

void store_add_calls(struct store_writer *writer, const struct call_row *row)
{
	struct call_record record = {
		.key = make_key(writer, &row->actor, &row->call),
		.latencies = pack_latencies(writer, &row->latencies),
		.errors = row->errors,
		.slow_count = row->slow_count,
		.waits = pack_waits(&writer->slice->packed, row->wait_ns),
	};

	g_array_append_val(writer->slice->records[TABLE_CALLS], record);
}

void store_add_samples(struct store_writer *writer, const struct sample_row *row)
{
	struct sample_record record = {
		{ add_actor(writer, &row->actor), (ref)row->user_stack, (ref)row->kernel_stack,
		  add_name(writer, row->syscall) },
		row->cpu_ns,
	};

	g_array_append_val(writer->slice->records[TABLE_SAMPLES], record);
}

void store_add_thread_span(struct store_writer *writer, const struct thread_span *span)
{
	struct span_record record = {
		.actor = add_actor(writer, &span->actor),
		.start_ns = span->start_ns,
		.end_ns = span->start_ns + span->wall_ns,
		.wall_ns = span->wall_ns,
		.user_ns = span->user_ns,
		.syscall_ns = span->syscall_ns,
		.fault_ns = span->fault_ns,
		.runqueue_ns = span->runqueue_ns,
		.other_ns = span->other_ns,
		.cpu_ns = span->cpu_ns,
		.context_switches = span->context_switches,
	};

	g_array_append_val(writer->slice->records[TABLE_SPANS], record);
}

static struct event_record make_event(struct store_writer *writer, const struct event *event,
				      enum iolat_wait waiting_for)
{
	return (struct event_record){
		.key = make_key(writer, &event->actor, &event->call),
		.start_ns = event->start_ns,
		.duration_ns = event->duration_ns,
		.blocked_ns = event->blocked_ns,
		.result = event->result,
		.size = event->size,
		.offset = event->offset,
		.waits = pack_waits(&writer->part->packed, event->wait_ns),
		.blocked_in = (ref)event->blocked_in,
		.waker_comm = add_name(writer, event->woken_by.comm),
		.preemptor_comm = add_name(writer, event->preempted_by.comm),
		.waker_tid = event->woken_by.tid,
		.preemptor_tid = event->preempted_by.tid,
		.began_before_watch = event->began_before_watch,
		.waiting_for = (uint16_t)waiting_for,
	};
}

static bool admit(struct store_writer *writer, enum pool pool, uint64_t duration_ns)
{
	bool admitted = duration_ns >= writer->bounds.floor_ns[pool];

	if (admitted)
		writer->bounds.pool_sizes[pool]++;
	else
		store_add_lost(writer, pool_loss_names[pool], 1);
	return admitted;
}

void store_add_slow_event(struct store_writer *writer, const struct event *event)
{
	struct call_key kind = { .activity = event->call.activity, .class = event->call.class };

	if (!admit(writer, pool_of(&kind), event->duration_ns))
		return;

	struct event_record record = make_event(writer, event, IOLAT_WAITS);

	g_array_append_val(writer->part->events, record);
}

void store_set_progress(struct store_writer *writer, const struct event *event,
			enum iolat_wait waiting_for)
{
	struct event_record record = make_event(writer, event, waiting_for);

	part_put(writer->store.contents, writer->part, TABLE_PROGRESS, &record);
	g_array_append_val(writer->changes.threads, event->actor.thread_serial);
}

void store_end_progress(struct store_writer *writer, uint64_t thread_serial)
{
	if (g_hash_table_remove(writer->part->progress, &thread_serial))
		g_array_append_val(writer->changes.threads, thread_serial);
}

static struct device_key make_device_key(struct store_writer *writer, const char *device,
					 const char *disk, enum device_operation operation)
{
	return (struct device_key){ add_name(writer, device),
				    add_name(writer, disk ? disk : device), operation };
}

void store_add_device_row(struct store_writer *writer, const struct device_row *row)
{
	struct device_record record = {
		.key = make_device_key(writer, row->device, row->disk, row->operation),
		.max_queue_depth = row->max_queue_depth,
		.latencies = pack_latencies(writer, &row->latencies),
		.watched_bytes = row->watched_bytes,
	};

	g_array_append_val(writer->slice->records[TABLE_DEVICES], record);
}

void store_add_device_event(struct store_writer *writer, const struct device_event *event)
{
	if (!admit(writer, POOL_REQUESTS, event->duration_ns))
		return;

	struct request_record record = {
		.key = make_device_key(writer, event->device, event->disk, event->operation),
		.watched = event->watched,
		.start_ns = event->start_ns,
		.duration_ns = event->duration_ns,
		.bytes = event->bytes,
		.sector = event->sector,
	};

	g_array_append_val(writer->part->requests, record);
}

void store_add_lost(struct store_writer *writer, const char *kind, uint64_t count)
{
	part_add_lost(writer->store.contents, writer->part, kind, count);
}
