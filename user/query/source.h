/* SPDX-License-Identifier: GPL-2.0-only */
/* Source text. Debug data chooses the paths, so they are never read as root. */
#pragma once

#include "query/query.h"

struct source_lines {
	uint32_t first;		  /* the number of lines[0] */
	const char *const *lines; /* raw bytes, without line ends */
	size_t count;		  /* zero if the file cannot be read */
};

/*
 * Up to @context lines on each side of @frame's line. With the view's source_dir, only files under
 * it are read, found by the longest tail of the recorded path. Without, the recorded path is read:
 * fine for the user's own screen, but not for output that may be passed on.
 */
struct source_lines query_source(struct query *query, const struct frame *frame, uint32_t context);
