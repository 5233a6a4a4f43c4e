/* SPDX-License-Identifier: GPL-2.0-only */
/* Leaving a watch to a background process. */
#pragma once

#include <glib.h>

/*
 * Returns only in the background process. This one waits, and exits with 0 after detach_done(),
 * or with the other's status if that fails first. Returns a descriptor for detach_done(), or -1.
 */
[[nodiscard]] int detach_begin(GError **error);

/* Lets the first process exit, and lets go of its terminal and its pipes. */
void detach_done(int ready);
