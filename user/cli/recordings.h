/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that read recordings share. */
#pragma once

#include "store/store.h"

/* --debug-dir, for a command's own options. */
extern const GOptionEntry recording_options[];

/* As store_open(), and names stripped frames from any debug files that are at hand by now. */
[[nodiscard]] struct store *recordings_open(const char *const *paths, GError **error);
