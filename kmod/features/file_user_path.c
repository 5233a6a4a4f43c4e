// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>

void *feature[] = { file_user_path, file_user_inode };
