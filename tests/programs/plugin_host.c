// SPDX-License-Identifier: GPL-2.0-only
/* Moves each library in turn to ./plugin.so, loads it, runs it ten times and unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "callers/plugin.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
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
