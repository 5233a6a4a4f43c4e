/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening, with privileges, files at paths that a watched process may control. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* A root directory, shared by the processes that have it. It outlives them. */
struct root {
	int fd;
	uint32_t id;
	unsigned int users;
	uint64_t mount;
	uint64_t inode;
};

/* @roots holds those in use. Returns null if the process is gone. */
struct root *root_of_process(GPtrArray *roots, pid_t pid);
void root_release(GPtrArray *roots, struct root *root);

/*
 * Opens a regular file that starts as ELF does, or returns -1. No part of @path may be a symbolic
 * link unless @follow_links is set, and none leads out of @root.
 */
int open_elf_file(const struct root *root, const char *path, bool follow_links);
/* Opens a regular file that @owner or root owns, and that no link leads to, or returns -1. */
int open_owned_file(const struct root *root, const char *path, uid_t owner);
bool is_elf_file(int fd);

/* Holds a file without a descriptor, deleted or not. Closes @fd, unless it returns null. */
void *park_file(int fd);
/* Opens it again, which takes CAP_SYS_ADMIN, or returns -1. */
int open_parked_file(const void *parked);
void release_parked_file(void *parked);
