// SPDX-License-Identifier: GPL-2.0-only
#include "store/schema.h"

#include <glib.h>

#define AT(name, member, ...) \
	{ name, offsetof(RECORD, member), sizeof((RECORD){}.member), __VA_ARGS__ }
#define FIELD(member, ...) AT(#member, member, __VA_ARGS__)
#define KEY(member, ...) AT(#member, key.member, __VA_ARGS__)
#define COUNT(member) FIELD(member, FIELD_COUNT)
#define FLAG(member) FIELD(member, FIELD_COUNT, .limit = 2)
#define LATENCY(member) AT(#member, latencies.member, FIELD_COUNT)

#define CALL_KEY                                                                                  \
	KEY(actor, FIELD_ACTOR, true), KEY(activity, FIELD_COUNT, .limit = ACTIVITY_STRETCH + 1), \
		KEY(class, FIELD_COUNT, .limit = CLASS_COUNT), KEY(syscall, FIELD_NAME),          \
		KEY(request, FIELD_NAME), KEY(error, FIELD_NAME), KEY(file, FIELD_NAME),          \
		KEY(device, FIELD_NAME), KEY(stack, FIELD_STACK)
#define DEVICE_KEY                                                  \
	KEY(device, FIELD_NAME, true), KEY(disk, FIELD_NAME, true), \
		KEY(operation, FIELD_COUNT, .limit = DEVICE_OPERATIONS)
#define LATENCIES                                                                            \
	LATENCY(count), LATENCY(bytes), LATENCY(total_ns), LATENCY(min_ns), LATENCY(max_ns), \
		AT("histogram", latencies.histogram, FIELD_PACKED, .limit = IOLAT_BUCKETS)
#define WAITS FIELD(waits, FIELD_PACKED, .limit = IOLAT_WAITS)

#define RECORD struct call_record
static const struct field call_fields[] = {
	CALL_KEY, LATENCIES, COUNT(errors), COUNT(slow_count), WAITS, {},
};

#undef RECORD
#define RECORD struct sample_record
static const struct field sample_fields[] = {
	KEY(actor, FIELD_ACTOR, true),
	KEY(user_stack, FIELD_STACK),
	KEY(kernel_stack, FIELD_STACK),
	KEY(syscall, FIELD_NAME),
	COUNT(cpu_ns),
	{},
};

#undef RECORD
#define RECORD struct span_record
static const struct field span_fields[] = {
	FIELD(actor, FIELD_ACTOR, true),
	COUNT(start_ns),
	COUNT(end_ns),
	COUNT(wall_ns),
	COUNT(user_ns),
	COUNT(syscall_ns),
	COUNT(fault_ns),
	COUNT(runqueue_ns),
	COUNT(other_ns),
	COUNT(cpu_ns),
	COUNT(context_switches),
	{},
};

#undef RECORD
#define RECORD struct device_record
static const struct field device_fields[] = {
	DEVICE_KEY, LATENCIES, COUNT(watched_bytes), FIELD(max_queue_depth, FIELD_BITS), {},
};

#undef RECORD
#define RECORD struct event_record
static const struct field event_fields[] = {
	CALL_KEY,
	COUNT(start_ns),
	COUNT(duration_ns),
	FLAG(began_before_watch),
	FIELD(result, FIELD_BITS),
	FIELD(size, FIELD_BITS),
	AT("file_offset", offset, FIELD_BITS),
	WAITS,
	FIELD(waiting_for, FIELD_COUNT, .limit = IOLAT_WAITS + 1),
	FIELD(blocked_in, FIELD_STACK),
	COUNT(blocked_ns),
	FIELD(waker_tid, FIELD_BITS),
	FIELD(waker_comm, FIELD_NAME),
	FIELD(preemptor_tid, FIELD_BITS),
	FIELD(preemptor_comm, FIELD_NAME),
	{},
};

#undef RECORD
#define RECORD struct request_record
static const struct field request_fields[] = {
	DEVICE_KEY,   COUNT(start_ns),		 COUNT(duration_ns),
	COUNT(bytes), FIELD(sector, FIELD_BITS), FLAG(watched),
	{},
};

#undef RECORD
#define RECORD struct lost_record
static const struct field lost_fields[] = { FIELD(kind, FIELD_NAME, true), COUNT(count), {} };

#undef RECORD
#define RECORD struct process_record
static const struct field process_fields[] = {
	FIELD(serial, FIELD_BITS),
	FIELD(parent_serial, FIELD_BITS),
	FIELD(pid, FIELD_BITS),
	FIELD(comm, FIELD_NAME, true),
	FIELD(command_line, FIELD_NAME),
	COUNT(start_ns),
	COUNT(end_ns),
	{},
};

#undef RECORD
#define RECORD struct watch_record
static const struct field watch_fields[] = {
	FIELD(target, FIELD_NAME, true),
	FIELD(started_unix_ns, FIELD_BITS),
	COUNT(duration_ns),
	FLAG(finished),
	COUNT(slow_ns),
	COUNT(interval_ns),
	FLAG(stacks),
	FLAG(files),
	FLAG(cpu),
	FLAG(faults),
	FLAG(devices),
	FIELD(host, FIELD_NAME, true),
	FIELD(kernel, FIELD_NAME, true),
	FIELD(machine, FIELD_NAME, true),
	FIELD(system, FIELD_NAME, true),
	COUNT(cpus),
	COUNT(memory_bytes),
	FIELD(tool_version, FIELD_NAME, true),
	{},
};

#undef RECORD
#define RECORD struct interval_record
static const struct field interval_fields[] = { COUNT(id), COUNT(start_ns), COUNT(end_ns), {} };

#undef RECORD
#define RECORD struct frame_record
static const struct field frame_fields[] = {
	FIELD(function, FIELD_NAME, true),
	FIELD(module, FIELD_NAME, true),
	FIELD(build_id, FIELD_NAME),
	FIELD(source_file, FIELD_NAME),
	FIELD(source_line, FIELD_BITS),
	AT("address", offset, FIELD_BITS),
	FIELD(flags, FIELD_COUNT, .limit = 256),
	{},
};

#undef RECORD
#define RECORD struct actor_record
static const struct field actor_fields[] = {
	FIELD(process_serial, FIELD_BITS),
	FIELD(thread_serial, FIELD_BITS),
	FIELD(pid, FIELD_BITS),
	FIELD(tid, FIELD_BITS),
	FIELD(comm, FIELD_NAME, true),
	FIELD(cgroup, FIELD_NAME),
	{},
};

const struct table tables[TABLE_COUNT] = {
	{ "calls", "interval", sizeof(struct call_record), sizeof(struct call_key), call_fields },
	{ "samples", "interval", sizeof(struct sample_record), sizeof(struct sample_key),
	  sample_fields },
	{ "thread_spans", "interval", sizeof(struct span_record), sizeof(ref), span_fields },
	{ "devices", "interval", sizeof(struct device_record), sizeof(struct device_key),
	  device_fields },
	{ "slow_calls", nullptr, sizeof(struct event_record), 0, event_fields },
	{ "slow_requests", nullptr, sizeof(struct request_record), 0, request_fields },
	{ "lost", nullptr, sizeof(struct lost_record), 0, lost_fields },
	{ "processes", nullptr, sizeof(struct process_record), 0, process_fields },
	{ "in_progress", nullptr, sizeof(struct event_record), 0, event_fields },
	{ "watch", nullptr, sizeof(struct watch_record), 0, watch_fields },
	{ "intervals", nullptr, sizeof(struct interval_record), 0, interval_fields },
	{ "frames", "id", sizeof(struct frame_record), 0, frame_fields },
	{ "actors", "id", sizeof(struct actor_record), 0, actor_fields },
};

int64_t field_get(const struct field *field, const void *record)
{
	const void *at = (const char *)record + field->offset;

	if (field->size == sizeof(uint16_t))
		return *(const uint16_t *)at;
	return field->size == sizeof(uint32_t) ? *(const uint32_t *)at : *(const int64_t *)at;
}

void field_set(const struct field *field, void *record, int64_t value)
{
	void *at = (char *)record + field->offset;

	if (field->size == sizeof(uint16_t))
		*(uint16_t *)at = (uint16_t)value;
	else if (field->size == sizeof(uint32_t))
		*(uint32_t *)at = (uint32_t)value;
	else
		*(int64_t *)at = value;
}

char *table_columns(const struct table *table)
{
	GString *text = g_string_new(table->first_column);

	for (const struct field *field = table->fields; field->name; field++)
		g_string_append_printf(text, "%s%s", text->len ? ", " : "", field->name);
	return g_string_free(text, false);
}

char *schema_text(void)
{
	static const char *const types[] = {
		"INTEGER REFERENCES names",
		"INTEGER REFERENCES frames",
		"INTEGER REFERENCES stacks",
		"INTEGER REFERENCES actors",
		"INTEGER",
		"INTEGER",
		"BLOB",
	};
	GString *text = g_string_new(
		"CREATE TABLE names(id INTEGER PRIMARY KEY, text TEXT);"
		"CREATE TABLE stacks(id INTEGER PRIMARY KEY, complete INTEGER, frames TEXT);");

	for (const struct table *table = tables; table < tables + TABLE_COUNT; table++) {
		g_string_append_printf(text, "CREATE TABLE %s(", table->name);
		if (table->first_column)
			g_string_append_printf(text, "%s INTEGER%s, ", table->first_column,
					       table->key_size ? "" : " PRIMARY KEY");
		for (const struct field *field = table->fields; field->name; field++)
			g_string_append_printf(text, "%s %s%s", field->name, types[field->type],
					       field[1].name ? ", " : ");");
	}
	return g_string_free(text, false);
}
