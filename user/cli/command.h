/* SPDX-License-Identifier: GPL-2.0-only */
/* A subcommand is a file that defines one of these, a declaration below and a row in main.c. */
#pragma once

#include "capture/request.h"
#include "query/view.h"
#include "render/render.h"

enum option_group : uint8_t {
	OPTIONS_TARGET = 1 << 0, /* takes the operands too; some target must be named */
	OPTIONS_COLLECT = 1 << 1,
	OPTIONS_VIEW = 1 << 2,
	OPTIONS_OUTPUT = 1 << 3, /* -o */
};

/* The command line, parsed and checked, with defaults filled in. */
struct invocation {
	struct watch_request request;
	struct view view;
	const struct format *format; /* from --format, or else -o's suffix, or else text */
	char *output;		     /* or null */
	char **operands;	     /* never null */
};

struct command {
	const char *name;
	const char *synopsis; /* what follows the name */
	const char *summary;
	uint8_t groups;
	const GOptionEntry *options;		 /* its own, or null */
	unsigned int min_operands, max_operands; /* without OPTIONS_TARGET */

	/* Returns the exit status. If it sets @error, that is printed and decides the status. */
	int (*run)(const struct invocation *invocation, GError **error);
};

extern const struct command watch_command;
extern const struct command record_command;
extern const struct command status_command;
extern const struct command unwatch_command;
extern const struct command clear_command;
extern const struct command report_command;
extern const struct command browse_command;
extern const struct command diff_command;
extern const struct command serve_command;
