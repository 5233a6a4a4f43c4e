// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "capture/session.h"
#include "cli/detach.h"
#include "cli/output.h"
#include "screen/screen.h"

static gboolean detach;

static const GOptionEntry options[] = {
	{ "detach", 0, 0, G_OPTION_ARG_NONE, &detach,
	  "Return once it counts, and watch in the background until 'iolatctl unwatch'", nullptr },
	{},
};

static void refresh(void *screen)
{
	if (*(struct screen **)screen)
		screen_refresh(*(struct screen **)screen);
}

static void quit(void *session)
{
	session_stop(session);
}

static bool run_watch(const struct invocation *invocation, struct session *session,
		      struct store_writer *writer, int ready, GError **error)
{
	struct screen *screen = nullptr;
	bool done;

	if (!session_start(session, writer,
			   (struct session_listener){ .on_interval = refresh, .data = &screen },
			   error))
		return false;
	if (detach) {
		detach_done(ready);
	} else if (!invocation->request.command && screen_is_possible()) {
		screen = screen_new(store_writer_store(writer), &invocation->view, true, quit,
				    session, error);
		if (!screen)
			return false;
	}
	done = session_run(session, error);
	if (screen)
		screen_free(screen);
	return done;
}

static int run(const struct invocation *invocation, GError **error)
{
	int ready = detach ? detach_begin(error) : 0;
	g_autoptr(Output) output = ready >= 0 ? output_open(invocation, error) : nullptr;
	g_autoptr(Session) session = output ? session_new(&invocation->request, error) : nullptr;

	if (!session)
		return EXIT_FAILURE;

	struct watch_description watch = session_description(session);
	struct store_writer *writer = store_writer_new(nullptr, false, &watch, error);

	if (!writer)
		return EXIT_FAILURE;

	bool done = run_watch(invocation, session, writer, ready, error) &&
		    output_render(output, store_writer_store(writer), error);

	done &= store_writer_close(writer, done ? error : nullptr);
	return done ? session_exit_status(session) : EXIT_FAILURE;
}

const struct command watch_command = {
	.name = "watch",
	.synopsis = "TARGET [COLLECT] [VIEW] [-o REPORT] [--detach]",
	.summary = "Watch processes, and report where their time went",
	.groups = OPTIONS_TARGET | OPTIONS_COLLECT | OPTIONS_VIEW | OPTIONS_OUTPUT,
	.options = options,
	.run = run,
};
