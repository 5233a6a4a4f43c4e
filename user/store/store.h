/* SPDX-License-Identifier: GPL-2.0-only */
/* What one or more watches measured, ready to be queried. */
#pragma once

#include <glib.h>

#include "base/frame.h"

typedef struct store Store;

/* Reads the recordings at the null-terminated @paths, merged, and closes them again. */
[[nodiscard]] struct store *store_open(const char *const *paths, GError **error);
void store_free(struct store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* Frames (struct frame, innermost first) that name an unnamed one, or null. */
typedef const GArray *frame_namer(const struct frame *frame, void *data);

/* True if some frame has a build ID but no name. */
bool store_lacks_names(const struct store *store);
/* Asks @name once about each such frame, and takes over what it answers. */
void store_name_frames(struct store *store, frame_namer *name, void *data);

/* True if the regular file at @path starts like a recording. */
bool store_is_recording(const char *path);
