// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinding a kernel stack costs thousands of instructions. A watch therefore does it once for each
 * site, notes where the return addresses lie on the stack, and afterwards only compares them.
 */

#include <linux/module.h>
#include <linux/stacktrace.h>

#include "scratch.h"
#include "sites.h"

#define MOST_SITES 8192
#define LONGEST_CHAIN 128
/* Leaves out arm64's pointer authentication bits, which differ from task to task. */
#define ADDRESS_MASK (BIT_ULL(39) - 1)

struct iolat_site {
	struct iolat_site *next;
	struct iolat_item *stack;
	u32 key;
	u8 wait, depth;
	/* In words from the finder's own frame, whose distance from the top is randomized. */
	u16 positions[IOLAT_KERNEL_FRAMES];
};

static __always_inline bool holds(const unsigned long *word, unsigned long address)
{
	/* The item's addresses are return addresses less one. */
	return !((READ_ONCE_NOCHECK(*word) ^ (address + 1)) & ADDRESS_MASK);
}

static bool is_here(const struct iolat_site *site, const unsigned long *base, size_t words)
{
	const unsigned long *addresses = iolat_key_of(site->stack);

	if (site->positions[site->depth - 1] >= words)
		return false;
	/* The outer frames differ most often. */
	for (u32 i = site->depth; i--;) {
		if (!holds(base + site->positions[i], addresses[i]))
			return false;
	}
	return true;
}

/* Returns how many of the frames it found. The entry code's lie beyond a random gap. */
static u32 locate(struct iolat_site *site, const unsigned long *addresses, u32 depth,
		  const unsigned long *base, size_t words)
{
	size_t position = 0;
	u32 found;

	for (found = 0; found < depth; found++) {
		while (position < words && !holds(base + position, addresses[found]))
			position++;
		if (position == words)
			break;
		site->positions[found] = position++;
	}
	return found;
}

static u32 save_stack(unsigned long *addresses)
{
	u32 saved = stack_trace_save(addresses, 2 * IOLAT_KERNEL_FRAMES, 0), first = 0, depth = 0;

	for (u32 i = 0; i < saved; i++) {
		if (within_module(addresses[i], THIS_MODULE))
			first = i + 1;
	}
	for (u32 i = first; i < saved && depth < IOLAT_KERNEL_FRAMES; i++)
		addresses[depth++] = addresses[i] - 1;
	return depth;
}

static noinline struct iolat_site *add_site(struct iolat_watch *watch, struct iolat_site **bucket,
					    u32 key, unsigned int state, const unsigned long *base,
					    size_t words)
{
	unsigned long *addresses = iolat_scratch()->kernel_stack;
	struct iolat_site *site;
	u32 depth;

	if (atomic_read(&watch->site_count) >= MOST_SITES)
		return NULL;
	atomic_inc(&watch->site_count);
	site = iolat_heap_alloc(watch, sizeof(*site));
	if (!site)
		return NULL;
	depth = save_stack(addresses);
	site->wait = iolat_wait_of(addresses, depth, state, current->in_iowait);
	depth -= min(depth, iolat_entry_frames(addresses, depth));
	site->depth = locate(site, addresses, depth, base, words);
	site->key = key;
	if (site->depth)
		site->stack =
			iolat_item_lasting(watch, &(struct iolat_key){
							  .bytes = addresses,
							  .size = site->depth * sizeof(*addresses),
							  .type = IOLAT_ITEM_KERNEL_STACK,
						  });
	if (!site->stack) {
		iolat_heap_free(watch, site, sizeof(*site));
		return NULL;
	}
	site->next = READ_ONCE(*bucket);
	while (!try_cmpxchg(bucket, &site->next, site))
		;
	return site;
}

noinline void iolat_site_find(struct iolat_thread *thread, unsigned int state)
{
	u32 call = thread->call ? thread->call->index : IOLAT_CALLS;
	u32 key = call * 4 + current->in_iowait * 2 + !!(state & TASK_INTERRUPTIBLE);
	const unsigned long *base = (unsigned long *)current_stack_pointer;
	size_t words = (unsigned long *)task_pt_regs(current) - base;
	struct iolat_watch *watch = thread->watch;
	struct iolat_site **bucket = &watch->sites[hash_32(key, ilog2(ARRAY_SIZE(watch->sites)))];
	struct iolat_site *site;
	u32 chain = 0;

	for (site = READ_ONCE(*bucket); site; site = site->next, chain++) {
		if (site->key == key && is_here(site, base, words))
			break;
	}
	if (!site && chain < LONGEST_CHAIN)
		site = add_site(watch, bucket, key, state, base, words);
	thread->blocked_in = site ? site->stack : NULL;
	thread->waiting_for = site ? site->wait : iolat_wait_of(NULL, 0, state, current->in_iowait);
}
