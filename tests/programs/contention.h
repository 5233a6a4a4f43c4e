/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

[[noreturn]] static inline void *keep_protecting(void *)
{
	constexpr size_t size = 1 << 20;
	void *memory =
		mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	memset(memory, 1, size);
	for (int writable = 0; !mprotect(memory, size, PROT_READ | writable);)
		writable ^= PROT_WRITE;
	err(1, "mprotect");
}

/* Starts threads that keep the kernel's lock on this process's mappings busy. */
static inline void contend_for_mappings(void)
{
	for (int i = 0; i < 3; i++) {
		if ((errno = pthread_create(&(pthread_t){}, nullptr, keep_protecting, nullptr)))
			err(1, "pthread_create");
	}
}
