/* SPDX-License-Identifier: GPL-2.0-only */
/* Many small allocations that are freed together. A zeroed arena is an empty one. */
#pragma once

#include <glib.h>

struct arena {
	GSList *blocks;
	char *next;
	size_t room, bytes;
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_string(struct arena *arena, const char *text);
/* Takes over memory from g_malloc(), or null. */
void *arena_adopt(struct arena *arena, void *memory);
void arena_clear(struct arena *arena);

#define arena_new(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
