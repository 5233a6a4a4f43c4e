/* SPDX-License-Identifier: GPL-2.0-only */
/* The shared option groups. Their callbacks get the struct invocation as their data. */
#pragma once

#include "cli/command.h"

/* Values reach the callbacks as they were typed, whatever the locale. */
#define OPTION(name, letter, callback, value, help) \
	{ name, letter, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, callback, help, value }
#define SWITCH(name, callback, help) \
	{ name, 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, callback, help, nullptr }

/* Opens the definition of a callback, which returns false once it has set @error. */
#define ON_OPTION(function)                                                                    \
	static gboolean function(const char *option, const char *value, struct invocation *to, \
				 GError **error)

extern const GOptionEntry target_options[], collect_options[], view_options[], output_options[];

void request_set_defaults(struct watch_request *request);
/* Takes the operands as PIDs, and checks the groups as a whole. */
[[nodiscard]] bool target_finish(struct invocation *invocation, GError **error);
[[nodiscard]] bool view_finish(struct invocation *invocation, GError **error);
