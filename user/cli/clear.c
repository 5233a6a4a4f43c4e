// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/ioctl.h>

#include "capture/module.h"
#include "cli/command.h"

static int run(const struct invocation *, GError **error)
{
	auto_close int device = module_open(error);

	if (device < 0 ||
	    (ioctl(device, IOLAT_IOC_CLEAR) && !module_failed("forget its watches", error)))
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

const struct command clear_command = {
	.name = "clear",
	.summary = "Drop the finished watches from /proc/iolat",
	.run = run,
};
