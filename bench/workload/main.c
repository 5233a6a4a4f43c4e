// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cost of one operation, as the program that does it sees it.
 *
 *   workload OPERATION MIN_FRAMES MAX_FRAMES SITES SEED MILLISECONDS
 *
 * Waits for a line on standard input, so that a tracer can attach. Then repeats the operation
 * through SITES call paths of those depths: in turn if SEED is 0, or else in a random order that
 * favours a few, as real programs do. Prints the mean nanoseconds of an operation, the name and
 * number of its system call, and how often it made that call.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

constexpr int PLAN_LENGTH = 4096;
/* Longer than a tracer's interval, so that it has named the stacks of the warm-up. */
constexpr int SETTLE_MICROSECONDS = 1'200'000;

_Atomic long extra_calls;
static const struct operation *operation;
static long runs;

static struct {
	long (*site)(int);
	int depth;
} plan[PLAN_LENGTH];

FRAME static long descend(int depth)
{
	long done = depth > 0 ? descend(depth - 1) : operation->run();

	__asm__ volatile("" : "+r"(done));
	return done;
}

#define SITE(n)                               \
	FRAME static long site_##n(int depth) \
	{                                     \
		return descend(depth) + 1;    \
	}
#define ADDRESS(n) site_##n,
#define TIMES4(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define TIMES16(X, n) TIMES4(X, n##0) TIMES4(X, n##1) TIMES4(X, n##2) TIMES4(X, n##3)
#define TIMES64(X, n) TIMES16(X, n##0) TIMES16(X, n##1) TIMES16(X, n##2) TIMES16(X, n##3)
#define ALL(X) TIMES64(X, 0) TIMES64(X, 1) TIMES64(X, 2) TIMES64(X, 3)

ALL(SITE)
static long (*const sites[MAX_SITES])(int) = { ALL(ADDRESS) };

static void make_plan(int min_frames, int max_frames, int site_count, int seed)
{
	srand48(seed);
	for (int i = 0; i < PLAN_LENGTH; i++) {
		int site = seed ? drand48() * drand48() * site_count : i % site_count;
		/* Each site calls at two depths. */
		int spread = site * 7 + (seed && drand48() < 0.5 ? 3 : 0);

		plan[i].site = sites[site];
		plan[i].depth = min_frames - FIXED_FRAMES + spread % (max_frames - min_frames + 1);
	}
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Returns the mean time of an operation. Reads the clock a few hundred times at most. */
FRAME static double repeat_for(double duration_ns)
{
	double start = now_ns(), elapsed = 0;
	long batch = 1, done = 0;

	while (elapsed < duration_ns) {
		for (long end = runs + batch; runs < end; runs++) {
			auto step = &plan[(unsigned long)runs % PLAN_LENGTH];
			long result = step->site(step->depth) - 1;

			if (!result)
				err(1, "%s", operation->name);
			done += result;
		}
		elapsed = now_ns() - start;
		if (elapsed < duration_ns / 200)
			batch *= 2;
	}
	return elapsed / done;
}

int main(int argc, char **argv)
{
	int numbers[5] = {};

	if (argc != 7)
		errx(2, "usage: workload OPERATION MIN_FRAMES MAX_FRAMES SITES SEED MILLISECONDS");
	for (operation = operations; operation->name; operation++)
		if (!strcmp(operation->name, argv[1]))
			break;
	for (int i = 0; i < 5; i++)
		numbers[i] = strtol(argv[i + 2], nullptr, 10);
	if (!operation->name || numbers[0] < FIXED_FRAMES || numbers[1] < numbers[0] ||
	    numbers[2] < 1 || numbers[2] > MAX_SITES || numbers[4] < 1)
		errx(2, "there is no such operation, or a number is out of range");
	make_plan(numbers[0], numbers[1], numbers[2], numbers[3]);

	/* readv is no operation's call, so it does not matter whether a tracer sees it. */
	if (readv(STDIN_FILENO, &(struct iovec){ &(char){}, 1 }, 1) != 1)
		errx(1, "standard input ended before the start");
	operation->prepare();
	repeat_for(30e6);
	usleep(SETTLE_MICROSECONDS);

	double mean_ns = repeat_for(numbers[4] * 1e6);

	stop_other_threads();
	printf("%.2f %s %d %ld\n", mean_ns, operation->call, operation->call_number,
	       runs + extra_calls);
	return 0;
}
