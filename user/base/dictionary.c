// SPDX-License-Identifier: GPL-2.0-only
#include "base/dictionary.h"

#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct dictionary_slot {
	uint32_t hash, id;
};

/* The table stays at most half full, and there is an entry for each slot that can fill. */
static void resize(struct dictionary *dictionary, uint32_t slot_count)
{
	struct dictionary_slot *slots = g_new0(struct dictionary_slot, slot_count);

	for (uint32_t i = 0; i < dictionary->slot_count; i++) {
		uint32_t at = dictionary->slots[i].hash;

		if (!dictionary->slots[i].id)
			continue;
		while (slots[at & (slot_count - 1)].id)
			at++;
		slots[at & (slot_count - 1)] = dictionary->slots[i];
	}
	g_free(dictionary->slots);
	dictionary->slots = slots;
	dictionary->slot_count = slot_count;
	dictionary->entries =
		g_renew(struct dictionary_entry, dictionary->entries, slot_count / 2 + 1);
}

struct dictionary *dictionary_new(size_t payload_size)
{
	struct dictionary *dictionary = g_new0(struct dictionary, 1);

	dictionary->payload_size = (payload_size + 7) & ~(size_t)7;
	/* Watched programs choose the keys, so they must not know the hash. */
	memcpy(&dictionary->seed, (const void *)getauxval(AT_RANDOM), sizeof(dictionary->seed));
	resize(dictionary, 16);
	dictionary->entries[0] = (struct dictionary_entry){};
	return dictionary;
}

void dictionary_free(struct dictionary *dictionary)
{
	arena_clear(&dictionary->arena);
	g_free(dictionary->entries);
	g_free(dictionary->slots);
	g_free(dictionary);
}

/* The key's slot, or the empty one that it would take. */
[[gnu::flatten]] static struct dictionary_slot *probe(const struct dictionary *dictionary,
						      const void *key, size_t size, uint32_t *hash)
{
	*hash = (uint32_t)XXH3_64bits_withSeed(key, size, dictionary->seed);
	for (uint32_t at = *hash;; at++) {
		struct dictionary_slot *slot =
			&dictionary->slots[at & (dictionary->slot_count - 1)];
		const struct dictionary_entry *entry = &dictionary->entries[slot->id];

		if (!slot->id ||
		    (slot->hash == *hash && entry->size == size && !memcmp(entry->key, key, size)))
			return slot;
	}
}

uint32_t dictionary_find(const struct dictionary *dictionary, const void *key, size_t size)
{
	uint32_t hash;

	return probe(dictionary, key, size, &hash)->id;
}

uint32_t dictionary_add(struct dictionary *dictionary, const void *key, size_t size)
{
	uint32_t hash;
	struct dictionary_slot *slot = probe(dictionary, key, size, &hash);

	if (slot->id)
		return slot->id;

	char *payload = arena_alloc(&dictionary->arena, dictionary->payload_size + size + 1);

	*slot = (struct dictionary_slot){ hash, ++dictionary->count };
	dictionary->entries[dictionary->count] = (struct dictionary_entry){
		memcpy(payload + dictionary->payload_size, key, size),
		size,
	};
	if (dictionary->count == dictionary->slot_count / 2)
		resize(dictionary, dictionary->slot_count * 2);
	return dictionary->count;
}
