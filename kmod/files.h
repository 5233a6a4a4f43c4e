/* SPDX-License-Identifier: GPL-2.0-only */
/* The file that a call is counted under. */
#ifndef IOLAT_KMOD_FILES_H
#define IOLAT_KMOD_FILES_H

#include <linux/fdtable.h>

#include "names.h"
#include "threads.h"

/*
 * A descriptor's name, and enough of its file to tell that it is still the same. It holds no
 * reference, since that would delay the file's close. Freed addresses are soon used again, which
 * the inode's number and generation catch. Anonymous files share an inode, and differ in f_op.
 */
struct iolat_descriptor {
	const struct inode *inode;
	const struct dentry *dentry;
	const struct vfsmount *mount;
	const struct file_operations *operations;
	u64 number;
	u32 generation, renames;
	struct iolat_item *name;
};

static __always_inline u32 iolat_renames(void)
{
	return READ_ONCE(rename_lock.seqcount.seqcount.sequence);
}

/*
 * The thread's caches hold, and preemption is off. With no reference the struct file may be given
 * to another meanwhile, so this only compares what it finds there.
 */
static __always_inline struct iolat_item *iolat_file_cached(struct iolat_thread *thread, u32 fd)
{
	const struct iolat_descriptor *known = thread->descriptors + (fd & thread->descriptor_mask);
	const struct fdtable *table = rcu_dereference_raw(current->files->fdt);
	const struct file *file;

	if (unlikely(fd >= table->max_fds))
		return NULL;
	file = rcu_dereference_raw(table->fd[array_index_nospec(fd, table->max_fds)]);
	if (likely(file && READ_ONCE(file->f_path.dentry) == known->dentry &&
		   READ_ONCE(file->f_path.mnt) == known->mount &&
		   READ_ONCE(file->f_op) == known->operations &&
		   READ_ONCE(file->f_inode) == known->inode && known->inode &&
		   known->inode->i_ino == known->number &&
		   known->inode->i_generation == known->generation &&
		   known->renames == iolat_renames()))
		return known->name;
	return NULL;
}

/* These are for the current thread, after iolat_thread_epoch(). NULL is no file. */
struct iolat_item *iolat_file_of_fd(struct iolat_thread *thread, u32 fd, enum iolat_need need);
void iolat_file_forget(struct iolat_thread *thread, u32 fd);
/* For a call that has returned: its path, or what it opened or connected to. */
struct iolat_item *iolat_file_at_exit(struct iolat_thread *thread, const struct iolat_call *call,
				      struct pt_regs *regs, long result, enum iolat_need need);

/* The folded file of its kind if memory is short. */
struct iolat_item *iolat_file_intern(struct iolat_epoch *epoch, struct iolat_name name,
				     enum iolat_need need);

/* A clone, or NULL, for another thread's call under way. It may sleep. */
struct iolat_item *iolat_file_of_remote_call(struct iolat_watch *watch, struct task_struct *task,
					     struct mm_struct *mm, const struct iolat_call *call,
					     struct pt_regs *regs, struct iolat_scratch *scratch);

static inline enum iolat_file_kind iolat_kind_of(const struct iolat_item *file)
{
	return file ? ((const struct iolat_file *)iolat_key_of(file))->kind : IOLAT_FILE_NONE;
}

#endif
