// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/socket.h>

#include "files.h"
#include "user_memory.h"

#define FEWEST_DESCRIPTORS 16
#define MOST_DESCRIPTORS \
	rounddown_pow_of_two(IOLAT_LARGEST_ALLOCATION / sizeof(struct iolat_descriptor))

struct iolat_item *iolat_file_intern(struct iolat_epoch *epoch, struct iolat_name name,
				     enum iolat_need need)
{
	const struct iolat_file *file = name.key.bytes;

	return iolat_intern(epoch, &name.key, need) ?: epoch->watch->folded_files[file->kind];
}

static struct iolat_descriptor *slot_for(struct iolat_thread *thread, u32 fd)
{
	u32 size = roundup_pow_of_two(clamp_t(u32, fd + 1, FEWEST_DESCRIPTORS, MOST_DESCRIPTORS));
	struct iolat_descriptor *table;

	if (size - 1 > thread->descriptor_mask) {
		table = iolat_epoch_alloc(thread->epoch, size * sizeof(*table), IOLAT_NEED_SPEED);
		if (table) {
			thread->descriptors = memset(table, 0, size * sizeof(*table));
			thread->descriptor_mask = size - 1;
		}
	}
	return thread->descriptor_mask ? &thread->descriptors[fd & thread->descriptor_mask] : NULL;
}

struct iolat_item *iolat_file_of_fd(struct iolat_thread *thread, u32 fd, enum iolat_need need)
{
	struct iolat_item *item = iolat_file_cached(thread, fd);
	struct iolat_descriptor *slot;
	u32 renames = iolat_renames();
	struct iolat_name name;
	struct file *file;

	file = item ? NULL : fget_raw(fd);
	if (!file)
		return item;
	/* The name must be at least as new as the count of renames. */
	smp_rmb();
	name = iolat_name_file(current, file, iolat_scratch());
	item = iolat_file_intern(thread->epoch, name, need);
	slot = name.lasting && item->epoch != IOLAT_EPOCH_NONE ? slot_for(thread, fd) : NULL;
	if (slot) {
		*slot = (struct iolat_descriptor){
			.inode = file_inode(file),
			.dentry = file->f_path.dentry,
			.mount = file->f_path.mnt,
			.operations = file->f_op,
			.number = file_inode(file)->i_ino,
			.generation = file_inode(file)->i_generation,
			.renames = renames,
			.name = item,
		};
	}
	fput(file);
	return item;
}

void iolat_file_forget(struct iolat_thread *thread, u32 fd)
{
	if (thread->descriptor_mask)
		thread->descriptors[fd & thread->descriptor_mask].inode = NULL;
}

static int fd_of(const struct iolat_call *call, struct pt_regs *regs)
{
	return call->fd_arg ? (int)iolat_argument(call, regs, call->fd_arg) : AT_FDCWD;
}

static struct iolat_item *file_of_path(struct iolat_thread *thread, const struct iolat_call *call,
				       struct pt_regs *regs, long result, enum iolat_need need)
{
	u64 address = iolat_argument(call, regs, call->path_arg);
	struct iolat_scratch *scratch = iolat_scratch();
	struct file *directory = NULL;
	int fd = fd_of(call, regs);
	struct iolat_item *item;

	if (!address || (call->role == IOLAT_ROLE_CHDIR && !result))
		scratch->text[0] = '\0';
	else if (iolat_read_string(scratch->text, address, sizeof(scratch->text)) < 0)
		return NULL;
	/* This is how fstat() and futimens() reach the kernel. */
	if (!scratch->text[0] && fd != AT_FDCWD)
		return iolat_file_of_fd(thread, fd, need);
	if (!scratch->text[0] && result)
		return NULL;
	if (scratch->text[0] != '/' && fd != AT_FDCWD) {
		directory = fget_raw(fd);
		if (!directory)
			return NULL;
	}
	item = iolat_file_intern(thread->epoch,
				 iolat_name_path(thread->watch, current, directory, scratch), need);
	if (directory)
		fput(directory);
	return item;
}

/* A refused connection leaves no address in its socket. */
static struct iolat_item *file_of_peer(struct iolat_thread *thread, const struct iolat_call *call,
				       struct pt_regs *regs, enum iolat_need need)
{
	struct sockaddr_storage address = {};
	u32 length = min_t(u32, iolat_argument(call, regs, 3), sizeof(address));
	struct iolat_item *item;
	struct file *file;

	if (copy_from_user_nofault(&address, u64_to_user_ptr(iolat_argument(call, regs, 2)),
				   length))
		return NULL;
	file = fget(fd_of(call, regs));
	if (!file)
		return NULL;
	item = iolat_file_intern(thread->epoch,
				 iolat_name_peer(file, &address, length, iolat_scratch()), need);
	fput(file);
	return item;
}

struct iolat_item *iolat_file_at_exit(struct iolat_thread *thread, const struct iolat_call *call,
				      struct pt_regs *regs, long result, enum iolat_need need)
{
	struct iolat_item *item = NULL;

	if (call->role == IOLAT_ROLE_CONNECT) {
		iolat_file_forget(thread, fd_of(call, regs));
		if (result)
			return file_of_peer(thread, call, regs, need);
		return iolat_file_of_fd(thread, fd_of(call, regs), need);
	}
	/* With links resolved, so that the open shares its file with the reads that follow. */
	if (call->role == IOLAT_ROLE_OPEN && result >= 0) {
		iolat_file_forget(thread, result);
		item = iolat_file_of_fd(thread, result, need);
	}
	return item || !call->path_arg ? item : file_of_path(thread, call, regs, result, need);
}

static struct file *get_remote_file(struct task_struct *task, u32 fd)
{
	struct file *file = NULL;

	task_lock(task);
	if (task->files) {
		spin_lock(&task->files->file_lock);
		file = files_lookup_fd_locked(task->files, fd);
		if (file)
			get_file(file);
		spin_unlock(&task->files->file_lock);
	}
	task_unlock(task);
	return file;
}

struct iolat_item *iolat_file_of_remote_call(struct iolat_watch *watch, struct task_struct *task,
					     struct mm_struct *mm, const struct iolat_call *call,
					     struct pt_regs *regs, struct iolat_scratch *scratch)
{
	struct file *file = get_remote_file(task, fd_of(call, regs));
	struct iolat_name name = {};
	size_t length = 0;

	if (call->path_arg) {
		length = iolat_read_remote(mm, scratch->text,
					   iolat_argument(call, regs, call->path_arg),
					   sizeof(scratch->text) - 1);
	}
	scratch->text[length] = '\0';
	if (scratch->text[0])
		name = iolat_name_path(watch, task, file, scratch);
	else if (file)
		name = iolat_name_file(task, file, scratch);
	if (file)
		fput(file);
	return name.key.bytes ? iolat_item_clone(&name.key) : NULL;
}
