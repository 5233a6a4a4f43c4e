/* SPDX-License-Identifier: GPL-2.0-only */
/* One watch from start to end, which fills a store. It runs in the default GLib main context. */
#pragma once

#include "capture/request.h"
#include "store/writer.h"

typedef struct session Session;

struct session_listener {
	void (*on_interval)(void *data); /* the store has grown; may be null */
	void (*on_end)(void *data);	 /* the last interval is stored; may be null */
	void *data;
};

/* Checks the request and the module, so that a refusal comes before any file is made. */
[[nodiscard]] struct session *session_new(const struct watch_request *request, GError **error);
struct watch_description session_description(const struct session *session);

/* Attaches, prints the "watching" line and lets COMMAND run. */
[[nodiscard]] bool session_start(struct session *session, struct store_writer *writer,
				 struct session_listener listener, GError **error);

/* Runs the main context until the targets exit, the time is up, a signal or session_stop(). */
[[nodiscard]] bool session_run(struct session *session, GError **error);
void session_stop(struct session *session);

/* COMMAND's exit status if it ended by itself, or else 0. */
int session_exit_status(const struct session *session);
/* A COMMAND that still runs gets SIGTERM. */
void session_free(struct session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)
