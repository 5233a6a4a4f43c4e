/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for addresses, from every source that a binary has. */
#pragma once

#include "symbols/worker/found_frame.h"
#include "symbols/worker/object.h"

/* An empty array of struct found_frame, which owns their strings. */
GArray *found_frames_new(void);

/* Appends at least one frame, innermost first. */
void name_address(struct object *object, uint64_t address, GArray *frames);

struct code_place {
	struct object *object;
	uint64_t address;
};

/* The other binaries that are loaded. */
struct library_finder {
	/* The one that @user gets for a DT_NEEDED entry, or null. */
	struct object *(*find)(const struct library_finder *finder, const struct object *user,
			       const char *name);
};

/* Appends the functions that @caller went through, by tail calls, to reach @callee. */
void name_tail_calls(struct code_place caller, struct code_place callee,
		     const struct library_finder *libraries, GArray *frames);
