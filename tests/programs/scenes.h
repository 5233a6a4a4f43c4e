/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the programs of scenes share. A scene is a function that makes known calls, so that a test
 * finds its rows by the caller's name. A program tells what it knows as lines of JSON.
 */
#pragma once

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define SCENE static
#else
#define SCENE [[gnu::noipa]] static
#endif

#define must(call)                           \
	({                                   \
		auto outcome = (call);       \
		if ((intptr_t)outcome == -1) \
			err(1, "%s", #call); \
		outcome;                     \
	})

#define must_fail(call, expected)                                       \
	do {                                                            \
		if ((call) != -1 || errno != (expected))                \
			err(1, "%s did not give %s", #call, #expected); \
	} while (0)

constexpr int64_t MS = 1'000'000;
constexpr size_t PAGE = 4096;

static inline void tell(const char *key, long long value)
{
	dprintf(STDOUT_FILENO, "{\"%s\": %lld}\n", key, value);
}

static inline int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (now.tv_sec * 1000 * MS) + now.tv_nsec;
}

static inline int create(const char *path)
{
	return must(open(path, O_RDWR | O_CREAT, 0666));
}

/* A file whose pages are on its disk and not in memory. */
static inline int create_cold(const char *path, size_t pages)
{
	char *zeros = calloc(pages, PAGE);
	int fd = create(path);

	must(write(fd, zeros, pages * PAGE));
	must(fsync(fd));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	free(zeros);
	return fd;
}

/* With no read-ahead, so that each page takes a fault of its own. */
static inline volatile char *map_pagewise(int fd, size_t pages)
{
	char *map = must(mmap(nullptr, pages * PAGE, PROT_READ, MAP_SHARED, fd, 0));

	must(madvise(map, pages * PAGE, MADV_RANDOM));
	return map;
}

static inline pthread_t start_thread(const char *name, void *(*run)(void *), void *argument)
{
	pthread_t thread;

	if ((errno = pthread_create(&thread, nullptr, run, argument)))
		err(1, "pthread_create");
	pthread_setname_np(thread, name);
	return thread;
}

/* Threads that start later inherit it. */
static inline void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static inline void wait_until_asleep(pid_t tid)
{
	char path[64], line[128] = {};

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", tid);
	while (!strstr(line, ") S ")) {
		int fd = must(open(path, O_RDONLY));

		usleep(1000);
		must(read(fd, line, sizeof(line) - 1));
		close(fd);
	}
}

static thread_local volatile sig_atomic_t time_is_up;

static inline void on_time_up(int)
{
	time_is_up = true;
}

/* Sets time_is_up after that much of the thread's CPU time. Reading a clock may be a call. */
static inline void allow_cpu_ms(int ms)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM };
	struct itimerspec once = { .it_value = { ms / 1000, ms % 1000 * MS } };
	timer_t timer;

	event._sigev_un._tid = gettid();
	time_is_up = false;
	signal(SIGVTALRM, on_time_up);
	must(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer));
	must(timer_settime(timer, 0, &once, nullptr));
}

struct act {
	const char *name;
	void (*run)(char **arguments);
};

/* Runs the act that the first argument names. The list ends with an empty one. */
static inline int run_act(const struct act *acts, char **argv)
{
	for (; argv[1] && acts->name; acts++) {
		if (!strcmp(acts->name, argv[1])) {
			acts->run(argv + 2);
			return 0;
		}
	}
	errx(2, "no such act");
}
