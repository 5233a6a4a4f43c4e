// SPDX-License-Identifier: GPL-2.0-only
/* make_directories COUNT: calls mkdir from main, and prints the count, line and mean time. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], nullptr, 10) : 0, total_ns = 0;
	int line = 0;

	if (count < 1)
		return 2;
	for (long i = 0; i < count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "directory%ld", i);

		long start = now_ns();

		line = __LINE__ + 1;
		if (mkdir(name, 0700))
			return 1;
		total_ns += now_ns() - start;
	}
	printf("%ld %d %ld\n", count, line, total_ns / count);
	return 0;
}
