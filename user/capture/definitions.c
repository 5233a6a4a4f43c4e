// SPDX-License-Identifier: GPL-2.0-only
#include "capture/definitions.h"

#include "capture/places.h"

union definition {
	const struct iolat_actor *actor;
	struct defined_file file;
	stack_id stack;
};

struct definitions {
	struct binaries *binaries;
	struct store_writer *writer;
	struct places *places;
	GArray *by_id;
	GPtrArray *kernel_symbols; /* interned, by ID */
};

struct definitions *definitions_new(int device, struct binaries *binaries,
				    struct store_writer *writer)
{
	struct definitions *definitions = g_new0(struct definitions, 1);

	definitions->binaries = binaries;
	definitions->writer = writer;
	definitions->places = places_new(device);
	definitions->by_id = g_array_new(false, true, sizeof(union definition));
	definitions->kernel_symbols = g_ptr_array_new();
	return definitions;
}

void definitions_free(struct definitions *definitions)
{
	places_free(definitions->places);
	g_array_unref(definitions->by_id);
	g_ptr_array_unref(definitions->kernel_symbols);
	g_free(definitions);
}

void definitions_begin_drain(struct definitions *definitions)
{
	g_array_set_size(definitions->by_id, 1);
	places_begin_drain(definitions->places);
}

static struct defined_file file_of(struct definitions *definitions, const struct iolat_file *file)
{
	struct defined_file defined = { file->name, *file->device ? file->device : nullptr,
					file->kind };

	if (file->flags & IOLAT_FILE_FOLDED)
		defined.name = defined.device = OTHER;
	else if (file->flags & IOLAT_FILE_BY_PATH)
		defined.device = places_device(definitions->places, file->name);
	return defined;
}

static void add_symbol(struct definitions *definitions, const struct iolat_symbol *symbol,
		       size_t size)
{
	g_autofree char *name = g_strndup(symbol->name, size - sizeof(*symbol));

	/* .isra.0 and .cold are parts of one function. A module's name follows it. */
	name[strcspn(name, ". ")] = '\0';
	if (symbol->id >= definitions->kernel_symbols->len)
		g_ptr_array_set_size(definitions->kernel_symbols, (int)symbol->id + 1);
	definitions->kernel_symbols->pdata[symbol->id] = (void *)g_intern_string(name);
}

/* Every wait goes through these, so they say nothing about one. */
static bool is_sleep_itself(const char *name)
{
	static const char *const names[] = {
		"__traceiter_sched_switch",
		"__schedule",
		"schedule",
		"schedule_timeout",
		"schedule_preempt_disabled",
		"schedule_hrtimeout_range",
		"schedule_hrtimeout_range_clock",
		"io_schedule",
		"io_schedule_timeout",
		nullptr,
	};

	return g_strv_contains(names, name);
}

static stack_id store_kernel_stack(struct definitions *definitions, const uint32_t *symbols,
				   size_t depth)
{
	g_autofree struct frame *frames = g_new(struct frame, depth);
	size_t count = 0;

	for (size_t i = 0; i < depth; i++) {
		const char *name = definitions->kernel_symbols->pdata[symbols[i]];

		if (count || i == depth - 1 || !is_sleep_itself(name))
			frames[count++] = (struct frame){
				.function = name,
				.module = "[kernel]",
				.flags = FRAME_KERNEL,
			};
	}
	return store_add_stack(definitions->writer, frames, count, true);
}

void definitions_add(struct definitions *definitions, const struct iolat_record *record)
{
	const void *body = record + 1;
	union definition definition;

	switch (record->type) {
	case IOLAT_RECORD_SYMBOL:
		return add_symbol(definitions, body, record->size);
	case IOLAT_RECORD_ACTOR:
		definition.actor = body;
		break;
	case IOLAT_RECORD_FILE:
		definition.file = file_of(definitions, body);
		break;
	case IOLAT_RECORD_STACK:
		definition.stack =
			binaries_store_stack(definitions->binaries, definitions->writer, body);
		break;
	default:
		definition.stack =
			store_kernel_stack(definitions, body, record->size / sizeof(uint32_t));
	}
	g_array_append_val(definitions->by_id, definition);
}

static const union definition *find(const struct definitions *definitions, uint32_t id)
{
	return &g_array_index(definitions->by_id, union definition, id);
}

struct actor definitions_convert_actor(struct definitions *definitions,
				       const struct iolat_actor *actor)
{
	if (!actor || !actor->thread)
		return (struct actor){ .comm = OTHER, .cgroup = OTHER };
	return (struct actor){
		.process_serial = actor->process,
		.thread_serial = actor->thread,
		.pid = actor->pid,
		.tid = actor->tid,
		.comm = actor->comm,
		.cgroup = places_cgroup(definitions->places, actor->cgroup),
	};
}

struct actor definitions_actor(struct definitions *definitions, uint32_t id)
{
	return definitions_convert_actor(definitions, find(definitions, id)->actor);
}

struct defined_file definitions_file(const struct definitions *definitions, uint32_t id)
{
	return find(definitions, id)->file;
}

stack_id definitions_stack(const struct definitions *definitions, uint32_t id)
{
	return find(definitions, id)->stack;
}
