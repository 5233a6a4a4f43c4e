/* SPDX-License-Identifier: GPL-2.0-only */
/* The person behind sudo. */
#pragma once

#include <sys/types.h>

/* True if this is root, run through sudo by somebody else. */
bool sudo_user(uid_t *uid, gid_t *gid);

/* Gives a new file mode 0600 and to that person, as far as its file system allows. */
void give_to_user(int fd);

/* Turns root for good into that person, or else into @otherwise, or if that is root, nobody. */
[[nodiscard]] bool leave_root(uid_t otherwise);
