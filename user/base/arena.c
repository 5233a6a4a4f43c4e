// SPDX-License-Identifier: GPL-2.0-only
#include "base/arena.h"

constexpr size_t SMALLEST_BLOCK = 256;
constexpr size_t LARGEST_BLOCK = 256 << 10;

void *arena_adopt(struct arena *arena, void *memory)
{
	arena->blocks = g_slist_prepend(arena->blocks, memory);
	return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	arena->bytes += size;
	if (size > arena->room || !arena->next) {
		size_t block = CLAMP(arena->bytes, SMALLEST_BLOCK, LARGEST_BLOCK);

		if (size > block / 4)
			return arena_adopt(arena, g_malloc0(size));
		arena->next = arena_adopt(arena, g_malloc0(block));
		arena->room = block;
	}
	arena->room -= size;
	arena->next += size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	return size ? memcpy(arena_alloc(arena, size), data, size) : nullptr;
}

char *arena_string(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text) + 1);
}

void arena_clear(struct arena *arena)
{
	g_slist_free_full(arena->blocks, g_free);
	*arena = (struct arena){};
}
