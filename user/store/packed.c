// SPDX-License-Identifier: GPL-2.0-only
#include "store/packed.h"

constexpr size_t LONGEST_ENTRY = 2 + 10;

static char *put_number(char *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (char)(number | 0x80);
	*out++ = (char)number;
	return out;
}

/* Zero, which no entry holds, if the number is cut short or too long. */
static uint64_t take_number(const char **packed)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 64 && **packed; shift += 7) {
		uint8_t byte = (uint8_t)*(*packed)++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	return 0;
}

const char *pack_buckets(struct arena *arena, const struct iolat_bucket *buckets, size_t count)
{
	char text[IOLAT_BUCKETS * LONGEST_ENTRY + 1], *out = text;
	uint64_t next = 0;

	for (size_t i = 0; i < count; i++) {
		if (!buckets[i].count || buckets[i].index < next ||
		    buckets[i].index >= IOLAT_BUCKETS)
			continue;
		out = put_number(put_number(out, buckets[i].index - next + 1), buckets[i].count);
		next = buckets[i].index + 1;
	}
	*out++ = 0;
	return *text ? arena_copy(arena, text, (size_t)(out - text)) : "";
}

const char *pack_waits(struct arena *arena, const uint64_t wait_ns[IOLAT_WAITS])
{
	struct iolat_bucket waits[IOLAT_WAITS];
	size_t count = 0;
	uint64_t any = 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < IOLAT_WAITS; i++)
		any |= wait_ns[i];
	if (!any)
		return "";

	for (size_t i = 0; i < IOLAT_WAITS; i++)
		if (wait_ns[i])
			waits[count++] = (struct iolat_bucket){ i, wait_ns[i] };
	return pack_buckets(arena, waits, count);
}

bool packed_valid(const char *packed, uint64_t limit)
{
	while (*packed) {
		uint64_t step = take_number(&packed);

		if (!step || step > limit || !take_number(&packed))
			return false;
		limit -= step;
	}
	return true;
}

void packed_add_waits(const char *packed, uint64_t wait_ns[IOLAT_WAITS])
{
	for (uint64_t next = 0; *packed;) {
		next += take_number(&packed);
		wait_ns[next - 1] += take_number(&packed);
	}
}

void tally_add_bucket(struct tally *tally, struct iolat_bucket bucket)
{
	tally->counts[bucket.index] += bucket.count;
	tally->used[bucket.index / 64] |= 1ULL << bucket.index % 64;
}

void tally_add(struct tally *tally, const char *packed)
{
	for (uint64_t next = 0; *packed;) {
		next += take_number(&packed);
		tally_add_bucket(tally, (struct iolat_bucket){ next - 1, take_number(&packed) });
	}
}

size_t tally_take(struct tally *tally)
{
	size_t length = 0;

	for (size_t word = 0; word < G_N_ELEMENTS(tally->used); word++) {
		for (uint64_t *bits = &tally->used[word]; *bits; *bits &= *bits - 1) {
			size_t index = word * 64 + (size_t)__builtin_ctzll(*bits);

			tally->sum[length++] = (struct iolat_bucket){ index, tally->counts[index] };
			tally->counts[index] = 0;
		}
	}
	return length;
}
