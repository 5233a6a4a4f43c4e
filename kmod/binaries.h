/* SPDX-License-Identifier: GPL-2.0-only */
/* The files whose code a watch has seen mapped, and their unwind tables. */
#ifndef IOLAT_KMOD_BINARIES_H
#define IOLAT_KMOD_BINARIES_H

#include <linux/kref.h>

#include "iolat_abi.h"
#include "iolat_unwind_table.h"

struct iolat_watch;
struct vm_area_struct;

/* It outlives its binary in /proc/iolat/stacks. */
struct iolat_binary_name {
	struct kref references;
	char path[];
};

/* A file that is rewritten in place is another binary. */
struct iolat_binary_identity {
	u64 device, inode, generation, size, modified;
};

struct iolat_binary {
	struct iolat_table *table; /* NULL until the tool has sent it */
	u64 frame_base;		   /* its ID, as a frame holds it */
	atomic_t users;		   /* mapped ranges */
	u32 last_used;		   /* an epoch's serial */

	struct hlist_node by_identity;
	struct iolat_binary_identity identity;
	struct list_head wanted;
	struct file *file; /* until the tool has opened it */
	const void *vdso;
	pid_t pid;
	struct iolat_binary_name *name;
};

struct iolat_binaries *iolat_binaries_new(void);
void iolat_binaries_free(struct iolat_binaries *binaries);

/* Adds a user. NULL if no file backs @vma, or an error if there is no room. */
struct iolat_binary *iolat_binary_of(struct iolat_watch *watch, struct vm_area_struct *vma,
				     pid_t pid);
void iolat_binary_put(struct iolat_watch *watch, struct iolat_binary *binary);

/* The rest need the watch's mutex. */
int iolat_binary_hand_out(struct iolat_watch *watch, struct iolat_binary_request *request,
			  struct file **file);
int iolat_binary_want(struct iolat_watch *watch, u64 address);
int iolat_binary_set_table(struct iolat_watch *watch, const struct iolat_table_upload *upload);
size_t iolat_binaries_table_bytes(struct iolat_watch *watch);

/* Frees the next binary after @id that nobody has mapped for long. Returns its ID, or 0. */
u32 iolat_binary_retire_next(struct iolat_watch *watch, u32 id);

/* Borrowed, or NULL. */
struct iolat_binary_name *iolat_binary_name(struct iolat_watch *watch, u32 id);
void iolat_binary_name_put(struct iolat_binary_name *name);

#endif
