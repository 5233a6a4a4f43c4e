// SPDX-License-Identifier: GPL-2.0-only

#include <linux/blkdev.h>
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/namei.h>
#include <linux/net.h>
#include <linux/nsproxy.h>

#include "names.h"
#include "watch.h"

/* A rename anywhere makes a walk start again. After this many, it is taken as it came out. */
#define ATTEMPTS 4

static struct iolat_mount *mount_of(struct vfsmount *mount)
{
	return container_of(mount, struct iolat_mount, mount);
}

bool iolat_paths_usable(const struct path *path)
{
	struct iolat_mount head;
	struct path above = *path;
	bool usable;

	if (copy_from_kernel_nofault(&head, mount_of(path->mnt),
				     offsetof(struct iolat_mount, mount)))
		return false;
	path_get(&above);
	usable = !follow_up(&above) ?
			 head.parent == mount_of(path->mnt) :
			 head.parent == mount_of(above.mnt) && head.mountpoint == above.dentry;
	path_put(&above);
	return usable;
}

/* Under RCU, which keeps dentries, their names and mounts in memory. */
static char *prepend_path(char *start, char *at, const struct path *path, const struct path *root)
{
	struct iolat_mount *mount = mount_of(path->mnt);
	struct dentry *dentry = path->dentry;

	/* Each step but a mount point's takes a byte or more, so this only ends a torn walk. */
	for (int steps = 0; steps < IOLAT_PATH_SIZE; steps++) {
		struct dentry *parent = READ_ONCE(dentry->d_parent);
		const char *name;
		size_t length;

		if (dentry == root->dentry && &mount->mount == root->mnt)
			break;
		if (dentry == READ_ONCE(mount->mount.mnt_root)) {
			if (READ_ONCE(mount->parent) == mount)
				break;
			dentry = READ_ONCE(mount->mountpoint);
			mount = READ_ONCE(mount->parent);
			continue;
		}
		if (dentry == parent)
			break;
		/* A rename may change the length and the name apart, but a name always ends. */
		name = READ_ONCE(dentry->d_name.name);
		length = strnlen(name, READ_ONCE(dentry->d_name.len));
		if (at - start < length + sizeof("/..."))
			return memcpy(at - 3, "...", 3);
		at = memcpy(at - length, name, length);
		*--at = '/';
		dentry = parent;
	}
	return at;
}

/* The root is the empty string. */
static size_t write_path(char *to, const struct path *path, const struct path *root)
{
	char *end = to + IOLAT_LONGEST_NAME, *start;
	unsigned int sequence, attempt = 0;

	do {
		/* Not read_seqbegin(), which takes the lock on PREEMPT_RT. */
		sequence = raw_read_seqcount(&rename_lock.seqcount.seqcount);
		start = prepend_path(end - IOLAT_PATH_SIZE - sizeof("/..."), end, path, root);
	} while (
		((sequence & 1) || read_seqcount_retry(&rename_lock.seqcount.seqcount, sequence)) &&
		++attempt < ATTEMPTS);
	memmove(to, start, end - start);
	return end - start;
}

/* Under RCU. A racing chdir() may tear a pair, which gives a wrong name and nothing worse. */
static bool copy_directories(struct fs_struct *fs, struct path *root, struct path *working)
{
	if (fs) {
		root->mnt = READ_ONCE(fs->root.mnt);
		root->dentry = READ_ONCE(fs->root.dentry);
		working->mnt = READ_ONCE(fs->pwd.mnt);
		working->dentry = READ_ONCE(fs->pwd.dentry);
	}
	return fs;
}

static bool read_directories(struct task_struct *task, struct path *root, struct path *working)
{
	bool found;

	if (task == current)
		return copy_directories(task->fs, root, working);
	task_lock(task);
	found = copy_directories(task->fs, root, working);
	task_unlock(task);
	return found;
}

static struct iolat_file *begin_name(struct iolat_scratch *scratch, enum iolat_file_kind kind)
{
	struct iolat_file *named = memset(scratch->file, 0, sizeof(*named));

	named->kind = kind;
	return named;
}

static struct iolat_name end_name(struct iolat_file *named, size_t length, bool lasting)
{
	if (!length)
		named->name[length++] = '/';
	named->name[length++] = '\0';
	return (struct iolat_name){
		.key = { .bytes = named, .size = sizeof(*named) + length, .type = IOLAT_ITEM_FILE },
		.lasting = lasting,
	};
}

static bool is_terminal(unsigned int major)
{
	/* The last four are USB modems, USB serial ports, on-chip ports and hypervisor consoles. */
	return major == TTY_MAJOR || major == TTYAUX_MAJOR ||
	       (major >= UNIX98_PTY_SLAVE_MAJOR &&
		major < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT) ||
	       major == 166 || major == 188 || major == 204 || major == 229;
}

static enum iolat_file_kind kind_of(const struct inode *inode)
{
	if (inode->i_sb->s_magic == ANON_INODE_FS_MAGIC || S_ISFIFO(inode->i_mode))
		return IOLAT_FILE_STREAM;
	if (S_ISSOCK(inode->i_mode))
		return IOLAT_FILE_SOCKET;
	if (S_ISCHR(inode->i_mode))
		return is_terminal(imajor(inode)) ? IOLAT_FILE_STREAM : IOLAT_FILE_DEVICE;
	return IOLAT_FILE_STORED;
}

static void write_device(struct iolat_file *named, struct file *file)
{
	const struct inode *inode = file_user_inode(file);

	if (S_ISBLK(inode->i_mode) && !(file->f_mode & FMODE_PATH))
		snprintf(named->device, sizeof(named->device), "%pg",
			 I_BDEV(file->f_mapping->host));
	else /* The disk's name, or for a file system with none, its type. */
		strscpy(named->device, inode->i_sb->s_id, sizeof(named->device));
}

/* Such a file is in no directory. Its own d_dname() may take a lock. */
static int write_unlinked(char *to, struct file *file)
{
	const struct dentry *dentry = file_user_path(file)->dentry;
	const struct inode *inode = file_user_inode(file);
	const char *name = dentry->d_name.name;

	switch (inode->i_sb->s_magic) {
	case PIPEFS_MAGIC:
		return scnprintf(to, IOLAT_PATH_SIZE, "pipe:[%llu]", (u64)inode->i_ino);
	case ANON_INODE_FS_MAGIC:
		return scnprintf(to, IOLAT_PATH_SIZE, "anon_inode:%s", name);
	case TMPFS_MAGIC:
	case HUGETLBFS_MAGIC:
		return scnprintf(to, IOLAT_PATH_SIZE, "/%s", name);
	default:
		return scnprintf(to, IOLAT_PATH_SIZE, "%s:[%llu]", inode->i_sb->s_type->name,
				 (u64)inode->i_ino);
	}
}

struct iolat_name iolat_name_file(struct task_struct *task, struct file *file,
				  struct iolat_scratch *scratch)
{
	struct iolat_file *named = begin_name(scratch, kind_of(file_user_inode(file)));
	const struct path *path = file_user_path(file);
	struct socket *socket = sock_from_file(file);
	struct path root = {}, working;
	bool lasting = true;
	size_t length;

	write_device(named, file);
	rcu_read_lock();
	if (socket) {
		length = iolat_socket_name(named->name, socket, &lasting);
	} else if (path->dentry->d_op && path->dentry->d_op->d_dname && IS_ROOT(path->dentry) &&
		   path->dentry != path->mnt->mnt_root) {
		length = write_unlinked(named->name, file);
	} else {
		read_directories(task, &root, &working);
		length = write_path(named->name, path, &root);
	}
	rcu_read_unlock();
	return end_name(named, length, lasting);
}

struct iolat_name iolat_name_peer(struct file *file, struct sockaddr_storage *address, int length,
				  struct iolat_scratch *scratch)
{
	struct iolat_file *named = begin_name(scratch, IOLAT_FILE_SOCKET);

	write_device(named, file);
	length = iolat_socket_address(named->name, sock_from_file(file), address, length);
	return length ? end_name(named, length, false) : iolat_name_file(current, file, scratch);
}

/* Only a leading ".." is sure to mean the parent: any later one may follow a symbolic link. */
static size_t append_components(char *to, size_t length, const char *path)
{
	size_t real = length;

	while (*path) {
		size_t size = strchrnul(path, '/') - path;

		if (size == 2 && path[0] == '.' && path[1] == '.' && length == real) {
			while (length && to[--length] != '/')
				;
			real = length;
		} else if (size > 1 || (size && path[0] != '.')) {
			size = min(size, IOLAT_LONGEST_NAME - length - 1);
			to[length++] = '/';
			memcpy(to + length, path, size);
			length += size;
		}
		if (length >= IOLAT_LONGEST_NAME - 1)
			break;
		path += size + !!path[size];
	}
	return length;
}

struct iolat_name iolat_name_path(struct iolat_watch *watch, struct task_struct *task,
				  struct file *directory, struct iolat_scratch *scratch)
{
	struct iolat_file *named = begin_name(scratch, IOLAT_FILE_STORED);
	struct path root, working;
	size_t length = 0;

	if (task == current && task->nsproxy && task->nsproxy->mnt_ns == watch->mount_ns)
		named->flags = IOLAT_FILE_BY_PATH;
	rcu_read_lock();
	if (scratch->text[0] != '/' && read_directories(task, &root, &working))
		length = write_path(named->name, directory ? &directory->f_path : &working, &root);
	rcu_read_unlock();
	return end_name(named, append_components(named->name, length, scratch->text), false);
}
