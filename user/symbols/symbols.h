/* SPDX-License-Identifier: GPL-2.0-only */
/* Unwind tables and names for a watched process's binaries, parsed without privileges. */
#pragma once

#include <glib.h>
#include <sys/types.h>

#include "base/frame.h"

struct symbols;
struct binary;

struct raw_frame {
	struct binary *binary; /* null if unknown */
	uint64_t offset;       /* in the file, inside the instruction; for JIT code, the address */
};

[[nodiscard]] struct symbols *symbols_new(GError **error);
void symbols_free(struct symbols *symbols);

/* Debug files are sought here too, beside /usr/lib/debug and in the same layout. */
void symbols_add_debug_directory(struct symbols *symbols, const char *path);
/* How long a small binary may keep the worker busy at a time. The default is 30 s. */
void symbols_set_timeout(struct symbols *symbols, int milliseconds);

/*
 * Takes over @fd, which reads the mapped file (a memfd for the vDSO, whose path is "[vdso]").
 * @path is as process @pid sees it; debug files are sought under that process's root and ours.
 * The process may have exited.
 */
struct binary *symbols_add_binary(struct symbols *symbols, int fd, const char *path, pid_t pid);

/* The code of process @pid that no file backs, named from its perf map. Called once it is seen. */
struct binary *symbols_add_jit(struct symbols *symbols, pid_t pid, pid_t pid_in_namespace,
			       uid_t owner);

/* Frees all that is held for @binary, its descriptor included. */
void symbols_remove(struct symbols *symbols, struct binary *binary);

/* A struct iolat_table. A file that cannot be parsed gives a valid table with no rules. */
GBytes *symbols_unwind_table(struct symbols *symbols, struct binary *binary);

/*
 * Names a stack, innermost first, adding inlined and tail-calling functions. Returns an array of
 * struct frame that lasts until the next call on @symbols. Their offsets are link-time addresses.
 */
const GArray *symbols_name_stack(struct symbols *symbols, const struct raw_frame *frames,
				 size_t count);

/*
 * Names a recorded frame from a debug file found by its build ID, with no need of the binary.
 * Returns the frames that replace it, as symbols_name_stack() does, or null if nothing names it.
 */
const GArray *symbols_name_recorded(struct symbols *symbols, const struct frame *unnamed);

/* The Debian package of debug files for the binary at @path, or null if no package has it. */
char *symbols_debug_package(const char *path);
