// SPDX-License-Identifier: GPL-2.0-only
/*
 * random_paths SEED CALLS: two threads each make CALLS calls to getppid, through random chains of
 * the functions step_a to step_d. Prints each chain's letters, innermost first, and its count.
 * Many chains end at one stack address, and two of the functions need the frame pointer.
 */
#include <alloca.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int LONGEST = 4;
/* A chain is a 1, then two bits for each step, the outermost lowest. */
constexpr unsigned int CHAINS = 2U << (2 * LONGEST);

static _Atomic long counts[CHAINS];
static long calls;
static thread_local unsigned int seed;

static int step_a(unsigned int chain), step_b(unsigned int chain), step_c(unsigned int chain),
	step_d(unsigned int chain);

[[gnu::always_inline]] static inline int go_on(unsigned int chain)
{
	static int (*const steps[])(unsigned int) = { step_a, step_b, step_c, step_d };
	volatile int result = chain == 1 ? getppid() : steps[chain % 4](chain / 4);

	return result;
}

[[gnu::noipa]] static int step_a(unsigned int chain)
{
	return go_on(chain) + 1;
}

[[gnu::noipa]] static int step_b(unsigned int chain)
{
	return go_on(chain) + 2;
}

[[gnu::noipa]] static int step_c(unsigned int chain)
{
	volatile char *room = alloca(16 * (size_t)(1 + (rand_r(&seed) % 3)));

	*room = 3;
	return go_on(chain) + *room;
}

[[gnu::noipa]] static int step_d(unsigned int chain)
{
	alignas(64) volatile char aligned[64] = { 4 };

	return go_on(chain) + aligned[0];
}

static void *wander(void *first_seed)
{
	seed = *(unsigned int *)first_seed;
	for (long i = 0; i < calls; i++) {
		unsigned int end = 1U << (2 * (1 + (rand_r(&seed) % LONGEST)));
		unsigned int chain = end + ((unsigned int)rand_r(&seed) % end);

		counts[chain]++;
		go_on(chain);
	}
	return nullptr;
}

int main(int argc, char **argv)
{
	pthread_t other;

	if (argc != 3)
		return 2;

	unsigned int seeds[2] = { (unsigned int)strtoul(argv[1], nullptr, 10) };

	seeds[1] = ~seeds[0];
	calls = strtol(argv[2], nullptr, 10);
	if (pthread_create(&other, nullptr, wander, &seeds[1]))
		return 1;
	wander(&seeds[0]);
	pthread_join(other, nullptr);
	for (unsigned int chain = 0; chain < CHAINS; chain++) {
		if (!counts[chain])
			continue;
		for (int shift = 29 - __builtin_clz(chain); shift >= 0; shift -= 2)
			putchar('a' + (int)((chain >> shift) % 4));
		printf(" %ld\n", counts[chain]);
	}
	return 0;
}
