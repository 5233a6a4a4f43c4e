/* SPDX-License-Identifier: GPL-2.0-only */
/* The tool's side of its helper processes. */
#pragma once

#include "symbols/protocol.h"

struct helper {
	bool is_running;
	int pidfd;
	int socket;
	int progress;
};

/* Starts the worker, and waits until it is in its sandbox. */
[[nodiscard]] bool worker_start(struct helper *worker, GError **error);
/* Returns the reply's payload, or null if the worker has died or took longer than @timeout_ms. */
GBytes *worker_ask(struct helper *worker, const struct message *request, int timeout_ms);
/* The ID of the binary that the worker turned to last. */
uint32_t worker_current_binary(const struct helper *worker);
/* Kills and reaps it, if it runs. */
void helper_stop(struct helper *helper);

/* Asks the debuginfod servers. Returns a descriptor or -1, and clears @reachable if they fail. */
int download_by_build_id(const char *build_id, bool *reachable);
