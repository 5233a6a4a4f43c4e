// SPDX-License-Identifier: GPL-2.0-only
/* Looks for separate debug files where gdb does. The worker checks that each is the right one. */
#include <string.h>

#include "symbols/binary.h"

struct hunt {
	struct symbols *symbols;
	struct binary *binary;
	const struct debug_file_search *search;
	const struct root *root;
};

bool is_build_id(const char *text)
{
	size_t length = text ? strlen(text) : 0;

	return length >= 4 && length <= 128 && strspn(text, "0123456789abcdef") == length;
}

/* Takes over @path. Gives up once a file has taken the worker down. */
static bool try_path(const struct hunt *hunt, char *path, bool follow_links)
{
	int fd = -1;

	if (hunt->binary->stage != STAGE_UNLOADED)
		fd = open_elf_file(hunt->root, path, follow_links);
	g_free(path);
	return fd >= 0 && hunt->search->take(hunt->symbols, hunt->binary, fd);
}

static bool is_file_name(const char *name)
{
	return name && *name && !strchr(name, '/');
}

static bool try_debug_directory(const struct hunt *hunt, const char *directory)
{
	const struct debug_file_search *search = hunt->search;
	g_autofree char *folder = g_path_get_dirname(hunt->binary->path);
	/* Some distributions link build IDs to files. Only our own folders are trusted to. */
	bool is_ours = hunt->root == hunt->symbols->own_root;
	const char *id = search->build_id;

	if (id &&
	    try_path(hunt, g_strdup_printf("%s/.build-id/%.2s/%s.debug", directory, id, id + 2),
		     is_ours))
		return true;
	return is_file_name(search->debuglink) &&
	       try_path(hunt, g_build_filename(directory, folder, search->debuglink, nullptr),
			false);
}

static bool try_beside_binary(const struct hunt *hunt)
{
	g_autofree char *folder = g_path_get_dirname(hunt->binary->path);
	const char *name = hunt->search->debuglink;

	if (!is_file_name(name))
		return false;
	/* A debug file may have the name of its binary, in another folder. */
	return (strcmp(name, basename(hunt->binary->path)) != 0 &&
		try_path(hunt, g_build_filename(folder, name, nullptr), false)) ||
	       try_path(hunt, g_build_filename(folder, ".debug", name, nullptr), false);
}

/* A debug file chooses this path, so it may only lead into the system's folder. */
static bool try_supplement_path(const struct hunt *hunt)
{
	const char *path = hunt->search->supplement_path;

	return path && g_str_has_prefix(path, SYSTEM_DEBUG_DIRECTORY) && !strstr(path, "/..") &&
	       try_path(hunt, g_strdup(path), false);
}

bool find_local_debug_file(struct symbols *symbols, struct binary *binary,
			   const struct debug_file_search *search)
{
	struct hunt ours = { symbols, binary, search, symbols->own_root };
	struct hunt theirs = { symbols, binary, search, binary->root };

	for (size_t i = 0; i < symbols->debug_directories->len; i++) {
		if (try_debug_directory(&ours, symbols->debug_directories->pdata[i]))
			return true;
	}
	if (try_supplement_path(&ours) || try_beside_binary(&theirs))
		return true;
	return theirs.root != ours.root && (try_debug_directory(&theirs, SYSTEM_DEBUG_DIRECTORY) ||
					    try_supplement_path(&theirs));
}

bool find_remote_debug_file(struct symbols *symbols, struct binary *binary,
			    const struct debug_file_search *search)
{
	if (!symbols->servers_reachable || !search->build_id || binary->stage == STAGE_UNLOADED)
		return false;
	int fd = download_by_build_id(search->build_id, &symbols->servers_reachable);

	return fd >= 0 && search->take(symbols, binary, fd);
}
