/* SPDX-License-Identifier: GPL-2.0-only */
/* The two helper programs, which are this executable under other names. */
#pragma once

/* Answers the requests of symbols/protocol.h until the tool hangs up. Returns an exit status. */
int serve_requests(void);
/* Sends the tool a descriptor of the debug file that a debuginfod server has for @build_id. */
int download_debug_file(const char *build_id);
