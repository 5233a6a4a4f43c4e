/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the module what to watch. */
#pragma once

#include "capture/request.h"

/* Words for the report, such as "PID 12 (nginx)". */
char *targets_describe(const struct watch_request *request);

/* @flags are the module's IOLAT_TARGET_*. Neither touches COMMAND. */
[[nodiscard]] bool targets_add(int device, const struct watch_request *request, uint32_t flags,
			       GError **error);
[[nodiscard]] bool targets_add_pid(int device, pid_t pid, uint32_t flags, GError **error);
