/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the words after a command's name into an invocation. */
#pragma once

#include "cli/command.h"

/* @words starts with the command's name. Clear @invocation whatever the result. */
[[nodiscard]] bool options_parse(const struct command *command, char **words,
				 struct invocation *invocation, GError **error);
void invocation_clear(struct invocation *invocation);
