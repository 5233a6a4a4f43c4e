// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/jhash.h>
#include <linux/magic.h>
#include <linux/slab.h>

#include "binaries.h"
#include "names.h"
#include "watch.h"

#define SLOTS (IOLAT_MAX_BINARIES + 1)
/* A program that runs again within this many intervals finds its table still there. */
#define IDLE_EPOCHS 60
/* A stack made in a binary's last epoch must have been drained. */
#define IDLE_EPOCHS_IF_CROWDED 3

struct iolat_binaries {
	raw_spinlock_t lock;
	DECLARE_HASHTABLE(by_identity, 10);
	struct list_head wanted;
	u32 count, wanted_count;
	size_t table_bytes;
	DECLARE_BITMAP(taken, SLOTS);
	struct iolat_binary *by_id[SLOTS];
};

struct iolat_binaries *iolat_binaries_new(void)
{
	struct iolat_binaries *binaries = kvzalloc(sizeof(*binaries), GFP_KERNEL);

	if (binaries) {
		raw_spin_lock_init(&binaries->lock);
		INIT_LIST_HEAD(&binaries->wanted);
	}
	return binaries;
}

static void free_name(struct kref *references)
{
	kfree(container_of(references, struct iolat_binary_name, references));
}

void iolat_binary_name_put(struct iolat_binary_name *name)
{
	if (name)
		kref_put(&name->references, free_name);
}

static void release_binary(struct iolat_binary *binary)
{
	if (binary->file)
		fput(binary->file);
	kvfree(binary->table);
	iolat_binary_name_put(binary->name);
}

void iolat_binaries_free(struct iolat_binaries *binaries)
{
	unsigned long id;

	if (!binaries)
		return;
	for_each_set_bit(id, binaries->taken, SLOTS)
		release_binary(binaries->by_id[id]);
	kvfree(binaries);
}

static struct iolat_binary_identity identity_of(struct file *file)
{
	struct inode *inode = file_inode(file);
	struct timespec64 modified = inode_get_mtime(inode);

	return (struct iolat_binary_identity){
		.device = inode->i_sb->s_dev,
		.inode = inode->i_ino,
		.generation = inode->i_generation,
		.size = i_size_read(inode),
		.modified = timespec64_to_ns(&modified),
	};
}

static struct iolat_binary *add_binary(struct iolat_watch *watch, const struct iolat_binary *model,
				       u32 hash)
{
	struct iolat_binaries *binaries = watch->binaries;
	unsigned long id = find_next_zero_bit(binaries->taken, SLOTS, 1);
	struct iolat_binary *binary = id < SLOTS ? iolat_heap_alloc(watch, sizeof(*binary)) : NULL;

	if (!binary)
		return ERR_PTR(-ENOSPC);
	*binary = *model;
	binary->frame_base = (u64)id << IOLAT_OFFSET_BITS;
	if (binary->file)
		get_file(binary->file);
	hash_add(binaries->by_identity, &binary->by_identity, hash);
	list_add_tail(&binary->wanted, &binaries->wanted);
	/* Holders of the watch's mutex read this with no lock. */
	smp_store_release(&binaries->by_id[id], binary);
	__set_bit(id, binaries->taken);
	binaries->count++;
	binaries->wanted_count++;
	iolat_watch_announce(watch, IOLAT_NEWS_BINARY);
	return binary;
}

static struct iolat_binary *find_or_add_binary(struct iolat_watch *watch,
					       const struct iolat_binary *model)
{
	u32 hash = jhash(&model->identity, sizeof(model->identity), watch->seed);
	struct iolat_binary *binary;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->binaries->lock, flags);
	hash_for_each_possible(watch->binaries->by_identity, binary, by_identity, hash) {
		if (!memcmp(&binary->identity, &model->identity, sizeof(model->identity)))
			break;
	}
	binary = binary ?: add_binary(watch, model, hash);
	if (!IS_ERR(binary))
		atomic_inc(&binary->users);
	raw_spin_unlock_irqrestore(&watch->binaries->lock, flags);
	return binary;
}

struct iolat_binary *iolat_binary_of(struct iolat_watch *watch, struct vm_area_struct *vma,
				     pid_t pid)
{
	struct iolat_binary model = { .file = vma->vm_file, .pid = pid };
	size_t size;

	if (model.file) {
		struct inode *inode = file_inode(model.file);

		/* A memfd or shared memory that is written to is a JIT compiler's. */
		if (!S_ISREG(inode->i_mode) || (vma->vm_flags & VM_SHARED))
			return NULL;
		model.identity = identity_of(model.file);
		return find_or_add_binary(watch, &model);
	}
	model.vdso = iolat_arch_vdso(vma, &size);
	if (!model.vdso)
		return NULL;
	model.identity.inode = (unsigned long)model.vdso;
	model.identity.size = size;
	return find_or_add_binary(watch, &model);
}

void iolat_binary_put(struct iolat_watch *watch, struct iolat_binary *binary)
{
	WRITE_ONCE(binary->last_used, READ_ONCE(iolat_live(watch)->serial));
	atomic_dec_return(&binary->users);
}

static struct iolat_binary_name *new_name(const char *path)
{
	size_t size = strlen(path) + 1;
	struct iolat_binary_name *name = kmalloc(struct_size(name, path, size), GFP_KERNEL);

	if (name) {
		kref_init(&name->references);
		memcpy(name->path, path, size);
	}
	return name;
}

/* Not d_path(): a killed tool ends its watch when it no longer has a root directory. */
static struct iolat_binary_name *name_of(struct iolat_binary *binary)
{
	struct iolat_binary_name *name;
	struct iolat_scratch *scratch;
	const struct iolat_file *file;

	if (binary->vdso)
		return new_name("[vdso]");
	scratch = kvmalloc(sizeof(*scratch), GFP_KERNEL);
	if (!scratch)
		return NULL;
	file = iolat_name_file(current, binary->file, scratch).key.bytes;
	name = new_name(file->name);
	kvfree(scratch);
	return name;
}

static bool is_on_fuse(const struct inode *inode)
{
	return inode->i_sb->s_magic == FUSE_SUPER_MAGIC;
}

/*
 * FUSE keeps root out of a user's own mount, whose server could make it hang. An overlay would let
 * root in. The inode of a mapping's file is the one beneath the overlay, but a descriptor's is not.
 */
static int check_fuse(struct file *file)
{
	if (is_on_fuse(file_inode(file)))
		return file_permission(file, MAY_READ);
	return is_on_fuse(d_real_inode(file->f_path.dentry)) ? -EACCES : 0;
}

static struct file *open_again(struct file *mapped)
{
	int error = check_fuse(mapped);

	/* Without O_NONBLOCK, a lease on the file would hold up the tool. */
	return error ? ERR_PTR(error) :
		       dentry_open(file_user_path(mapped), O_RDONLY | O_LARGEFILE | O_NONBLOCK,
				   current_cred());
}

static int describe_binary(struct iolat_binary *binary, struct iolat_binary_request *request)
{
	size_t size;

	binary->name = binary->name ?: name_of(binary);
	if (!binary->name)
		return -ENOMEM;
	size = binary->vdso ? binary->identity.size : strlen(binary->name->path) + 1;
	if (size > request->size)
		return -ENOSPC;
	request->size = size;
	request->id = binary->frame_base >> IOLAT_OFFSET_BITS;
	request->pid = binary->pid;
	request->is_vdso = !!binary->vdso;
	/* Byte by byte, since hardened usercopy will not copy from the kernel's image. */
	for (size_t i = 0; i < size; i++) {
		const char *from = binary->vdso ?: binary->name->path;

		if (put_user(from[i], (char __user *)u64_to_user_ptr(request->buffer + i)))
			return -EFAULT;
	}
	return 0;
}

int iolat_binary_hand_out(struct iolat_watch *watch, struct iolat_binary_request *request,
			  struct file **file)
{
	struct iolat_binaries *binaries = watch->binaries;
	struct iolat_binary *binary;
	int error;

	raw_spin_lock_irq(&binaries->lock);
	binary = list_first_entry_or_null(&binaries->wanted, struct iolat_binary, wanted);
	raw_spin_unlock_irq(&binaries->lock);
	error = binary ? describe_binary(binary, request) : -ENOENT;
	if (error)
		return error;

	raw_spin_lock_irq(&binaries->lock);
	list_del_init(&binary->wanted);
	request->waiting = --binaries->wanted_count;
	raw_spin_unlock_irq(&binaries->lock);
	*file = ERR_PTR(-ENOENT);
	if (binary->file) {
		*file = open_again(binary->file);
		fput(binary->file);
		binary->file = NULL;
	}
	return 0;
}

int iolat_binary_want(struct iolat_watch *watch, u64 address)
{
	struct iolat_binary *binary = NULL;
	struct vm_area_struct *vma;

	if (mmap_read_lock_killable(current->mm))
		return -EINTR;
	vma = vma_lookup(current->mm, address);
	if (vma && (vma->vm_flags & VM_EXEC))
		binary = iolat_binary_of(watch, vma, task_tgid_nr_ns(current, watch->pid_ns));
	mmap_read_unlock(current->mm);
	if (IS_ERR_OR_NULL(binary))
		return PTR_ERR(binary) ?: -ENOENT;
	iolat_binary_put(watch, binary);
	return 0;
}

static struct iolat_binary *by_id(struct iolat_watch *watch, u32 id)
{
	return id < SLOTS ? READ_ONCE(watch->binaries->by_id[id]) : NULL;
}

int iolat_binary_set_table(struct iolat_watch *watch, const struct iolat_table_upload *upload)
{
	struct iolat_binary *binary = by_id(watch, upload->binary);
	struct iolat_table *table;

	if (!binary)
		return -ENOENT;
	if (binary->table)
		return -EEXIST;
	if (upload->size < sizeof(*table))
		return -ENOEXEC;
	/* A table with no rows is always taken, since it ends the wait for one. */
	if (upload->size > IOLAT_MAX_TABLE_BYTES ||
	    (upload->size > SZ_128 &&
	     watch->binaries->table_bytes + upload->size > IOLAT_MAX_TABLES_BYTES))
		return -E2BIG;
	table = vmemdup_user(u64_to_user_ptr(upload->table), upload->size);
	if (IS_ERR(table))
		return PTR_ERR(table);
	if (!iolat_table_valid(table, upload->size)) {
		kvfree(table);
		return -ENOEXEC;
	}
	watch->binaries->table_bytes += upload->size;
	/* Walks read this with no lock. */
	smp_store_release(&binary->table, table);
	return 0;
}

size_t iolat_binaries_table_bytes(struct iolat_watch *watch)
{
	return READ_ONCE(watch->binaries->table_bytes);
}

static bool unlist_if_idle(struct iolat_watch *watch, u32 id)
{
	struct iolat_binaries *binaries = watch->binaries;
	struct iolat_binary *binary = by_id(watch, id);
	bool crowded, idle;

	if (!binary || atomic_read(&binary->users))
		return false;
	raw_spin_lock_irq(&binaries->lock);
	crowded = binaries->count > SLOTS / 2 || binaries->table_bytes > IOLAT_MAX_TABLES_BYTES / 2;
	idle = !atomic_read_acquire(&binary->users) && list_empty(&binary->wanted) &&
	       watch->live->serial - binary->last_used >
		       (crowded ? IDLE_EPOCHS_IF_CROWDED : IDLE_EPOCHS);
	if (idle) {
		hash_del(&binary->by_identity);
		binaries->by_id[id] = NULL;
		__clear_bit(id, binaries->taken);
		binaries->count--;
	}
	raw_spin_unlock_irq(&binaries->lock);
	return idle;
}

u32 iolat_binary_retire_next(struct iolat_watch *watch, u32 id)
{
	struct iolat_binaries *binaries = watch->binaries;

	while ((id = find_next_bit(binaries->taken, SLOTS, id + 1)) < SLOTS) {
		struct iolat_binary *binary = by_id(watch, id);

		if (!unlist_if_idle(watch, id))
			continue;
		if (binary->table)
			binaries->table_bytes -= iolat_table_size(binary->table);
		release_binary(binary);
		iolat_heap_free(watch, binary, sizeof(*binary));
		return id;
	}
	return 0;
}

struct iolat_binary_name *iolat_binary_name(struct iolat_watch *watch, u32 id)
{
	struct iolat_binary *binary = by_id(watch, id);

	if (!binary)
		return NULL;
	binary->name = binary->name ?: name_of(binary);
	return binary->name;
}
