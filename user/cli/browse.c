// SPDX-License-Identifier: GPL-2.0-only
/* iolatctl browse: explores recordings on the interactive screen. */
#include <stdlib.h>

#include "base/error.h"
#include "cli/command.h"
#include "cli/recordings.h"
#include "screen/screen.h"

static void quit(void *loop)
{
	g_main_loop_quit(loop);
}

static int browse(const struct invocation *invocation, GError **error)
{
	if (invocation->format != formats)
		return !fail_usage(error, "browse has no --format; use 'iolatctl report' for that");

	g_autoptr(Store) store = recordings_open((const char *const *)invocation->operands, error);

	if (!store)
		return EXIT_FAILURE;
	if (!screen_is_possible())
		return !fail(error,
			     "browse needs a terminal; 'iolatctl report' prints the same figures");

	g_autoptr(GMainLoop) loop = g_main_loop_new(nullptr, false);
	struct screen *screen = screen_new(store, &invocation->view, false, quit, loop, error);

	if (!screen)
		return EXIT_FAILURE;
	g_main_loop_run(loop);
	screen_free(screen);
	return EXIT_SUCCESS;
}

const struct command browse_command = {
	.name = "browse",
	.synopsis = "RECORDING... [VIEW]",
	.summary = "Explore recordings on an interactive screen",
	.groups = OPTIONS_VIEW,
	.options = recording_options,
	.min_operands = 1,
	.max_operands = G_MAXUINT,
	.run = browse,
};
