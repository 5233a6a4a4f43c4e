// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hash.h>
#include <linux/slab.h>

#include "events.h"
#include "rows.h"
#include "stacks.h"
#include "watch.h"

/* A drain comes when an epoch has a quarter of the memory: two items for each bucket. */
#define BYTES_PER_BUCKET SZ_2K

int iolat_epoch_init(struct iolat_epoch *epoch, struct iolat_watch *watch)
{
	unsigned int bits =
		clamp_t(unsigned int, ilog2(watch->pool.limit / BYTES_PER_BUCKET), 8, 20);

	epoch->watch = watch;
	epoch->bucket_shift = 32 - bits;
	epoch->buckets = kvcalloc(BIT(bits), sizeof(*epoch->buckets), GFP_KERNEL);
	epoch->used_buckets = kvcalloc(BITS_TO_LONGS(BIT(bits)), sizeof(long), GFP_KERNEL);
	epoch->arenas = alloc_percpu(struct iolat_arena);
	epoch->last_resort = kvcalloc(IOLAT_CALLS, sizeof(*epoch->last_resort), GFP_KERNEL);
	epoch->slowest = iolat_slowest_new();
	if (!epoch->buckets || !epoch->used_buckets || !epoch->arenas)
		return -ENOMEM;
	return epoch->last_resort && epoch->slowest ? 0 : -ENOMEM;
}

void iolat_epoch_destroy(struct iolat_epoch *epoch)
{
	kvfree(epoch->buckets);
	kvfree(epoch->used_buckets);
	free_percpu(epoch->arenas);
	kvfree(epoch->last_resort);
	kvfree(epoch->slowest);
}

int iolat_epoch_visit(struct iolat_epoch *epoch, int (*visit)(struct iolat_item *item, void *data),
		      void *data)
{
	struct iolat_item *item;
	unsigned long bucket;
	int error = 0;

	for_each_set_bit(bucket, epoch->used_buckets, iolat_epoch_buckets(epoch)) {
		for (item = READ_ONCE(epoch->buckets[bucket]); item && !error; item = item->next)
			error = visit(item, data);
		if (need_resched())
			cond_resched();
	}
	for (u32 call = 0; READ_ONCE(epoch->has_last_resort) && call < IOLAT_CALLS && !error;
	     call++) {
		struct iolat_row *row = READ_ONCE(epoch->last_resort[call]);

		if (row)
			error = visit(iolat_row_item(row), data);
	}
	return error;
}

/* A stack copy is the one item that holds something outside its epoch. */
static bool retain_item(struct iolat_item *item)
{
	return item->type != IOLAT_ITEM_STACK_COPY || iolat_copy_retain(iolat_key_of(item));
}

static int release_item(struct iolat_item *item, void *unused)
{
	if (item->type == IOLAT_ITEM_STACK_COPY)
		iolat_copy_release(iolat_key_of(item));
	return 0;
}

static void free_spent_clones(struct iolat_epoch *epoch)
{
	while (epoch->spent_clones) {
		struct iolat_item *clone = epoch->spent_clones;

		epoch->spent_clones = clone->next;
		iolat_item_free_clone(clone);
	}
}

void iolat_epoch_empty(struct iolat_epoch *epoch)
{
	struct llist_node *chunk, *next;
	unsigned long bucket;
	int cpu;

	iolat_epoch_visit(epoch, release_item, NULL);
	free_spent_clones(epoch);
	iolat_rows_free_last_resort(epoch);
	iolat_events_forget(epoch);
	if (!atomic_long_xchg(&epoch->bytes, 0))
		return;
	for_each_set_bit(bucket, epoch->used_buckets, iolat_epoch_buckets(epoch))
		epoch->buckets[bucket] = NULL;
	bitmap_zero(epoch->used_buckets, iolat_epoch_buckets(epoch));
	for_each_possible_cpu(cpu)
		*per_cpu_ptr(epoch->arenas, cpu) = (struct iolat_arena){};
	llist_for_each_safe(chunk, next, llist_del_all(&epoch->chunks))
		iolat_pool_give(&epoch->watch->pool, (void *)chunk);
}

static bool next_chunk(struct iolat_epoch *epoch, struct iolat_arena *arena, size_t share)
{
	struct iolat_watch *watch = epoch->watch;
	void *chunk = iolat_pool_take(&watch->pool, share);

	if (iolat_pool_is_low(&watch->pool))
		iolat_worker_wake(&watch->worker);
	if (!chunk)
		return false;
	llist_add(chunk, &epoch->chunks);
	arena->next = chunk + L1_CACHE_BYTES;
	arena->end = chunk + IOLAT_CHUNK_SIZE;
	if (atomic_long_add_return(IOLAT_CHUNK_SIZE, &epoch->bytes) > watch->pool.limit / 4)
		iolat_watch_announce(watch, IOLAT_NEWS_DRAIN);
	return true;
}

void *iolat_epoch_alloc(struct iolat_epoch *epoch, size_t size, enum iolat_need need)
{
	struct iolat_pool *pool = &epoch->watch->pool;
	size_t share = pool->limit / IOLAT_NEED_RESERVE * need;
	struct iolat_arena *arena;
	void *memory = NULL;
	unsigned long flags;

	size = L1_CACHE_ALIGN(size);
	if (size > IOLAT_LARGEST_ALLOCATION || READ_ONCE(pool->used) > share)
		return NULL;
	local_irq_save(flags);
	arena = this_cpu_ptr(epoch->arenas);
	if (arena->end - arena->next >= size || next_chunk(epoch, arena, share)) {
		memory = arena->next;
		arena->next += size;
	}
	local_irq_restore(flags);
	return memory;
}

static size_t words_of(size_t size)
{
	return DIV_ROUND_UP(size, sizeof(u64));
}

static size_t item_size(const struct iolat_key *key)
{
	return sizeof(struct iolat_item) + words_of(key->size) * sizeof(u64) + key->counters_size;
}

static struct iolat_item *fill(struct iolat_item *item, const struct iolat_key *key, u32 epoch)
{
	const u64 *from = key->bytes;
	size_t words = words_of(key->size);

	*item = (struct iolat_item){ .size = key->size, .type = key->type, .epoch = epoch };
	for (size_t i = 0; i < words; i++)
		item->key[i] = from[i];
	if (key->counters_size)
		memset(item->key + words, 0, key->counters_size);
	return item;
}

/* Both architectures are little-endian. */
static void pad(const struct iolat_key *key)
{
	u64 *last = (u64 *)key->bytes + key->size / sizeof(u64);
	unsigned int bits = key->size % sizeof(u64) * BITS_PER_BYTE;

	if (bits && *last >> bits)
		*last &= BIT_ULL(bits) - 1;
}

static bool has_key(const struct iolat_item *item, const struct iolat_key *key)
{
	const u64 *words = key->bytes;

	if (item->size != key->size || item->type != key->type)
		return false;
	for (size_t i = words_of(key->size); i--;) {
		if (item->key[i] != words[i])
			return false;
	}
	return true;
}

struct iolat_item *iolat_intern(struct iolat_epoch *epoch, const struct iolat_key *key,
				enum iolat_need need)
{
	const u64 *word = key->bytes, *end = word + words_of(key->size);
	struct iolat_item **bucket, *item;
	/* The seed keeps a program from choosing names that share a bucket. */
	u64 mixed = epoch->watch->seed;
	u32 hash;

	pad(key);
	while (word < end)
		mixed = rol64((mixed ^ *word++) * GOLDEN_RATIO_64, 32);
	hash = mixed;
	bucket = &epoch->buckets[hash >> epoch->bucket_shift];
	for (item = READ_ONCE(*bucket); item; item = item->next) {
		if (item->hash == hash && has_key(item, key))
			return item;
	}

	item = iolat_epoch_alloc(epoch, item_size(key), need);
	if (!item || !retain_item(fill(item, key, epoch->serial)))
		return NULL;
	item->hash = hash;
	item->next = READ_ONCE(*bucket);
	while (!try_cmpxchg(bucket, &item->next, item))
		;
	if (!item->next)
		set_bit(bucket - epoch->buckets, epoch->used_buckets);
	return item;
}

static struct iolat_key key_of(struct iolat_item *item)
{
	return (struct iolat_key){ .bytes = item->key, .size = item->size, .type = item->type };
}

static struct iolat_item *stand_in(struct iolat_watch *watch, struct iolat_item *item)
{
	const struct iolat_file *file = iolat_key_of(item);

	if (item->type == IOLAT_ITEM_FILE)
		return watch->folded_files[file->kind];
	return item->type == IOLAT_ITEM_ACTOR ? NULL : watch->folded_stack;
}

struct iolat_item *iolat_adopt(struct iolat_epoch *epoch, struct iolat_item *item,
			       enum iolat_need need)
{
	struct iolat_key key;

	if (!item || item->epoch == epoch->serial || item->epoch == IOLAT_EPOCH_NONE)
		return item;
	key = key_of(item);
	return iolat_intern(epoch, &key, need) ?: stand_in(epoch->watch, item);
}

struct iolat_item *iolat_item_lasting(struct iolat_watch *watch, const struct iolat_key *key)
{
	struct iolat_item *item = iolat_heap_alloc(watch, item_size(key));

	pad(key);
	return item ? fill(item, key, IOLAT_EPOCH_NONE) : NULL;
}

struct iolat_item *iolat_item_clone(const struct iolat_key *key)
{
	struct iolat_item *clone = kmalloc(item_size(key), GFP_KERNEL);

	pad(key);
	if (clone && retain_item(fill(clone, key, IOLAT_EPOCH_CLONE)))
		return clone;
	kfree(clone);
	return NULL;
}

void iolat_item_free_clone(struct iolat_item *clone)
{
	if (clone)
		release_item(clone, NULL);
	kfree(clone);
}

void iolat_held_keep(struct iolat_held *held, struct iolat_epoch *sealed)
{
	struct iolat_item *item = READ_ONCE(held->item);
	struct iolat_key key;

	/* A probe that has just taken the clone from its holder may still be using it. */
	if (held->clone && held->clone != item) {
		held->clone->next = sealed->spent_clones;
		sealed->spent_clones = held->clone;
		held->clone = NULL;
	}
	if (!item || item->epoch != sealed->serial)
		return;
	key = key_of(item);
	held->clone = iolat_item_clone(&key);
	/* This fails if the holder has moved on, and the next drain then frees the clone. */
	cmpxchg(&held->item, item, held->clone ?: stand_in(sealed->watch, item));
}
