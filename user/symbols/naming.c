// SPDX-License-Identifier: GPL-2.0-only
/* Names stacks from a cache, and asks the worker once for all that a stack lacks. */
#include <string.h>

#include "symbols/binary.h"
#include "symbols/binary_names.h"

/* About 100 MB. Past it the cache starts afresh. */
static constexpr size_t MAX_CACHED_NAMES = 1 << 18;
/* Each failure of the worker lowers the trust in a binary, so few retries are ever needed. */
static constexpr int MAX_ATTEMPTS = 8;

static guint hash_query(const void *key)
{
	const struct query *query = key;

	return (query->offset * 31 + query->callee_offset) * 31 + query->callee_binary;
}

static gboolean queries_equal(const void *first, const void *second)
{
	return !memcmp(first, second, sizeof(struct query));
}

void binary_forget_names(struct symbols *symbols, struct binary *binary)
{
	if (!binary->names)
		return;
	symbols->cached_names -= g_hash_table_size(binary->names);
	g_clear_pointer(&binary->names, g_hash_table_unref);
	g_clear_pointer(&binary->strings, g_string_chunk_free);
}

static GArray *cached_frames(const struct binary *binary, const struct query *query)
{
	return binary->names ? g_hash_table_lookup(binary->names, query) : nullptr;
}

static GArray *cache_entry(struct symbols *symbols, struct binary *binary,
			   const struct query *query)
{
	GArray *frames = cached_frames(binary, query);

	if (frames)
		return frames;
	if (!binary->names) {
		binary->names = g_hash_table_new_full(hash_query, queries_equal, g_free,
						      (GDestroyNotify)g_array_unref);
		binary->strings = g_string_chunk_new(1024);
	}
	frames = g_array_new(false, false, sizeof(struct frame));
	g_hash_table_insert(binary->names, g_memdup2(query, sizeof(*query)), frames);
	symbols->cached_names++;
	return frames;
}

static const char *intern(struct binary *binary, const char *text)
{
	return text && *text ? g_string_chunk_insert_const(binary->strings, text) : nullptr;
}

/* @frame lies in @module, which for a tail call need not be the @binary that was asked about. */
static void cache_frame(struct symbols *symbols, struct binary *binary, const struct query *query,
			const struct binary *module, struct frame frame)
{
	GArray *frames = cache_entry(symbols, binary, query);

	frame.function = intern(binary, frame.function);
	frame.source_file = intern(binary, frame.source_file);
	frame.module = intern(binary, module->path) ?: "[unknown]";
	frame.build_id = intern(binary, module->build_id);
	g_array_append_val(frames, frame);
}

static void cache_answers(struct symbols *symbols, const GArray *queries, GBytes *reply)
{
	constexpr uint8_t known_flags =
		FRAME_UNNAMED | FRAME_RUNTIME | FRAME_INLINED | FRAME_TAIL_CALL;
	g_autoptr(GVariant) answers = g_variant_ref_sink(
		g_variant_new_from_bytes(G_VARIANT_TYPE(ANSWERS_TYPE), reply, false));
	uint32_t index, module_id;
	struct frame frame = {};
	GVariantIter iterator;

	g_variant_iter_init(&iterator, answers);
	while (g_variant_iter_next(&iterator, ANSWER_READ_FORMAT, &index, &module_id, &frame.offset,
				   &frame.source_line, &frame.flags, &frame.function,
				   &frame.source_file)) {
		const struct binary *module = binary_by_id(symbols, module_id);

		if (index >= queries->len || !module || !*frame.function)
			continue;
		const struct query *query = &g_array_index(queries, struct query, index);

		frame.flags &= known_flags;
		cache_frame(symbols, binary_by_id(symbols, query->binary), query, module, frame);
	}
	for (size_t i = 0; i < queries->len; i++) {
		const struct query *query = &g_array_index(queries, struct query, i);

		cache_entry(symbols, binary_by_id(symbols, query->binary), query);
	}
}

static struct query place_query(const struct raw_frame *frame)
{
	return (struct query){ .binary = frame->binary->id, .offset = frame->offset };
}

/* Returns false if no tail call could be found between frame @i and the one before it. */
static bool tail_call_query(const struct raw_frame *frames, size_t i, struct query *query)
{
	const struct binary *callee = i ? frames[i - 1].binary : nullptr;

	if (!callee || callee->kind != BINARY_MAPPED || !frames[i].binary->has_dwarf)
		return false;
	*query = place_query(&frames[i]);
	query->callee_binary = callee->id;
	query->callee_offset = frames[i - 1].offset;
	return true;
}

/* A library function that ended in a tail call is on no stack, so its binary may not be loaded. */
static void load_libraries(struct symbols *symbols, const struct binary *user)
{
	for (char **name = user->needed_libraries; name && *name; name++) {
		struct binary *library = binary_of_library(symbols, user, *name);

		if (library && !is_runtime_binary(library->path))
			binary_load(symbols, library, STAGE_LOADED);
	}
}

static void add_query(GArray *queries, const struct query *query)
{
	for (size_t i = 0; i < queries->len; i++) {
		if (queries_equal(&g_array_index(queries, struct query, i), query))
			return;
	}
	g_array_append_vals(queries, query, 1);
}

/* Loads the binaries that the missing answers need. */
static void list_missing(struct symbols *symbols, const struct raw_frame *frames, size_t count,
			 GArray *queries)
{
	const struct binary *linked = nullptr;

	for (size_t i = 0; i < count; i++) {
		struct binary *binary = frames[i].binary;

		if (!binary || binary->trust == TRUST_NOTHING)
			continue;
		struct query query = place_query(&frames[i]);

		if (!cached_frames(binary, &query)) {
			binary_load(symbols, binary, STAGE_DOWNLOADED);
			if (binary->stage != STAGE_UNLOADED)
				add_query(queries, &query);
		}
		if (tail_call_query(frames, i, &query) && !cached_frames(binary, &query)) {
			binary_load(symbols, binary, STAGE_DOWNLOADED);
			binary_load(symbols, frames[i - 1].binary, STAGE_DOWNLOADED);
			if (linked != binary)
				load_libraries(symbols, binary);
			linked = binary;
			add_query(queries, &query);
		}
	}
}

/* Returns false if the worker failed on the way. */
static bool fetch_missing(struct symbols *symbols, const struct raw_frame *frames, size_t count)
{
	g_autoptr(GArray) queries = g_array_new(false, false, sizeof(struct query));
	unsigned int failures = symbols->worker_failures;

	list_missing(symbols, frames, count, queries);
	if (queries->len && failures == symbols->worker_failures) {
		struct message_header header = { .type = REQUEST_NAMES,
						 .size = queries->len * sizeof(struct query) };
		g_autoptr(GBytes) reply =
			ask_worker(symbols, (struct message){ header, queries->data, -1 });

		if (reply)
			cache_answers(symbols, queries, reply);
	}
	return failures == symbols->worker_failures;
}

/* JIT compilers reuse addresses, so their names hold for one stack only. */
static void forget_stale_names(struct symbols *symbols, const struct raw_frame *frames,
			       size_t count)
{
	struct binary *binary;
	GHashTableIter iterator;

	for (size_t i = 0; i < count; i++) {
		if (frames[i].binary && frames[i].binary->kind == BINARY_JIT)
			binary_forget_names(symbols, frames[i].binary);
	}
	if (symbols->cached_names < MAX_CACHED_NAMES)
		return;
	g_hash_table_iter_init(&iterator, symbols->binaries);
	while (g_hash_table_iter_next(&iterator, nullptr, (void **)&binary))
		binary_forget_names(symbols, binary);
}

static void push_cached(struct symbols *symbols, const GArray *frames)
{
	if (frames)
		g_array_append_vals(symbols->stack, frames->data, frames->len);
}

static void push_place(struct symbols *symbols, const struct raw_frame *raw)
{
	struct binary *binary = raw->binary;
	struct query query = place_query(raw);
	const GArray *frames = cache_entry(symbols, binary, &query);

	if (!frames->len) {
		/* Addresses in JIT code mean nothing once the process is gone. */
		g_autofree char *name = binary->kind == BINARY_JIT ?
						g_strdup(binary->path) :
						unnamed_function(binary->path, raw->offset);
		struct frame frame = {
			.function = name,
			.offset = raw->offset,
			.flags = FRAME_UNNAMED |
				 (is_runtime_binary(binary->path) ? FRAME_RUNTIME : 0),
		};

		cache_frame(symbols, binary, &query, binary, frame);
	}
	push_cached(symbols, frames);
}

const GArray *symbols_name_stack(struct symbols *symbols, const struct raw_frame *frames,
				 size_t count)
{
	static const struct frame unknown = { "[unknown]", "[unknown]", .flags = FRAME_UNNAMED };
	struct query query;

	forget_stale_names(symbols, frames, count);
	trim_loaded(symbols);
	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		if (fetch_missing(symbols, frames, count))
			break;
	}
	g_array_set_size(symbols->stack, 0);
	for (size_t i = 0; i < count; i++) {
		if (!frames[i].binary) {
			g_array_append_vals(symbols->stack, &unknown, 1);
			continue;
		}
		if (tail_call_query(frames, i, &query))
			push_cached(symbols, cached_frames(frames[i].binary, &query));
		push_place(symbols, &frames[i]);
	}
	return symbols->stack;
}

const GArray *symbols_name_recorded(struct symbols *symbols, const struct frame *unnamed)
{
	if (!is_build_id(unnamed->build_id))
		return nullptr;
	g_autofree char *key = g_strconcat(unnamed->build_id, ":", unnamed->module, nullptr);
	struct binary *binary = g_hash_table_lookup(symbols->recorded, key);

	if (!binary) {
		binary = binary_new(symbols, BINARY_RECORDED, unnamed->module);
		binary->build_id = g_strdup(unnamed->build_id);
		g_hash_table_insert(symbols->recorded, g_steal_pointer(&key), binary);
	}
	const GArray *frames =
		symbols_name_stack(symbols, &(struct raw_frame){ binary, unnamed->offset }, 1);

	if (g_array_index(frames, struct frame, frames->len - 1).flags & FRAME_UNNAMED)
		return nullptr;
	return frames;
}
