// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the binaries in use loaded in the worker, and recovers when the worker fails. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/binary_names.h"

static constexpr size_t MAX_LOADED = 256;

struct description {
	gboolean has_dwarf;
	char *build_id;
	char *debuglink;
	char *supplement_id;
	char *supplement_path;
	char **needed_libraries;
};

static void mark_unloaded(struct symbols *symbols, struct binary *binary)
{
	g_queue_unlink(&symbols->loaded, &binary->recency);
	binary->stage = STAGE_UNLOADED;
}

static void bury_worker(struct symbols *symbols)
{
	struct binary *culprit = binary_by_id(symbols, worker_current_binary(&symbols->worker));

	if (culprit && culprit->trust != TRUST_NOTHING)
		culprit->trust++;
	helper_stop(&symbols->worker);
	symbols->worker_failures++;
	symbols->largest_file = 0;
	while (symbols->loaded.head)
		mark_unloaded(symbols, symbols->loaded.head->data);
}

/* A large file takes long on a slow or starved machine, and that is no hang. */
static int time_allowed_ms(struct symbols *symbols, int fd)
{
	constexpr off_t bytes_per_timeout = 32 << 20;
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status))
		symbols->largest_file = MAX(symbols->largest_file, status.st_size);
	return symbols->timeout_ms *
	       (int)MIN(1 + symbols->largest_file / bytes_per_timeout, MAX_WORKER_TIMEOUTS);
}

GBytes *ask_worker(struct symbols *symbols, struct message request)
{
	GBytes *reply = nullptr;

	if (symbols->worker.is_running || worker_start(&symbols->worker, nullptr)) {
		reply = worker_ask(&symbols->worker, &request,
				   time_allowed_ms(symbols, request.fd));
		if (!reply)
			bury_worker(symbols);
	}
	if (request.fd >= 0)
		close(request.fd);
	return reply;
}

GBytes *ask_about(struct symbols *symbols, enum request_type type, const struct binary *binary,
		  int fd)
{
	struct message_header header = {
		.type = type,
		.binary = binary->id,
		.root = binary->root ? binary->root->id : 0,
		.size = strlen(binary->path) + 1,
		/* Unpacking the C library's would take longer than many a watch. */
		.without_dwarf = binary->trust != TRUST_ALL || is_runtime_binary(binary->path),
	};

	return ask_worker(symbols, (struct message){ header, binary->path, fd });
}

static void description_clear(struct description *description)
{
	g_free(description->build_id);
	g_free(description->debuglink);
	g_free(description->supplement_id);
	g_free(description->supplement_path);
	g_strfreev(description->needed_libraries);
}

static void drop_unless_hex(char **build_id)
{
	if (!is_build_id(*build_id))
		g_clear_pointer(build_id, g_free);
}

/* Returns false if the worker refused the file or failed. */
static bool offer_file(struct symbols *symbols, enum request_type type, struct binary *binary,
		       int fd, struct description *description)
{
	g_autoptr(GBytes) reply = ask_about(symbols, type, binary, fd);

	if (!reply || !g_bytes_get_size(reply))
		return false;
	g_autoptr(GVariant) value = g_variant_ref_sink(
		g_variant_new_from_bytes(G_VARIANT_TYPE(DESCRIPTION_TYPE), reply, false));

	g_variant_get(value, DESCRIPTION_FORMAT, &description->has_dwarf, &description->build_id,
		      &description->debuglink, &description->supplement_id,
		      &description->supplement_path, &description->needed_libraries);
	drop_unless_hex(&description->build_id);
	drop_unless_hex(&description->supplement_id);
	return true;
}

static bool take_supplement(struct symbols *symbols, struct binary *binary, int fd)
{
	[[gnu::cleanup(description_clear)]] struct description description = {};

	return offer_file(symbols, REQUEST_ATTACH_SUPPLEMENT, binary, fd, &description);
}

static void note_dwarf(struct symbols *symbols, struct binary *binary,
		       const struct description *description)
{
	struct debug_file_search search = {
		.build_id = description->supplement_id,
		.supplement_path = description->supplement_path,
		.take = take_supplement,
	};

	binary->has_dwarf = description->has_dwarf;
	if (search.build_id && !find_local_debug_file(symbols, binary, &search))
		find_remote_debug_file(symbols, binary, &search);
}

static void mark_loaded(struct symbols *symbols, struct binary *binary)
{
	binary->stage = STAGE_LOADED;
	g_queue_push_head_link(&symbols->loaded, &binary->recency);
}

static bool take_debug_file(struct symbols *symbols, struct binary *binary, int fd)
{
	[[gnu::cleanup(description_clear)]] struct description description = {};
	bool stands_alone = binary->kind == BINARY_RECORDED;

	if (!offer_file(symbols, stands_alone ? REQUEST_LOAD_DEBUG_FILE : REQUEST_ATTACH_DEBUG_FILE,
			binary, fd, &description))
		return false;
	if (stands_alone && g_strcmp0(description.build_id, binary->build_id)) {
		g_bytes_unref(ask_about(symbols, REQUEST_UNLOAD, binary, -1));
		return false;
	}
	binary->needs_no_download |= is_runtime_binary(binary->path);
	note_dwarf(symbols, binary, &description);
	return true;
}

static void load_mapped(struct symbols *symbols, struct binary *binary, int fd)
{
	[[gnu::cleanup(description_clear)]] struct description description = {};

	if (!offer_file(symbols, REQUEST_LOAD_BINARY, binary, fd, &description)) {
		if (symbols->worker.is_running)
			binary->trust = TRUST_NOTHING;
		return;
	}
	mark_loaded(symbols, binary);
	if (!binary->needed_libraries) {
		binary->build_id = g_steal_pointer(&description.build_id);
		binary->debuglink = g_steal_pointer(&description.debuglink);
		binary->needed_libraries = g_steal_pointer(&description.needed_libraries);
	}
	note_dwarf(symbols, binary, &description);
}

static void load_own_file(struct symbols *symbols, struct binary *binary)
{
	int fd = binary_open(symbols, binary);

	if (binary->kind == BINARY_RECORDED) {
		binary->has_dwarf = false;
		mark_loaded(symbols, binary);
	} else if (fd >= 0 && binary->kind == BINARY_MAPPED) {
		load_mapped(symbols, binary, fd);
	} else if (fd >= 0) {
		g_autoptr(GBytes) reply = ask_about(symbols, REQUEST_LOAD_PERF_MAP, binary, fd);

		if (reply)
			mark_loaded(symbols, binary);
	}
}

static bool wants_debug_file(const struct binary *binary)
{
	return binary->stage == STAGE_LOADED && !binary->has_dwarf && binary->kind != BINARY_JIT &&
	       (binary->trust == TRUST_ALL || binary->kind == BINARY_RECORDED);
}

void binary_load(struct symbols *symbols, struct binary *binary, enum binary_stage stage)
{
	bool is_new = binary->stage == STAGE_UNLOADED;

	if (binary->trust == TRUST_NOTHING)
		return;
	if (is_new) {
		load_own_file(symbols, binary);
	} else {
		g_queue_unlink(&symbols->loaded, &binary->recency);
		g_queue_push_head_link(&symbols->loaded, &binary->recency);
	}
	struct debug_file_search search = {
		.build_id = binary->build_id,
		.debuglink = binary->debuglink,
		.take = take_debug_file,
	};

	if (is_new && wants_debug_file(binary))
		find_local_debug_file(symbols, binary, &search);
	if (stage == STAGE_DOWNLOADED && wants_debug_file(binary) && !binary->needs_no_download)
		binary->needs_no_download = !find_remote_debug_file(symbols, binary, &search);
	if (binary->stage != STAGE_UNLOADED)
		binary->stage = MAX(binary->stage, stage);
}

void binary_unload(struct symbols *symbols, struct binary *binary)
{
	if (binary->stage == STAGE_UNLOADED)
		return;
	mark_unloaded(symbols, binary);
	if (symbols->worker.is_running)
		g_bytes_unref(ask_about(symbols, REQUEST_UNLOAD, binary, -1));
}

void trim_loaded(struct symbols *symbols)
{
	while (symbols->loaded.length > MAX_LOADED)
		binary_unload(symbols, symbols->loaded.tail->data);
}
