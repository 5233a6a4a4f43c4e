/* SPDX-License-Identifier: GPL-2.0-only */
/* Running the user's COMMAND so that its first call is the first one counted. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

struct launch;

/* Finds the program, and @user if that is not null. */
[[nodiscard]] struct launch *launch_new(char **command, const char *user, GError **error);

/* Makes the module want the tables that the command's first calls will need. */
void launch_want_tables(const struct launch *launch, int device);

/* Starts a process that stops itself just before it runs the command. It closes @device. */
[[nodiscard]] pid_t launch_hold(struct launch *launch, int device, GError **error);
void launch_release(struct launch *launch);

/* The command's exit status, as a shell gives it. Or 0 if it still runs and not @wait. */
int launch_status(struct launch *launch, bool wait);

/* A command that still runs is asked to end, with SIGTERM. */
void launch_free(struct launch *launch);
