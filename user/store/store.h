/* SPDX-License-Identifier: GPL-2.0-only */
/* What one or more watches measured, ready to be queried. */
#pragma once

#include <glib.h>

typedef struct store Store;

/* Reads the recordings at the null-terminated @paths, merged, and closes them again. */
[[nodiscard]] struct store *store_open(const char *const *paths, GError **error);
void store_free(struct store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* True if the regular file at @path starts like a recording. */
bool store_is_recording(const char *path);
