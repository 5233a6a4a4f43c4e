// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>

void *feature = inode_get_mtime;
