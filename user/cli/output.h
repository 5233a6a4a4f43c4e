/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a report goes. */
#pragma once

#include "cli/command.h"

typedef struct output Output;

/*
 * Checks now that the invocation's -o, or else standard output, can take its format, so that no
 * watch is wasted. It changes nothing there until a report is whole. @invocation must outlive it.
 */
[[nodiscard]] struct output *output_open(const struct invocation *invocation, GError **error);

/* Writes the report on @store, in the invocation's view and format. */
[[nodiscard]] bool output_render(struct output *output, struct store *store, GError **error);

/* The same in two steps, for other text. A file gets mode 0600 and goes to the user behind sudo. */
[[nodiscard]] FILE *output_begin(struct output *output, GError **error);
[[nodiscard]] bool output_commit(struct output *output, GError **error);

/* Drops whatever was begun and not committed. */
void output_free(struct output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
