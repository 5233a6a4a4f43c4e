// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: crowd PROCESSES THREADS
 * Starts that many processes of THREADS threads each, and prints a line. At the end of standard
 * input each thread calls getppid() once, and idles. It prints another line when all have.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static _Atomic long *steps;

static void *take_part(void *)
{
	++*steps;
	if (read(STDIN_FILENO, &(char){}, 1))
		errx(1, "standard input is not empty");
	getppid();
	++*steps;
	for (;;)
		pause();
}

[[noreturn]] static void run_process(long threads)
{
	pthread_attr_t small;
	pthread_t thread;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	while (--threads)
		if (pthread_create(&thread, &small, take_part, nullptr))
			errx(1, "cannot start a thread");
	take_part(nullptr);
	abort();
}

static void announce(long step_count, const char *news)
{
	while (*steps < step_count)
		usleep(10'000);
	puts(news);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	long processes = argc == 3 ? strtol(argv[1], nullptr, 10) : 0;
	long threads = argc == 3 ? strtol(argv[2], nullptr, 10) : 0;

	if (processes < 1 || threads < 1)
		errx(2, "usage: crowd PROCESSES THREADS");
	steps = mmap(nullptr, sizeof(*steps), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	for (long i = 0; i < processes; i++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child)
			run_process(threads);
	}
	announce(processes * threads, "ready");
	announce(2 * processes * threads, "done");
	pause();
}
