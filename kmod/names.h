/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of files. Each function builds an item's key in a scratch buffer, and takes no lock. */
#ifndef IOLAT_KMOD_NAMES_H
#define IOLAT_KMOD_NAMES_H

#include <linux/fs.h>
#include <linux/socket.h>

#include "epoch.h"
#include "scratch.h"

struct socket;

struct iolat_name {
	struct iolat_key key;
	bool lasting; /* only a rename changes it */
};

/* Whether the kernel's mounts are laid out as compat.h says. @path is below a mount point. */
bool iolat_paths_usable(const struct path *path);

/* As @task sees it. The caller keeps @file alive. A task that is not current may sleep on RT. */
struct iolat_name iolat_name_file(struct task_struct *task, struct file *file,
				  struct iolat_scratch *scratch);

/* A socket that is being connected to @address. */
struct iolat_name iolat_name_peer(struct file *file, struct sockaddr_storage *address, int length,
				  struct iolat_scratch *scratch);

/* scratch->text from @directory, or with NULL from the task's working directory. */
struct iolat_name iolat_name_path(struct iolat_watch *watch, struct task_struct *task,
				  struct file *directory, struct iolat_scratch *scratch);

/* These write at most IOLAT_PATH_SIZE bytes, and return the length. */
int iolat_socket_name(char *to, struct socket *socket, bool *lasting);
int iolat_socket_address(char *to, struct socket *socket, struct sockaddr_storage *address,
			 int length);

#endif
