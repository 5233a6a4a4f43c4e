/* SPDX-License-Identifier: GPL-2.0-only */
/* The address that `serve` listens on. */
#pragma once

#include <glib.h>

#define DEFAULT_ADDRESS "127.0.0.1"
#define DEFAULT_PORT "9742"

/*
 * Takes ADDRESS:PORT, with an IPv6 address in brackets, or either part alone. Returns a listening
 * socket, or -1.
 */
[[nodiscard]] int listen_on(const char *where, GError **error);

/* ADDRESS:PORT, with the port that the kernel chose if it was zero. Allocated. */
char *listening_address(int socket);
