// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: plugin_host [--contended] LIBRARY...
 * Moves each library in turn to ./plugin.so, loads it, runs it ten times and unloads it.
 * With --contended, other threads keep the kernel's lock on the mappings busy.
 */
#include <dlfcn.h>
#include <pthread.h>

#include "callers/plugin.h"
#include "checks.h"

[[noreturn]] static void *keep_protecting(void *)
{
	constexpr size_t size = 256 * PAGE;
	void *memory = memset(map(size, PROT_READ | PROT_WRITE), 1, size);

	for (int writable = 0;; writable ^= PROT_WRITE)
		MUST(mprotect(memory, size, PROT_READ | writable));
}

int main(int argc, char **argv)
{
	bool contended = argc > 1 && !strcmp(argv[1], "--contended");

	for (int i = 0; contended && i < 3; i++)
		EXPECT(pthread_create(&(pthread_t){}, nullptr, keep_protecting, nullptr), 0);
	for (int i = 1 + contended; i < argc; i++) {
		void *library =
			rename(argv[i], "plugin.so") ? nullptr : dlopen("./plugin.so", RTLD_LAZY);

		if (!library)
			return 1;
		typeof(plugin_run) *run = dlsym(library, "plugin_run");

		for (int round = 0; round < 10; round++)
			run();
		dlclose(library);
	}
	return unlink("plugin.so");
}
