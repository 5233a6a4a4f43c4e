// SPDX-License-Identifier: GPL-2.0-only
/* Programs that mix computing and I/O in known shares. */

#include <iolat_abi.h>

#include "scenes.h"

constexpr size_t LARGE = 64 << 20;
constexpr size_t CHUNK = 256 << 10;

static alignas(PAGE) unsigned char buffer[LARGE];
static volatile uint64_t checksum;

SCENE void load(int fd)
{
	must(pread(fd, buffer, LARGE, 0));
}

SCENE void digest(size_t size)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < size; i++)
		sum = (sum * 31) + buffer[i];
	checksum = sum;
}

static void act_phases(char **path)
{
	int fd = must(open(path[0], O_RDONLY));
	int64_t start = now_ns();

	for (int i = 0; i < 4; i++)
		load(fd);
	int64_t loaded = now_ns();

	digest(LARGE);
	tell("digest_ns", now_ns() - loaded);
	tell("load_ns", loaded - start);
}

static void act_copy(char **disk)
{
	int fd = must(open(disk[0], O_RDWR | O_DIRECT));

	for (off_t i = 0; i < 50; i++) {
		must(pread(fd, buffer, CHUNK, i * CHUNK));
		digest(CHUNK);
		must(pwrite(fd, buffer, CHUNK, (100 + i) * CHUNK));
	}
}

#define spin_until(deadline)          \
	while (now_ns() < (deadline)) \
	digest(2 * PAGE)

SCENE void first_half(int64_t end)
{
	spin_until(end);
}

SCENE void second_half(int64_t end)
{
	spin_until(end);
}

/* A sampler with a fixed period would see only one of the halves. */
static void act_periodic(char **)
{
	int64_t end = now_ns();

	for (int i = 0; i < 200; i++) {
		first_half(end += IOLAT_SAMPLE_PERIOD_NS / 2);
		second_half(end += IOLAT_SAMPLE_PERIOD_NS / 2);
	}
}

static void *idle(void *)
{
	pause();
	return nullptr;
}

static void *preempt(void *)
{
	usleep(1000);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	allow_cpu_ms(100);
	while (!time_is_up)
		;
	return nullptr;
}

#define timed(key, work)                     \
	do {                                 \
		int64_t start = now_ns();    \
		work;                        \
		tell(key, now_ns() - start); \
	} while (0)

SCENE void fault_in(volatile char *map, size_t pages)
{
	for (size_t i = 0; i < pages; i++)
		(void)map[i * PAGE];
}

static void act_budget(char **disk)
{
	volatile char *map = map_pagewise(create(disk[0]), 10);
	struct rusage usage;

	for (int i = 0; i < 8; i++)
		start_thread("idle", idle, nullptr);
	timed("sleep_ns", usleep(100'000));
	timed("fault_ns", fault_in(map, 10));
	start_thread("rival", preempt, nullptr);
	allow_cpu_ms(300);
	while (!time_is_up)
		;
	getrusage(RUSAGE_THREAD, &usage);
	tell("switches", usage.ru_nvcsw + usage.ru_nivcsw);
}

SCENE void read_bytewise(void)
{
	int fd = create("tiny");

	must(ftruncate(fd, 20'000));
	while (must(read(fd, buffer, 1)))
		;
}

SCENE void sync_each(void)
{
	int fd = create("log");

	for (int i = 0; i < 25; i++) {
		must(write(fd, buffer, PAGE));
		must(fdatasync(fd));
	}
}

SCENE void search(void)
{
	for (int i = 0; i < 5000; i++)
		must_fail(open("no/such/file", O_RDONLY), ENOENT);
}

static void act_habits(char **)
{
	read_bytewise();
	sync_each();
	search();
}

static void act_spin(char **)
{
	for (;;)
		digest(PAGE);
}

int main(int, char **argv)
{
	static const struct act acts[] = {
		{ "phases", act_phases },
		{ "copy", act_copy },
		{ "periodic", act_periodic },
		{ "budget", act_budget },
		{ "habits", act_habits },
		{ "spin", act_spin },
		{},
	};

	return run_act(acts, argv);
}
