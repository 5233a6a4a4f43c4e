/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers byte strings 1, 2, 3... in the order they first come. Zero is left for "none". Each has
 * a zeroed payload, and neither key nor payload ever moves. A key must have no padding bytes.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct dictionary_entry {
	char *key; /* followed by a zero byte, and preceded by the payload */
	size_t size;
};

typedef struct dictionary {
	struct dictionary_entry *entries; /* by ID */
	uint32_t count;
	size_t payload_size;
	struct dictionary_slot *slots;
	uint32_t slot_count;
	uint64_t seed;
	struct arena arena;
} Dictionary;

struct dictionary *dictionary_new(size_t payload_size);
void dictionary_free(struct dictionary *dictionary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dictionary, dictionary_free)

uint32_t dictionary_add(struct dictionary *dictionary, const void *key, size_t size);
/* Zero if it is not there. */
uint32_t dictionary_find(const struct dictionary *dictionary, const void *key, size_t size);

/* Null for ID zero. */
static inline const void *dictionary_key(const struct dictionary *dictionary, uint32_t id)
{
	return dictionary->entries[id].key;
}

static inline void *dictionary_payload(const struct dictionary *dictionary, uint32_t id)
{
	return dictionary->entries[id].key - dictionary->payload_size;
}

/* The payload of @key, which is added if it is new. */
static inline void *dictionary_at(struct dictionary *dictionary, const void *key, size_t size)
{
	return dictionary_payload(dictionary, dictionary_add(dictionary, key, size));
}
