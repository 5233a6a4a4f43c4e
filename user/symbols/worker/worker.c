// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/worker.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/binary_names.h"
#include "symbols/protocol.h"
#include "symbols/worker/names.h"
#include "symbols/worker/perf_map.h"
#include "symbols/worker/rules.h"
#include "symbols/worker/sandbox.h"

/* Has either an object or a map. */
struct loaded {
	uint32_t id;
	uint32_t root;
	bool takes_addresses;
	struct object *object;
	struct perf_map *map;
};

struct server {
	struct library_finder libraries;
	GHashTable *by_id;
	GHashTable *by_object;
	volatile uint32_t *current_binary;
};

static void free_loaded(void *data)
{
	struct loaded *loaded = data;

	object_free(loaded->object);
	perf_map_free(loaded->map);
	g_free(loaded);
}

/* Also tells the tool which binary to blame if this process now crashes or hangs. */
static struct loaded *turn_to(const struct server *server, uint32_t id)
{
	*server->current_binary = id;
	return g_hash_table_lookup(server->by_id, GUINT_TO_POINTER(id));
}

static struct object *find_library(const struct library_finder *finder, const struct object *user,
				   const char *name)
{
	const struct server *server = (const struct server *)finder;
	const struct loaded *asker = g_hash_table_lookup(server->by_object, user);
	g_autofree char *wanted = library_stem(name);
	struct loaded *loaded, *newest = nullptr;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, server->by_object);
	while (g_hash_table_iter_next(&iterator, nullptr, (void **)&loaded)) {
		if (loaded->root != asker->root || (newest && newest->id > loaded->id) ||
		    !strstr(loaded->object->path, wanted))
			continue;
		g_autofree char *stem = library_stem(loaded->object->path);

		if (!strcmp(stem, wanted))
			newest = loaded;
	}
	return newest ? newest->object : nullptr;
}

static GBytes *serialize(GVariant *value)
{
	g_autoptr(GVariant) owned = g_variant_ref_sink(value);

	return g_variant_get_data_as_bytes(owned);
}

static GBytes *describe(const struct object *object)
{
	g_autofree char *build_id = elf_build_id(object->elf), *supplement_id = nullptr;
	const char *supplement = object_supplement_link(object, &supplement_id);
	g_autoptr(GPtrArray) needed = object_needed_libraries(object);
	GElf_Word checksum;

	g_ptr_array_add(needed, nullptr);
	return serialize(g_variant_new(DESCRIPTION_FORMAT, object_dwarf_file(object) != nullptr,
				       build_id ?: "",
				       dwelf_elf_gnu_debuglink(object->elf, &checksum) ?: "",
				       supplement_id ?: "", supplement ?: "", needed->pdata));
}

static void unload(struct server *server, uint32_t id)
{
	const struct loaded *loaded = turn_to(server, id);

	if (loaded)
		g_hash_table_remove(server->by_object, loaded->object);
	g_hash_table_remove(server->by_id, GUINT_TO_POINTER(id));
}

static GBytes *load(struct server *server, struct message *request)
{
	const struct message_header *header = &request->header;
	struct loaded loaded = {
		.id = header->binary,
		.root = header->root,
		.takes_addresses = header->type == REQUEST_LOAD_DEBUG_FILE,
	};

	unload(server, loaded.id);
	if (header->type == REQUEST_LOAD_PERF_MAP)
		loaded.map = perf_map_new(g_steal_fd(&request->fd));
	else
		loaded.object = object_new(elf_from_fd(g_steal_fd(&request->fd)), request->payload);
	if (!loaded.map && !loaded.object)
		return nullptr;
	struct loaded *kept = g_memdup2(&loaded, sizeof(loaded));

	g_hash_table_insert(server->by_id, GUINT_TO_POINTER(loaded.id), kept);
	if (loaded.map)
		return nullptr;
	loaded.object->ignores_dwarf = header->without_dwarf;
	g_hash_table_insert(server->by_object, loaded.object, kept);
	return describe(loaded.object);
}

static GBytes *attach(const struct server *server, struct message *request)
{
	const struct loaded *loaded = turn_to(server, request->header.binary);
	auto attach_file = request->header.type == REQUEST_ATTACH_DEBUG_FILE ?
				   object_attach_debug_file :
				   object_attach_supplement;

	if (!loaded || !loaded->object ||
	    !attach_file(loaded->object, elf_from_fd(g_steal_fd(&request->fd))))
		return nullptr;
	return describe(loaded->object);
}

static GBytes *compile(struct message *request)
{
	struct object *object = object_new(elf_from_fd(g_steal_fd(&request->fd)), request->payload);
	GBytes *table = object ? compile_unwind_table(object) : nullptr;

	object_free(object);
	return table;
}

static bool locate(const struct loaded *loaded, uint64_t offset, struct code_place *place)
{
	if (!loaded || !loaded->object)
		return false;
	*place = (struct code_place){ loaded->object, offset };
	return loaded->takes_addresses || object_address(loaded->object, offset, &place->address);
}

static void name_jit_code(struct perf_map *map, uint64_t address, GArray *frames)
{
	perf_map_refresh(map);
	struct found_frame frame = { g_strdup(perf_map_find(map, address)), .address = address };

	if (frame.function)
		g_array_append_val(frames, frame);
}

static void answer_query(const struct server *server, const struct query *query, GArray *frames)
{
	const struct loaded *callee_binary = turn_to(server, query->callee_binary);
	const struct loaded *binary = turn_to(server, query->binary);
	struct code_place place, callee;

	if (binary && binary->map)
		name_jit_code(binary->map, query->offset, frames);
	if (!locate(binary, query->offset, &place))
		return;
	if (!query->callee_binary)
		name_address(place.object, place.address, frames);
	else if (locate(callee_binary, query->callee_offset, &callee))
		name_tail_calls(place, callee, &server->libraries, frames);
}

static GBytes *answer_queries(const struct server *server, const struct message *request)
{
	const struct query *queries = request->payload;
	GVariantBuilder answers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(ANSWERS_TYPE));

	for (uint32_t i = 0; i < request->header.size / sizeof(*queries); i++) {
		g_autoptr(GArray) frames = found_frames_new();

		answer_query(server, &queries[i], frames);
		for (size_t j = 0; j < frames->len; j++) {
			struct found_frame *frame = &g_array_index(frames, struct found_frame, j);
			const struct loaded *owner =
				g_hash_table_lookup(server->by_object, frame->object);

			g_variant_builder_add(&answers, ANSWER_BUILD_FORMAT, i,
					      owner ? owner->id : queries[i].binary, frame->address,
					      frame->source_line, frame->flags, frame->function,
					      frame->source_file ?: "");
		}
	}
	return serialize(g_variant_builder_end(&answers));
}

static GBytes *handle(struct server *server, struct message *request)
{
	*server->current_binary = request->header.binary;
	switch (request->header.type) {
	case REQUEST_TABLE:
		return compile(request);
	case REQUEST_LOAD_BINARY:
	case REQUEST_LOAD_DEBUG_FILE:
	case REQUEST_LOAD_PERF_MAP:
		return load(server, request);
	case REQUEST_ATTACH_DEBUG_FILE:
	case REQUEST_ATTACH_SUPPLEMENT:
		return attach(server, request);
	case REQUEST_UNLOAD:
		unload(server, request->header.binary);
		return nullptr;
	case REQUEST_NAMES:
		return answer_queries(server, request);
	default:
		return nullptr;
	}
}

int serve_requests(void)
{
	struct server server = {
		.libraries.find = find_library,
		.by_id = g_hash_table_new_full(nullptr, nullptr, nullptr, free_loaded),
		.by_object = g_hash_table_new(nullptr, nullptr),
		.current_binary = mmap(nullptr, sizeof(uint32_t), PROT_READ | PROT_WRITE,
				       MAP_SHARED, PROGRESS_FD, 0),
	};

	if (server.current_binary == MAP_FAILED || close(PROGRESS_FD) || !enter_sandbox())
		return 1;
	for (;;) {
		[[gnu::cleanup(message_clear)]] struct message request = { .fd = -1 };
		struct message reply = { .fd = -1 };
		size_t size = 0;

		if (!message_receive(HELPER_SOCKET_FD, &request, NO_DEADLINE))
			return 0;
		/* The tool ends a worker that hangs, unless the tool itself was killed. */
		alarm((MAX_WORKER_TIMEOUTS + 1) * WORKER_TIMEOUT_SECONDS);
		g_autoptr(GBytes) answer = handle(&server, &request);

		alarm(0);
		*server.current_binary = 0;
		reply.payload = answer ? (void *)g_bytes_get_data(answer, &size) : nullptr;
		reply.header.size = size <= MAX_PAYLOAD_BYTES ? size : 0;
		if (!message_send(HELPER_SOCKET_FD, &reply, NO_DEADLINE))
			return 0;
	}
}
