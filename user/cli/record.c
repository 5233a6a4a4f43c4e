// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "capture/session.h"
#include "cli/command.h"

static gboolean force;

static const GOptionEntry options[] = {
	{ "force", 'f', 0, G_OPTION_ARG_NONE, &force, "Replace the recording if it exists",
	  nullptr },
	{},
};

static char *new_name(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *stem = g_date_time_format(now, "%Y%m%d-%H%M%S");
	char *name = g_strconcat(stem, ".iolat", nullptr);

	for (int number = 2; g_file_test(name, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
	     number++) {
		g_free(name);
		name = g_strdup_printf("%s-%d.iolat", stem, number);
	}
	return name;
}

static int run(const struct invocation *invocation, GError **error)
{
	g_autoptr(Session) session = session_new(&invocation->request, error);

	if (!session)
		return EXIT_FAILURE;

	g_autofree char *path = invocation->output ? g_strdup(invocation->output) : new_name();
	struct watch_description watch = session_description(session);
	struct store_writer *writer =
		store_writer_new(path, force && invocation->output, &watch, error);

	if (!writer)
		return EXIT_FAILURE;
	if (!invocation->output)
		fprintf(stderr, "recording to %s\n", path);

	bool done = session_start(session, writer, (struct session_listener){}, error) &&
		    session_run(session, error);

	done &= store_writer_close(writer, done ? error : nullptr);
	return done ? session_exit_status(session) : EXIT_FAILURE;
}

const struct command record_command = {
	.name = "record",
	.synopsis = "TARGET [COLLECT] [-o RECORDING]",
	.summary = "Watch processes, and keep all that was measured in one file",
	.groups = OPTIONS_TARGET | OPTIONS_COLLECT | OPTIONS_OUTPUT,
	.options = options,
	.run = run,
};
