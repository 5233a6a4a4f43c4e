/* SPDX-License-Identifier: GPL-2.0-only */
/* The worker's answer for one function at one address. */
#pragma once

#include <glib.h>

#include "base/frame.h"

constexpr unsigned int MAX_INLINE_DEPTH = 64;

struct found_frame {
	char *function;
	char *source_file; /* or null */
	uint32_t source_line;
	uint8_t flags; /* enum frame_flag */
	uint64_t address;
	const struct object *object;
};
