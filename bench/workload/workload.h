/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

#include <stdint.h>

/* A function that stays one frame of its own. */
#define FRAME [[gnu::noipa]]

constexpr int MAX_SITES = 256;

struct operation {
	const char *name;
	/* The system call that tracers must have counted, by name and number. */
	const char *call;
	int call_number;
	void (*prepare)(void);
	/* Returns how many operations it did. */
	long (*run)(void);
};

/* Ends with a null name. */
extern const struct operation operations[];

/* How often the other threads made the operation's call. */
extern _Atomic long extra_calls;

/* Returns once the other threads have made their last call. */
void stop_other_threads(void);

/* Frames that a stack has besides those that descend() adds: its depth at the least. */
constexpr int FIXED_FRAMES = 9;
