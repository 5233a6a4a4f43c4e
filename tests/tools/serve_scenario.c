// SPDX-License-Identifier: GPL-2.0-only
/*
 * Serves the metrics of what make_recording would record, with no module. It prints its address,
 * and plays one second for each byte on standard input, printing the second's number after it.
 */
#include <glib-unix.h>

#include "base/units.h"
#include "scenario.h"
#include "serve/metrics.h"
#include "serve/server.h"

static struct scenario scenario = {
	.seed = 1, .threads = 4, .stacks = 100, .seconds = 10, .flush_factor = 1
};
static char *by = "comm,syscall,class", *filter, *where = "0";
static int max_label_sets = 2000;
static struct metrics *metrics;
static struct server *server;

static const GOptionEntry options[] = {
	{ "seconds", 0, 0, G_OPTION_ARG_INT, &scenario.seconds },
	{ "rows", 0, 0, G_OPTION_ARG_INT, &scenario.rows },
	{ "hostile", 0, 0, G_OPTION_ARG_NONE, &scenario.hostile },
	{ "by", 0, 0, G_OPTION_ARG_FILENAME, &by },
	{ "where", 0, 0, G_OPTION_ARG_FILENAME, &filter },
	{ "listen", 0, 0, G_OPTION_ARG_FILENAME, &where },
	{ "max-label-sets", 0, 0, G_OPTION_ARG_INT, &max_label_sets },
	{},
};

static void write_page(FILE *out, void *data)
{
	metrics_write(metrics, out);
}

static void on_death(void *data)
{
	puts("the HTTP process has ended");
	exit(1);
}

static gboolean on_input(int fd, GIOCondition condition, void *has_come)
{
	if (read(fd, &(char){ 0 }, 1) != 1)
		exit(0);
	*(bool *)has_come = true;
	return G_SOURCE_REMOVE;
}

static void serve_until_input(void)
{
	bool has_come = false;

	g_unix_fd_add(STDIN_FILENO, G_IO_IN, on_input, &has_come);
	while (!has_come)
		g_main_context_iteration(nullptr, true);
}

static void on_second(int second)
{
	metrics_drain(metrics);
	server_page_changed(server);
	printf("%d\n", second);
	serve_until_input();
}

static bool serve(GError **error)
{
	static struct view view;

	if (!view_parse_by(&view, by, error) || (filter && !view_parse_where(&view, filter, error)))
		return false;
	metrics = metrics_new(&view, (size_t)max_label_sets);
	server = server_new(where, (struct server_source){ write_page, on_death }, error);
	if (!server)
		return false;
	puts(server_address(server));
	serve_until_input();
	return scenario_play(
		&scenario,
		metrics_open_store(metrics,
				   &(struct watch_description){ .slow_ns = 10 * NS_PER_MS }),
		on_second, error);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
	g_autoptr(GError) error = nullptr;

	setlinebuf(stdout);
	g_option_context_add_main_entries(context, options, nullptr);
	if (g_option_context_parse(context, &argc, &argv, &error) && serve(&error))
		return 0;
	fprintf(stderr, "serve_scenario: %s\n", error->message);
	return 1;
}
