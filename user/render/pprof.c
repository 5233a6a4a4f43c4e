// SPDX-License-Identifier: GPL-2.0-only
/*
 * A gzipped pprof profile. Protocol buffers that follow each other read as one, so each string,
 * function and sample goes out as a small profile of its own, and the whole is never in memory.
 */
#include <zlib.h>

#include "base/dictionary.h"
#include "base/error.h"
#include "base/text.h"
#include "pprof.pb-c.h"
#include "query/paths.h"
#include "render/render.h"

/* The location IDs of a stack, innermost first. */
struct trail {
	uint32_t *ids;
	size_t count;
};

struct writer {
	FILE *out;
	z_stream zip;
	GByteArray *pending;
	struct dictionary *strings, *mappings, *functions, *locations, *trails, *calls;
	enum dimension labels[DIMENSION_COUNT];
	size_t label_count;
	GArray *ids;
};

static void compress_pending(struct writer *writer, int flush)
{
	unsigned char block[1 << 15];

	writer->zip.next_in = writer->pending->data;
	writer->zip.avail_in = writer->pending->len;
	do {
		writer->zip.next_out = block;
		writer->zip.avail_out = sizeof(block);
		deflate(&writer->zip, flush);
		fwrite(block, 1, sizeof(block) - writer->zip.avail_out, writer->out);
	} while (!writer->zip.avail_out);
	g_byte_array_set_size(writer->pending, 0);
}

static void put(struct writer *writer, const Pprof__Profile *part)
{
	guint at = writer->pending->len;

	g_byte_array_set_size(writer->pending, at + (guint)pprof__profile__get_packed_size(part));
	pprof__profile__pack(part, writer->pending->data + at);
	if (writer->pending->len > 1 << 16)
		compress_pending(writer, Z_NO_FLUSH);
}

#define MESSAGE(type, name, ...) \
	(&(Pprof__##type){ PROTOBUF_C_MESSAGE_INIT(&pprof__##name##__descriptor), __VA_ARGS__ })
/* Adds one item to one of the profile's lists. */
#define PUT(writer, list, item) \
	put(writer, MESSAGE(Profile, profile, .n_##list = 1, .list = (typeof(item)[]){ item }))

/* Sets @id, and returns true if @key had none yet. */
static bool is_new(struct dictionary *known, const void *key, size_t size, uint32_t *id)
{
	uint32_t before = known->count;

	*id = dictionary_add(known, key, size);
	return *id > before;
}

/* String zero is the empty one. */
static uint32_t string_id(struct writer *writer, const char *raw)
{
	uint32_t id = 0;

	if (raw && *raw && is_new(writer->strings, raw, strlen(raw), &id)) {
		g_autofree char *safe = text_for_terminal(raw);

		PUT(writer, string_table, safe);
	}
	return id;
}

/* A mapping that says it has its names keeps pprof from looking for the binary. */
static uint32_t mapping_id(struct writer *writer, const struct frame *frame)
{
	uint32_t key[] = { string_id(writer, frame->module), string_id(writer, frame->build_id) };
	uint32_t id;

	if (is_new(writer->mappings, key, sizeof(key), &id))
		PUT(writer, mapping,
		    MESSAGE(Mapping, mapping, id, key[0], key[1], true, true, true, true));
	return id;
}

static uint32_t function_id(struct writer *writer, const struct frame *frame)
{
	uint32_t key[] = { string_id(writer, frame->function),
			   string_id(writer, frame->source_file) };
	uint32_t id;

	if (is_new(writer->functions, key, sizeof(key), &id))
		PUT(writer, function, MESSAGE(Function, function, id, key[0], key[1]));
	return id;
}

/* @frames are those that were inlined at one address, and then the function that holds it. */
static uint32_t location_id(struct writer *writer, const struct frame *const *frames, size_t count)
{
	uint32_t id;

	if (!is_new(writer->locations, frames, count * sizeof(const struct frame *), &id))
		return id;

	g_autofree Pprof__Line *lines = g_new(Pprof__Line, count);
	g_autofree Pprof__Line **list = g_new(Pprof__Line *, count);
	uint32_t mapping = mapping_id(writer, frames[count - 1]);

	for (size_t i = 0; i < count; i++) {
		lines[i] = *MESSAGE(Line, line, function_id(writer, frames[i]),
				    frames[i]->source_line);
		list[i] = &lines[i];
	}
	PUT(writer, location, MESSAGE(Location, location, id, mapping, count, list));
	return id;
}

/* From the outside in, so that the first mapping, which pprof takes for the program's, is that. */
static struct trail make_trail(struct writer *writer, const struct stack *stack)
{
	struct trail trail = { arena_new(&writer->trails->arena, uint32_t, stack->count) +
			       stack->count };

	for (size_t end = stack->count, first; end; end = first, trail.count++) {
		for (first = end - 1; first && stack->frames[first - 1]->flags & FRAME_INLINED;)
			first--;
		*--trail.ids = location_id(writer, stack->frames + first, end - first);
	}
	return trail;
}

static void add_stack(struct writer *writer, const struct stack *stack)
{
	struct trail *trail = dictionary_at(writer->trails, &stack->id, sizeof(stack->id));

	if (!trail->count)
		*trail = make_trail(writer, stack);
	g_array_prepend_vals(writer->ids, trail->ids, (guint)trail->count);
}

static void add_frame(struct writer *writer, const struct frame *frame)
{
	g_array_prepend_vals(writer->ids, &(uint32_t){ location_id(writer, &frame, 1) }, 1);
}

static const struct frame *frame_of_call(struct writer *writer, const char *syscall)
{
	struct frame *frame = dictionary_at(writer->calls, syscall, strlen(syscall));

	if (!frame->function)
		*frame = (struct frame){ arena_adopt(&writer->calls->arena, call_label(syscall)),
					 CALLS_MODULE };
	return frame;
}

/* pprof takes a filter such as tid=12 for a range, which only a number can match. */
static Pprof__Label make_label(struct writer *writer, enum dimension dimension,
			       const struct value *value)
{
	uint32_t key = string_id(writer, dimension_names[dimension]);

	if ((dimension == DIMENSION_PID || dimension == DIMENSION_TID) && value->number)
		return *MESSAGE(Label, label, key, .num = value->number);
	return *MESSAGE(Label, label, key, string_id(writer, value->text));
}

static void put_sample(const struct path *path, void *data)
{
	struct writer *writer = data;
	Pprof__Label labels[DIMENSION_COUNT], *list[DIMENSION_COUNT];
	size_t count = 0;

	g_array_set_size(writer->ids, 0);
	if (path->user_stack)
		add_stack(writer, path->user_stack);
	else
		add_frame(writer, &no_stack_frame);
	if (path->syscall)
		add_frame(writer, frame_of_call(writer, path->syscall));
	if (path->kernel_stack)
		add_stack(writer, path->kernel_stack);
	for (size_t i = 0; i < writer->label_count; i++) {
		labels[count] = make_label(writer, writer->labels[i], path->labels[i]);
		list[count] = &labels[count];
		count += labels[count].str || labels[count].num;
	}
	PUT(writer, sample,
	    MESSAGE(Sample, sample, writer->ids->len, (uint32_t *)writer->ids->data, COSTS,
		    (uint64_t *)path->costs, count, list));
}

static void put_description(struct writer *writer, struct query *query)
{
	struct recording_list recordings = query_recordings(query);
	struct interval range = query_range(query);

	PUT(writer, string_table, (char *)"");
	for (int cost = 0; cost < COSTS; cost++) {
		uint32_t name = string_id(writer, cost_kinds[cost].name);
		uint32_t unit = string_id(writer, cost_kinds[cost].unit);

		PUT(writer, sample_type, MESSAGE(ValueType, value_type, name, unit));
	}
	for_each_item(recording, recordings) {
		g_autofree char *origin = g_strdup_printf("Watched %s on %s",
							  recording->watch.target, recording->host);
		uint32_t comment = string_id(writer, origin);

		PUT(writer, comment, comment);
	}
	put(writer, MESSAGE(Profile, profile,
			    .time_nanos = (int64_t)(recordings.items->watch.started_unix_ns +
						    range.start_ns),
			    .duration_nanos = range.end_ns - range.start_ns,
			    .default_sample_type = string_id(writer, cost_kinds[COST_WALL].name)));
}

bool render_pprof(FILE *out, struct query *query, GError **error)
{
	constexpr int gzip_window = MAX_WBITS + 16;
	const struct view *view = query_view(query);
	g_autoptr(GByteArray) pending = g_byte_array_new();
	g_autoptr(Dictionary) strings = dictionary_new(0);
	g_autoptr(Dictionary) mappings = dictionary_new(0);
	g_autoptr(Dictionary) functions = dictionary_new(0);
	g_autoptr(Dictionary) locations = dictionary_new(0);
	g_autoptr(Dictionary) trails = dictionary_new(sizeof(struct trail));
	g_autoptr(Dictionary) calls = dictionary_new(sizeof(struct frame));
	g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
	struct writer writer = { out,	    {},	       pending, strings, mappings,
				 functions, locations, trails,	calls,	 .ids = ids };

	if (deflateInit2(&writer.zip, Z_BEST_SPEED, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return fail(error, "there is no memory to compress the profile; free some");
	for (size_t i = 0; i < view->by_count; i++)
		if (!is_part_of_stack(view->by[i]))
			writer.labels[writer.label_count++] = view->by[i];
	put_description(&writer, query);
	query_paths(query, writer.labels, writer.label_count, put_sample, &writer);
	compress_pending(&writer, Z_FINISH);
	deflateEnd(&writer.zip);
	return true;
}
