// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/options.h"

/* In the order of the help. */
static const struct command *const commands[] = {
	&watch_command, &record_command, &report_command,  &browse_command, &diff_command,
	&serve_command, &status_command, &unwatch_command, &clear_command,  nullptr,
};

static void print_help(FILE *out)
{
	fputs("iolatctl shows where a program's time goes: which call, from which function,\n"
	      "on which file, and why.\n\n",
	      out);
	for (auto command = commands; *command; command++)
		fprintf(out, "  iolatctl %s %s\n      %s\n", (*command)->name,
			(*command)->synopsis ? (*command)->synopsis : "", (*command)->summary);
	fputs("  iolatctl --help | --version\n\n"
	      "TARGET is PID..., --comm NAME, --cgroup PATH, --all, or last, -- COMMAND ARG...\n"
	      "'iolatctl watch --help' lists the options. For a start:\n\n"
	      "  sudo iolatctl watch -- tar czf /tmp/etc.tgz /etc\n",
	      out);
}

static int run_command(char **words, GError **error)
{
	for (auto command = commands; *command; command++) {
		if (g_ascii_strcasecmp(words[0], (*command)->name))
			continue;

		[[gnu::cleanup(invocation_clear)]] struct invocation invocation;

		if (!options_parse(*command, words, &invocation, error))
			return IOLAT_ERROR_USAGE;
		return (*command)->run(&invocation, error);
	}
	fail_usage(error, "there is no command '%s'; see 'iolatctl --help'", words[0]);
	return IOLAT_ERROR_USAGE;
}

static int dispatch(char **words, GError **error)
{
	static const char *const help[] = { "--help", "-h", "help", nullptr };
	static const char *const version[] = { "--version", "-V", "version", nullptr };

	if (!words[0]) {
		print_help(stderr);
		return IOLAT_ERROR_USAGE;
	}
	if (g_strv_contains(help, words[0]) && words[1])
		return run_command((char *[]){ words[1], "--help", nullptr }, error);
	if (g_strv_contains(help, words[0]))
		print_help(stdout);
	else if (g_strv_contains(version, words[0]))
		printf("iolatctl %s\n", TOOL_VERSION);
	else
		return run_command(words, error);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = nullptr;

	/* Only the character set: numbers and messages read the same everywhere. */
	setlocale(LC_CTYPE, "");
	g_set_prgname("iolatctl");

	int status = dispatch(argv + (argc > 0), &error);

	if (!error)
		return status;

	g_autofree char *message = text_for_terminal(error->message);

	fprintf(stderr, "iolatctl: %s\n", message);
	return error->domain == IOLAT_ERROR ? error->code : EXIT_FAILURE;
}
