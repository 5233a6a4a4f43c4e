// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: plugin_host [--contended] LIBRARY...
 * Moves each library in turn to ./plugin.so, loads it, runs it ten times and unloads it.
 * With --contended, other threads keep the kernel's lock on the mappings busy.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "callers/plugin.h"
#include "contention.h"

int main(int argc, char **argv)
{
	bool contended = argc > 1 && !strcmp(argv[1], "--contended");

	if (contended)
		contend_for_mappings();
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
