/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording as a file: how it is made, recognised and opened without trusting it. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/*
 * Makes an empty file for SQLite to fill, and returns its descriptor. For a pipe or a device it
 * sets @stream and returns what is there.
 */
[[nodiscard]] int file_create(const char *path, bool overwrite, bool *stream, GError **error);

/* Returns SQLite's status. */
int file_connect(const char *path, int flags, sqlite3 **database);

/* A connection that reads the recording at @path, inside one transaction. */
[[nodiscard]] sqlite3 *file_open(const char *path, GError **error);

/* Returns false. */
bool file_damaged(const char *path, const char *detail, GError **error);
