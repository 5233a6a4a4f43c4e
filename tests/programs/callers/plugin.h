/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

/* Ends in a tail call of fdatasync. */
int plugin_sync(int fd);
/* Calls mkdir from a function that each build of the library names differently. */
int plugin_run(void);
