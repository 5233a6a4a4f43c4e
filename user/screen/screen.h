/* SPDX-License-Identifier: GPL-2.0-only */
/* The interactive screen. It runs in the default GLib main context, which it never blocks. */
#pragma once

#include "query/view.h"
#include "store/store.h"

struct screen;

/* True if standard input and output are a terminal that can show it, and ours to use. */
bool screen_is_possible(void);

/*
 * Takes over the terminal. @store and @view must outlive the screen. @live says that the store
 * grows. @on_quit is called when the user leaves, on SIGINT and SIGTERM, and if the
 * terminal goes away.
 */
[[nodiscard]] struct screen *screen_new(struct store *store, const struct view *view, bool live,
					void (*on_quit)(void *data), void *data, GError **error);

/* Says that the store has grown. The screen follows soon, using at most a tenth of the time. */
void screen_refresh(struct screen *screen);

/* Gives the terminal back. */
void screen_free(struct screen *screen);
