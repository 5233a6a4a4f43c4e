/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a recording's file in step with a live store, in one transaction per interval. */
#pragma once

#include "store/contents.h"

struct recorder;

/* What cannot be told by comparing the store with what was saved. */
struct changes {
	bool everything;	     /* the store has other contents */
	GArray *processes, *threads; /* serials whose record, or call in progress, has changed */
};

/* A pipe or a device at @path gets the whole recording at the end. */
[[nodiscard]] struct recorder *recorder_new(const char *path, bool overwrite, GError **error);
/* After a failure the file stays as it last was, and nothing more is saved. */
[[nodiscard]] bool recorder_save(struct recorder *recorder, const struct contents *contents,
				 const struct changes *changes, GError **error);
void recorder_free(struct recorder *recorder);
