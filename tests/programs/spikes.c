// SPDX-License-Identifier: GPL-2.0-only
/* Loops of quick calls with rare slow passes. An act's argument is a slow disk. */

#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mount.h>

#include "scenes.h"

constexpr int SPIKE_MS = 300;
constexpr size_t COLD_PAGES = 3;

static int rival_ends[2], ready_ends[2];
static char page[PAGE];

static void *rival(void *)
{
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	must(write(ready_ends[1], page, 1));
	must(read(rival_ends[0], page, 1));
	allow_cpu_ms(SPIKE_MS);
	while (!time_is_up)
		;
	return nullptr;
}

static void *hold_lock(void *fd)
{
	wait_until_asleep(getpid());
	usleep(SPIKE_MS * 1000);
	must(flock((intptr_t)fd, LOCK_UN));
	return nullptr;
}

SCENE void wake_rival(void)
{
	must(write(rival_ends[1], page, 1));
}

SCENE void read_cold(int fd)
{
	must(pread(fd, page, PAGE, 1000 * PAGE));
}

SCENE void take_lock(void)
{
	intptr_t held = create("lock");
	int fd = create("lock");

	must(flock(held, LOCK_EX));
	start_thread("holder", hold_lock, (void *)held);
	must(flock(fd, LOCK_EX));
}

SCENE void touch_cold(volatile char *map)
{
	for (size_t i = 0; i < COLD_PAGES; i++)
		(void)map[i * PAGE];
}

SCENE void compute(void)
{
	allow_cpu_ms(SPIKE_MS);
	while (!time_is_up)
		;
}

static void act_five(char **disk)
{
	int cold = create(disk[0]), quick = must(open("/dev/null", O_WRONLY));
	volatile char *map = map_pagewise(cold, COLD_PAGES);

	stay_on_this_cpu();
	must(pipe(rival_ends));
	must(pipe(ready_ends));
	start_thread("rival", rival, nullptr);
	must(read(ready_ends[0], page, 1));
	for (int pass = 0; pass < 600; pass++) {
		must(write(quick, page, 1));
		if (pass == 100)
			wake_rival();
		else if (pass == 200)
			read_cold(cold);
		else if (pass == 300)
			take_lock();
		else if (pass == 400)
			touch_cold(map);
		else if (pass == 500)
			compute();
	}
}

/* A change of size alone, so that there is no data to wait for. */
SCENE void commit(char **)
{
	int fd = create("grown");

	for (int size = 1; size <= 3; size++) {
		must(ftruncate(fd, size));
		must(fsync(fd));
	}
}

SCENE void flush_buffers(char **disk)
{
	int fd = create(disk[0]);

	for (int pass = 0; pass < 1000; pass++) {
		if (pass == 700)
			must(write(fd, page, PAGE));
		must(ioctl(fd, BLKFLSBUF));
	}
}

SCENE void flood(char **disk)
{
	int cold = create(disk[0]);

	for (int pass = 0; pass < 20'000; pass++) {
		must(getppid());
		must(sched_yield());
		if (pass == 15'000)
			read_cold(cold);
	}
}

int main(int, char **argv)
{
	static const struct act acts[] = {
		{ "five", act_five },
		{ "journal", commit },
		{ "ioctl", flush_buffers },
		{ "flood", flood },
		{},
	};

	return run_act(acts, argv);
}
