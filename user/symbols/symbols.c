// SPDX-License-Identifier: GPL-2.0-only
/* The registry of binaries, and their unwind tables. */
#include <fcntl.h>
#include <unistd.h>

#include "iolat_unwind_table.h"
#include "symbols/binary.h"
#include "symbols/binary_names.h"

/* Further files are parked. With the roots, this stays well under the usual limit of 1,024. */
static constexpr size_t MAX_DESCRIPTORS = 256;

struct symbols *symbols_new(GError **error)
{
	struct symbols *symbols = g_new(struct symbols, 1);

	*symbols = (struct symbols){
		.timeout_ms = WORKER_TIMEOUT_SECONDS * 1000,
		.servers_reachable = *(g_getenv("DEBUGINFOD_URLS") ?: ""),
		.binaries = g_hash_table_new(nullptr, nullptr),
		.libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
		.recorded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
		.roots = g_ptr_array_new(),
		.debug_directories = g_ptr_array_new_with_free_func(g_free),
		.stack = g_array_new(false, false, sizeof(struct frame)),
	};
	symbols->own_root = root_of_process(symbols->roots, 0);
	symbols_add_debug_directory(symbols, SYSTEM_DEBUG_DIRECTORY);
	if (!worker_start(&symbols->worker, error))
		g_clear_pointer(&symbols, symbols_free);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	g_autoptr(GList) binaries = g_hash_table_get_values(symbols->binaries);

	helper_stop(&symbols->worker);
	for (GList *link = binaries; link; link = link->next)
		symbols_remove(symbols, link->data);
	root_release(symbols->roots, symbols->own_root);
	g_hash_table_unref(symbols->binaries);
	g_hash_table_unref(symbols->libraries);
	g_hash_table_unref(symbols->recorded);
	g_ptr_array_unref(symbols->roots);
	g_ptr_array_unref(symbols->debug_directories);
	g_array_unref(symbols->stack);
	g_free(symbols);
}

void symbols_set_timeout(struct symbols *symbols, int milliseconds)
{
	symbols->timeout_ms = milliseconds;
}

void symbols_add_debug_directory(struct symbols *symbols, const char *path)
{
	g_ptr_array_add(symbols->debug_directories, g_canonicalize_filename(path, nullptr));
}

struct binary *binary_new(struct symbols *symbols, enum binary_kind kind, const char *path)
{
	struct binary *binary = g_new(struct binary, 1);

	*binary = (struct binary){
		.id = ++symbols->last_id,
		.kind = kind,
		.path = g_strdup(path),
		.recency.data = binary,
		.fd = -1,
	};
	g_hash_table_insert(symbols->binaries, GUINT_TO_POINTER(binary->id), binary);
	return binary;
}

struct binary *binary_by_id(const struct symbols *symbols, uint32_t id)
{
	return g_hash_table_lookup(symbols->binaries, GUINT_TO_POINTER(id));
}

static char *library_key(const struct binary *user, const char *name)
{
	g_autofree char *stem = library_stem(name);

	return g_strdup_printf("%u/%s", user->root ? user->root->id : 0, stem);
}

struct binary *binary_of_library(const struct symbols *symbols, const struct binary *user,
				 const char *name)
{
	g_autofree char *key = library_key(user, name);

	return g_hash_table_lookup(symbols->libraries, key);
}

static void hold_file(struct symbols *symbols, struct binary *binary, int fd)
{
	if (fd < 0)
		return;
	if (symbols->descriptors < MAX_DESCRIPTORS) {
		binary->fd = fd;
		symbols->descriptors++;
	} else if (!(binary->parked = park_file(fd))) {
		close(fd);
	}
}

int binary_open(struct symbols *symbols, struct binary *binary)
{
	/* A perf map may appear at any time. */
	if (binary->kind == BINARY_JIT && binary->fd < 0 && !binary->parked)
		hold_file(symbols, binary,
			  open_owned_file(binary->root, binary->perf_map_path, binary->owner));
	if (binary->parked)
		return open_parked_file(binary->parked);
	return binary->fd < 0 ? -1 : fcntl(binary->fd, F_DUPFD_CLOEXEC, 0);
}

/* The root of a process that has exited was most likely ours. */
static struct root *root_or_ours(struct symbols *symbols, pid_t pid)
{
	return root_of_process(symbols->roots, pid) ?: root_of_process(symbols->roots, 0);
}

struct binary *symbols_add_binary(struct symbols *symbols, int fd, const char *path, pid_t pid)
{
	struct binary *binary = binary_new(symbols, BINARY_MAPPED, path);

	binary->root = root_or_ours(symbols, pid);
	if (is_elf_file(fd))
		hold_file(symbols, binary, fd);
	else if (fd >= 0)
		close(fd);
	g_hash_table_insert(symbols->libraries, library_key(binary, path), binary);
	return binary;
}

struct binary *symbols_add_jit(struct symbols *symbols, pid_t pid, pid_t pid_in_namespace,
			       uid_t owner)
{
	struct binary *binary = binary_new(symbols, BINARY_JIT, "[jit]");

	binary->root = pid == pid_in_namespace ? root_or_ours(symbols, pid) :
						 root_of_process(symbols->roots, pid);
	binary->perf_map_path = g_strdup_printf("/tmp/perf-%d.map", pid_in_namespace);
	binary->owner = owner;
	/* A container's /tmp goes when it exits, so the map is opened as early as can be. */
	hold_file(symbols, binary, open_owned_file(binary->root, binary->perf_map_path, owner));
	return binary;
}

void symbols_remove(struct symbols *symbols, struct binary *binary)
{
	g_autofree char *key = library_key(binary, binary->path);

	binary_unload(symbols, binary);
	binary_forget_names(symbols, binary);
	if (g_hash_table_lookup(symbols->libraries, key) == binary)
		g_hash_table_remove(symbols->libraries, key);
	g_hash_table_remove(symbols->binaries, GUINT_TO_POINTER(binary->id));
	if (binary->fd >= 0) {
		close(binary->fd);
		symbols->descriptors--;
	}
	g_clear_pointer(&binary->parked, release_parked_file);
	root_release(symbols->roots, binary->root);
	g_strfreev(binary->needed_libraries);
	g_free(binary->perf_map_path);
	g_free(binary->debuglink);
	g_free(binary->build_id);
	g_free(binary->path);
	g_free(binary);
}

static GBytes *compile_table(struct symbols *symbols, struct binary *binary)
{
	int fd = binary->kind == BINARY_MAPPED ? binary_open(symbols, binary) : -1;

	return fd < 0 ? nullptr : ask_about(symbols, REQUEST_TABLE, binary, fd);
}

GBytes *symbols_unwind_table(struct symbols *symbols, struct binary *binary)
{
	/* A header of zeros, and the end of its page index. */
	static const uint32_t no_rules[sizeof(struct iolat_table) / sizeof(uint32_t) + 1];
	enum binary_trust trust = binary->trust;
	g_autoptr(GBytes) table = compile_table(symbols, binary);
	size_t size = 0;

	/* The worker was gone before it came to this binary. */
	if (!table && binary->trust == trust)
		table = compile_table(symbols, binary);
	const void *data = table ? g_bytes_get_data(table, &size) : nullptr;

	if (data && iolat_table_valid(data, size))
		return g_steal_pointer(&table);
	return g_bytes_new_static(no_rules, sizeof(no_rules));
}
