// SPDX-License-Identifier: GPL-2.0-only
/* iolatctl serve: a watch whose running totals Prometheus can scrape. */
#include <stdlib.h>

#include "base/error.h"
#include "capture/session.h"
#include "cli/option_groups.h"
#include "query/paths.h"
#include "serve/listen.h"
#include "serve/metrics.h"
#include "serve/server.h"

constexpr guint64 MOST_LABEL_SETS = 100'000;

static char *where;
static guint64 max_label_sets = 2000;

ON_OPTION(on_labels)
{
	static const enum dimension refused[] = { DIMENSION_HOST, DIMENSION_STACK,
						  DIMENSION_INTERVAL };

	if (!view_parse_by(&to->view, value, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
		if (view_groups_by(&to->view, refused[i]))
			return fail_usage(error, "%s cannot be a label; leave it out of --by",
					  dimension_names[refused[i]]);
	return true;
}

ON_OPTION(on_filter)
{
	return view_parse_where(&to->view, value, error);
}

ON_OPTION(on_limit)
{
	g_autofree char *word = g_strstrip(g_strdup(value));

	return g_ascii_string_to_unsigned(word, 10, 1, MOST_LABEL_SETS, &max_label_sets, nullptr) ||
	       fail_usage(error, "'%s' is not a number of label sets; give one from 1 to %u", value,
			  (unsigned int)MOST_LABEL_SETS);
}

static const GOptionEntry options[] = {
	{ "listen", 0, 0, G_OPTION_ARG_FILENAME, &where,
	  "Serve /metrics here (" DEFAULT_ADDRESS ":" DEFAULT_PORT ")", "ADDRESS:PORT" },
	OPTION("by", 0, on_labels, "DIMENSION,...", "Label calls with these (comm,syscall,class)"),
	OPTION("where", 0, on_filter, "DIMENSION=GLOB", "Keep what matches; != drops it"),
	OPTION("max-label-sets", 0, on_limit, "N", "Fold label sets past this many (2000)"),
	{},
};

struct service {
	struct metrics *metrics;
	struct server *server;
	struct session *session;
	bool server_died;
};

static void write_page(FILE *out, void *data)
{
	metrics_write(((struct service *)data)->metrics, out);
}

static void on_server_death(void *data)
{
	struct service *service = data;

	service->server_died = true;
	session_stop(service->session);
}

static void on_interval(void *data)
{
	struct service *service = data;

	metrics_drain(service->metrics);
	server_page_changed(service->server);
}

static bool needs_stacks(const struct view *view)
{
	bool needed = false;

	for (size_t i = 0; i < view->by_count; i++)
		needed |= is_part_of_stack(view->by[i]);
	for (size_t i = 0; i < view->where_count; i++)
		needed |= is_part_of_stack(view->where[i].dimension);
	return needed;
}

static bool watch(struct service *service, GError **error)
{
	struct watch_description description = session_description(service->session);

	fprintf(stderr, "serving http://%s/metrics\n", server_address(service->server));
	return session_start(service->session, metrics_open_store(service->metrics, &description),
			     (struct session_listener){ on_interval, .data = service }, error) &&
	       session_run(service->session, error) &&
	       (!service->server_died ||
		fail(error, "the HTTP process has ended; start iolatctl serve again"));
}

static int run(const struct invocation *invocation, GError **error)
{
	struct watch_request request = invocation->request;
	struct view view = invocation->view;

	if (!view.by_count && !view_parse_by(&view, "comm,syscall,class", error))
		return EXIT_FAILURE;
	/* What no metric shows is not worth its cost. */
	request.cpu = false;
	request.stacks &= needs_stacks(&view);

	g_autoptr(Metrics) metrics = metrics_new(&view, max_label_sets);
	struct service service = { metrics };
	g_autoptr(Server) server =
		server_new(where ?: DEFAULT_ADDRESS ":" DEFAULT_PORT,
			   (struct server_source){ write_page, on_server_death, &service }, error);

	service.server = server;
	service.session = server ? session_new(&request, error) : nullptr;
	if (!service.session)
		return EXIT_FAILURE;

	int status = watch(&service, error) ? session_exit_status(service.session) : EXIT_FAILURE;

	session_free(service.session);
	return status;
}

const struct command serve_command = {
	.name = "serve",
	.synopsis = "TARGET [COLLECT] [--listen ADDRESS:PORT]",
	.summary = "Watch, and serve the totals to Prometheus.",
	.groups = OPTIONS_TARGET | OPTIONS_COLLECT,
	.options = options,
	.run = run,
};
