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
	uint64_t offset; /* in the file, inside the instruction; for JIT code, the address */
};

[[nodiscard]] struct symbols *symbols_new(GError **error);
void symbols_free(struct symbols *symbols);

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
 * struct frame that lasts until the next call on @symbols.
 */
const GArray *symbols_name_stack(struct symbols *symbols, const struct raw_frame *frames,
				 size_t count);
