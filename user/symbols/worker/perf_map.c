// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/perf_map.h"

#include <stdckdint.h>
#include <string.h>
#include <unistd.h>

#include "symbols/worker/ranges.h"

/* Of a longer backlog only the end is read, since later lines replace earlier ones. */
static constexpr off_t MAX_BACKLOG_BYTES = 128 << 20;
static constexpr size_t CHUNK_BYTES = 64 << 10;
static constexpr int MAX_ENTRIES = 1 << 21;

struct entry {
	struct range range;
	char name[];
};

struct perf_map {
	int fd;
	off_t consumed;
	GTree *entries; /* no two overlap */
};

static int compare_overlap(const void *first, const void *second, void *unused)
{
	const struct range *a = first, *b = second;

	return (a->start >= b->end) - (a->end <= b->start);
}

struct perf_map *perf_map_new(int fd)
{
	struct perf_map map = {
		.fd = fd,
		.entries = g_tree_new_full(compare_overlap, nullptr, g_free, nullptr),
	};

	return g_memdup2(&map, sizeof(map));
}

void perf_map_free(struct perf_map *map)
{
	if (!map)
		return;
	g_tree_unref(map->entries);
	close(map->fd);
	g_free(map);
}

static void add_line(struct perf_map *map, char *line)
{
	struct range range = { .start = g_ascii_strtoull(line, &line, 16) };
	uint64_t size = g_ascii_strtoull(line, &line, 16);

	if (!size || ckd_add(&range.end, range.start, size) || !g_ascii_isspace(*line) ||
	    !*g_strstrip(line))
		return;
	while (g_tree_remove(map->entries, &range))
		continue;
	if (g_tree_nnodes(map->entries) >= MAX_ENTRIES)
		return;
	size_t name_size = strlen(line) + 1;
	struct entry *entry = g_malloc(sizeof(*entry) + name_size);

	entry->range = range;
	memcpy(entry->name, line, name_size);
	g_tree_insert(map->entries, entry, entry);
}

/* Returns the length of the whole lines. The last one may still be being written. */
static size_t add_lines(struct perf_map *map, char *text, size_t size)
{
	char *line = text;

	for (char *end; (end = memchr(line, '\n', text + size - line)); line = end + 1) {
		*end = '\0';
		add_line(map, line);
	}
	return line - text;
}

void perf_map_refresh(struct perf_map *map)
{
	off_t size = lseek(map->fd, 0, SEEK_END);

	if (size == map->consumed)
		return;
	if (size < map->consumed) {
		g_tree_remove_all(map->entries);
		map->consumed = 0;
	}
	g_autofree char *chunk = g_malloc(CHUNK_BYTES);

	map->consumed = MAX(map->consumed, size - MAX_BACKLOG_BYTES);
	while (map->consumed < size) {
		ssize_t got = pread(map->fd, chunk, CHUNK_BYTES, map->consumed);
		size_t used = got > 0 ? add_lines(map, chunk, got) : 0;

		if (!used && got != CHUNK_BYTES)
			break;
		map->consumed += (off_t)(used ?: CHUNK_BYTES);
	}
}

const char *perf_map_find(const struct perf_map *map, uint64_t address)
{
	const struct entry *entry =
		g_tree_lookup(map->entries, &(struct range){ address, address + 1 });

	return entry && address != UINT64_MAX ? entry->name : nullptr;
}
