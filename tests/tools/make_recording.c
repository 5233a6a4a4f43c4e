// SPDX-License-Identifier: GPL-2.0-only
/* Writes a made-up recording. The same options always give the same contents. */
#include <stdio.h>

#include "base/units.h"
#include "scenario.h"

static struct scenario scenario = {
	.seed = 1, .threads = 4, .stacks = 100, .seconds = 10, .flush_factor = 1
};
static char *host = "db1";
static gboolean bounded, progress;

static const GOptionEntry options[] = {
	{ "seed", 0, 0, G_OPTION_ARG_INT, &scenario.seed, "Seed of the latencies (1)", "N" },
	{ "seconds", 0, 0, G_OPTION_ARG_INT, &scenario.seconds, "Length (10)", "N" },
	{ "threads", 0, 0, G_OPTION_ARG_INT, &scenario.threads, "Workers, four to a process (4)",
	  "N" },
	{ "rows", 0, 0, G_OPTION_ARG_INT, &scenario.rows, "Further files, read once each (0)",
	  "N" },
	{ "steady-rows", 0, 0, G_OPTION_ARG_INT, &scenario.steady_rows,
	  "Further files, read each second (0)", "N" },
	{ "stacks", 0, 0, G_OPTION_ARG_INT, &scenario.stacks, "Stacks that read those files (100)",
	  "N" },
	{ "build", 0, 0, G_OPTION_ARG_INT, &scenario.build, "Move addresses and lines (0)", "N" },
	{ "flush-factor", 0, 0, G_OPTION_ARG_DOUBLE, &scenario.flush_factor,
	  "Slow flushes down (1)", "X" },
	{ "hostile", 0, 0, G_OPTION_ARG_NONE, &scenario.hostile, "Spoil every name" },
	{ "host", 0, 0, G_OPTION_ARG_FILENAME, &host, "The host's name (db1)", "NAME" },
	{ "bounded", 0, 0, G_OPTION_ARG_NONE, &bounded, "Roll up and fold, as a watch does" },
	{ "progress", 0, 0, G_OPTION_ARG_NONE, &progress, "Print each second once it is saved" },
	{},
};

static void on_second(int second)
{
	if (progress) {
		printf("%d\n", second);
		fflush(stdout);
	}
}

static bool record(const char *path, GError **error)
{
	struct watch_description watch = {
		scenario.hostile ? "shopd \033[2J</script>\xff" : "shopd --workers",
		1'700'000'000'000'000'000,
		10 * NS_PER_MS,
		NS_PER_S,
		true,
		true,
		true,
		true,
		true,
	};
	struct store_writer *writer = store_writer_new(path, true, &watch, error);

	if (!writer)
		return false;
	store_set_host(writer, host);
	if (!bounded)
		store_set_limits(writer,
				 (struct store_limits){ INT_MAX, INT_MAX, INT_MAX, INT_MAX });

	bool played = scenario_play(&scenario, writer, on_second, error);

	return store_writer_close(writer, played ? error : nullptr) && played;
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("RECORDING");
	g_autoptr(GError) error = nullptr;

	g_option_context_add_main_entries(context, options, nullptr);
	if (g_option_context_parse(context, &argc, &argv, &error) && argc == 2 &&
	    scenario.threads > 0 && scenario.stacks > 0 && record(argv[1], &error))
		return 0;
	fprintf(stderr, "make_recording: %s\n", error ? error->message : "see --help");
	return 1;
}
