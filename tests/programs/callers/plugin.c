// SPDX-License-Identifier: GPL-2.0-only
#include "plugin.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef CALLER
#define CALLER in_first_plugin
#endif

static volatile int results;

int plugin_sync(int fd)
{
	results++;
	return fdatasync(fd);
}

[[gnu::noipa]] static void CALLER(void)
{
	results += mkdir("/", 0);
}

int plugin_run(void)
{
	CALLER();
	return results;
}

static void in_destructor(void)
{
	results += rmdir("/");
}

[[gnu::constructor]] static void in_constructor(void)
{
	results += rmdir("/");
	results += atexit(in_destructor);
}
