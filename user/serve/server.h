/* SPDX-License-Identifier: GPL-2.0-only */
/* The tool's side of the HTTP process, which it answers from the default GLib main context. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct server Server;

struct server_source {
	void (*write_page)(FILE *out, void *data);
	void (*on_death)(void *data); /* the HTTP process has ended */
	void *data;
};

/* It forks, so call it before there are threads or secrets. @where is as for listen_on(). */
[[nodiscard]] struct server *server_new(const char *where, struct server_source source,
					GError **error);
void server_free(struct server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

const char *server_address(const struct server *server);
/* The page is written when it is asked for, and then kept until this is called. */
void server_page_changed(struct server *server);
