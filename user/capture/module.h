/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel module, through /dev/iolat. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "iolat_abi.h"

/* A descriptor, once the module's version is known to fit. Or -1. */
[[nodiscard]] int module_open(GError **error);

/* Sets @error for a request that failed with errno in a way that no user can cause. */
bool module_failed(const char *what, GError **error);

/* The running and finished watches, as struct iolat_status, by rising ID. */
GArray *module_list_watches(int device);

/* Closes it at the end of the scope, if it is not -1. */
void close_descriptor(const int *fd);
#define auto_close [[gnu::cleanup(close_descriptor)]]
