// SPDX-License-Identifier: GPL-2.0-only

#include "rows.h"
#include "trails.h"

#define FIRST_BUCKETS 32
#define MOST_BUCKETS 1024
/* Each size of alloca() makes new trails. This bounds a thread's in one epoch. */
#define MOST_TRAIL_BYTES SZ_2M

static void insert(struct iolat_thread *thread, struct iolat_trail *trail)
{
	struct iolat_trail **bucket = iolat_trail_bucket(thread, trail->spot, trail->value);

	trail->next = *bucket;
	*bucket = trail;
}

/* Fails only if the thread has no table of its own yet. */
static bool make_room(struct iolat_thread *thread)
{
	u32 old_size = thread->trail_mask + 1;
	u32 size = clamp_t(u32, old_size * 4, FIRST_BUCKETS, MOST_BUCKETS);
	struct iolat_trail **old = thread->trails, **table, *trail, *next;

	if (thread->trail_count < old_size / 2 || size == old_size)
		return true;
	table = iolat_epoch_alloc(thread->epoch, size * sizeof(*table), IOLAT_NEED_SPEED);
	if (!table)
		return thread->trail_mask;
	thread->trails = memset(table, 0, size * sizeof(*table));
	thread->trail_mask = size - 1;
	for (u32 i = 0; i < old_size; i++) {
		for (trail = old[i]; trail; trail = next) {
			next = trail->next;
			insert(thread, trail);
		}
	}
	return true;
}

static bool is_register(const struct iolat_slot *read)
{
	return read->address < PAGE_SIZE;
}

static struct iolat_trail *new_trail(struct iolat_thread *thread, const struct iolat_slot *reads,
				     u32 count)
{
	u32 slots = round_up(count, IOLAT_SLOT_GROUP);
	struct iolat_trail *trail;
	size_t size = struct_size(trail, slots, slots);

	if (thread->trail_bytes > MOST_TRAIL_BYTES || !make_room(thread))
		return NULL;
	trail = iolat_epoch_alloc(thread->epoch, size, IOLAT_NEED_SPEED);
	if (!trail)
		return NULL;
	*trail = (struct iolat_trail){ .end = trail->slots + slots,
				       .row = &iolat_no_row,
				       .count = count };
	for (u32 i = 0; i < slots; i++)
		trail->slots[i] = reads[min(i, count - 1)];
	thread->trail_count++;
	thread->trail_bytes += size;
	return trail;
}

/*
 * How many of a walk's reads lead to the fork. Negative if they do not, which they may not if
 * another thread writes to this stack.
 */
static int reads_before(const struct iolat_fork *fork, const struct iolat_slot *reads, u32 count)
{
	const struct iolat_trail *trail = fork->trail;
	u32 same;

	if (!fork->spot || !trail)
		return fork->spot ? 0 : -1;
	same = fork->spot == (u64)trail ? trail->count :
					  (const struct iolat_slot *)fork->spot - trail->slots;
	if (same > trail->count || trail->earlier_reads + same >= count)
		return -1;
	reads += trail->earlier_reads;
	if (memcmp(reads, trail->slots, same * sizeof(*reads)) || reads[same].value != fork->value)
		return -1;
	return trail->earlier_reads + same + 1;
}

static struct iolat_trail *remember(struct iolat_thread *thread, struct iolat_fork *fork,
				    const struct iolat_slot *reads, u32 count,
				    struct iolat_item *stack)
{
	int first = reads_before(fork, reads, count);

	while (first >= 0) {
		struct iolat_trail *trail;
		u32 end = first;

		while (end < count && !is_register(&reads[end]))
			end++;
		trail = new_trail(thread, reads + first, end - first);
		if (!trail)
			break;
		trail->spot = fork->spot;
		trail->value = fork->value;
		trail->earlier_reads = first;
		insert(thread, trail);
		if (end == count) {
			trail->stack = stack;
			return trail;
		}
		trail->register_offset = reads[end].address;
		fork->spot = (u64)trail;
		fork->value = reads[end].value;
		first = end + 1;
	}
	return NULL;
}

struct iolat_item *iolat_stack_of_call(struct iolat_thread *thread, struct pt_regs *regs,
				       enum iolat_need need, struct iolat_trail **trail)
{
	struct iolat_walk walk = { .regs = regs, .in_call = true, .may_lock = true, .need = need };
	struct iolat_fork fork = {};
	struct iolat_item *stack;

	*trail = NULL;
	if (!thread->has_stacks)
		return NULL;
	*trail = iolat_trail_follow(thread, regs, &fork);
	if (*trail)
		return (*trail)->stack;
	stack = iolat_stack_walk(thread, thread->epoch, &walk);
	if (walk.reads >= 0)
		*trail = remember(thread, &fork, iolat_scratch()->reads, walk.reads, stack);
	return stack;
}
