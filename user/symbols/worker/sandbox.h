/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

#include <sys/types.h>

constexpr uid_t NOBODY = 65534;

/* If this process is root's, it becomes @uid's. Either way it can never gain privileges. */
[[nodiscard]] bool drop_privileges(uid_t uid, gid_t gid);
/* Leaves this process its descriptors and some memory. It can open, run and signal nothing. */
[[nodiscard]] bool enter_sandbox(void);
