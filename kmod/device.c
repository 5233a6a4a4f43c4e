// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cgroup.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nsproxy.h>

#include "device.h"
#include "drain.h"
#include "history.h"
#include "targets.h"

struct opened {
	struct mutex mutex;
	struct iolat_watch *watch;
};

union argument {
	struct iolat_version version;
	struct iolat_create create;
	struct iolat_target target;
	struct iolat_binary_request binary;
	struct iolat_table_upload table;
	struct iolat_seal seal;
	struct iolat_read read;
	struct iolat_status status;
	u32 number;
	u64 address;
};

static int create(struct file *file, struct iolat_create *request)
{
	struct opened *opened = file->private_data;
	struct iolat_watch *watch;

	mutex_lock(&opened->mutex);
	watch = opened->watch ? ERR_PTR(-EBADFD) : iolat_watch_create(request, file);
	if (!IS_ERR(watch)) /* Other requests on this file read it with no lock. */
		smp_store_release(&opened->watch, watch);
	mutex_unlock(&opened->mutex);
	return PTR_ERR_OR_ZERO(watch);
}

static int list(struct iolat_status *status)
{
	struct iolat_status found = {};
	struct iolat_finished *finished;
	struct iolat_watch *watch;

	mutex_lock(&iolat_watches_mutex);
	iolat_for_each_watch(watch) {
		if (watch->id >= status->id && !found.id)
			found = iolat_watch_status(watch);
	}
	list_for_each_entry(finished, &iolat_history, link) {
		if (finished->status.id >= status->id &&
		    (!found.id || finished->status.id < found.id))
			found = finished->status;
	}
	mutex_unlock(&iolat_watches_mutex);
	*status = found;
	return found.id ? 0 : -ENOENT;
}

static int stop_watch(u32 id)
{
	struct iolat_watch *watch;
	int error = -ENOENT;

	mutex_lock(&iolat_watches_mutex);
	iolat_for_each_watch(watch) {
		if (watch->id == id) {
			iolat_watch_announce(watch, IOLAT_NEWS_STOP);
			error = 0;
		}
	}
	mutex_unlock(&iolat_watches_mutex);
	return error;
}

static int clear(void)
{
	mutex_lock(&iolat_watches_mutex);
	iolat_history_clear();
	mutex_unlock(&iolat_watches_mutex);
	return 0;
}

static int cgroup_path_of(struct iolat_cgroup_path __user *request)
{
	struct cgroup *cgroup;
	char *path;
	int error;
	u64 id;

	if (get_user(id, &request->id))
		return -EFAULT;
	cgroup = cgroup_get_from_id(id);
	if (IS_ERR_OR_NULL(cgroup))
		return -ENOENT;
	path = kzalloc(sizeof(request->path), GFP_KERNEL);
	error = path ? cgroup_path_ns(cgroup, path, sizeof(request->path),
				      current->nsproxy->cgroup_ns) :
		       -ENOMEM;
	if (error >= 0)
		error = copy_to_user(request->path, path, sizeof(request->path)) ? -EFAULT : 0;
	kfree(path);
	cgroup_put(cgroup);
	return error;
}

static int next_binary(struct iolat_watch *watch, struct iolat_binary_request *request)
{
	int fd = get_unused_fd_flags(O_CLOEXEC), error;
	struct file *file;

	if (fd < 0)
		return fd;
	error = iolat_binary_hand_out(watch, request, &file);
	if (error || IS_ERR(file)) {
		put_unused_fd(fd);
		request->fd = error ?: PTR_ERR(file);
		return error;
	}
	fd_install(fd, file);
	request->fd = fd;
	return 0;
}

static int serve_watch(struct iolat_watch *watch, unsigned int command, union argument *argument)
{
	switch (command) {
	case IOLAT_IOC_TARGET:
		return iolat_target_add(watch, &argument->target);
	case IOLAT_IOC_NEXT_BINARY:
		return next_binary(watch, &argument->binary);
	case IOLAT_IOC_TABLE:
		return iolat_binary_set_table(watch, &argument->table);
	case IOLAT_IOC_WANT:
		return iolat_binary_want(watch, argument->address);
	case IOLAT_IOC_NEWS:
		argument->number = iolat_watch_take_news(watch);
		return 0;
	case IOLAT_IOC_SEAL:
		return iolat_drain_seal(watch->drain, &argument->seal);
	case IOLAT_IOC_READ:
		return iolat_drain_read(watch->drain, &argument->read);
	case IOLAT_IOC_RELEASE:
		return iolat_drain_release(watch->drain);
	default:
		return -ENOTTY;
	}
}

static int serve(struct file *file, unsigned int command, union argument *argument)
{
	struct opened *opened = file->private_data;
	struct iolat_watch *watch = READ_ONCE(opened->watch);
	int error;

	switch (command) {
	case IOLAT_IOC_VERSION:
		argument->version = (struct iolat_version){ IOLAT_ABI_MAJOR, IOLAT_ABI_MINOR };
		return 0;
	case IOLAT_IOC_CREATE:
		return create(file, &argument->create);
	case IOLAT_IOC_LIST:
		return list(&argument->status);
	case IOLAT_IOC_STOP:
		return stop_watch(argument->number);
	case IOLAT_IOC_CLEAR:
		return clear();
	}
	if (!watch)
		return -EBADFD;
	if (mutex_lock_killable(&watch->mutex))
		return -EINTR;
	error = serve_watch(watch, command, argument);
	mutex_unlock(&watch->mutex);
	return error;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	void __user *user = (void __user *)address;
	size_t size = _IOC_SIZE(command);
	union argument argument;
	int error;

	/* A descriptor that is passed on or inherited gives no rights. */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (command == IOLAT_IOC_CGROUP_PATH)
		return cgroup_path_of(user);
	if (_IOC_TYPE(command) != IOLAT_IOC_MAGIC || size > sizeof(argument))
		return -ENOTTY;
	memset(&argument, 0, sizeof(argument));
	if ((_IOC_DIR(command) & _IOC_WRITE) && copy_from_user(&argument, user, size))
		return -EFAULT;
	error = serve(file, command, &argument);
	if (!error && (_IOC_DIR(command) & _IOC_READ) && copy_to_user(user, &argument, size))
		return -EFAULT;
	return error;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct opened *opened;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	opened = kzalloc(sizeof(*opened), GFP_KERNEL);
	if (!opened)
		return -ENOMEM;
	mutex_init(&opened->mutex);
	file->private_data = opened;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct opened *opened = file->private_data;

	if (opened->watch)
		iolat_watch_destroy(opened->watch);
	kfree(opened);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "iolat",
	.mode = 0600,
	.fops = &device_operations,
};

int __init iolat_device_init(void)
{
	return misc_register(&device);
}

void iolat_device_exit(void)
{
	misc_deregister(&device);
}
