// SPDX-License-Identifier: GPL-2.0-only
#include "capture/targets.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>

#include "base/error.h"
#include "capture/module.h"

constexpr char CGROUP_ROOT[] = "/sys/fs/cgroup";

static char *describe_pid(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/comm", pid);
	g_autofree char *comm = nullptr;

	if (!g_file_get_contents(path, &comm, nullptr, nullptr))
		return g_strdup_printf("PID %d", pid);
	return g_strdup_printf("PID %d (%s)", pid, g_strchomp(comm));
}

char *targets_describe(const struct watch_request *request)
{
	g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(1, g_free, true);

	if (request->command)
		g_ptr_array_add(parts, g_strjoinv(" ", request->command));
	for (guint i = 0; i < request->pids->len; i++)
		g_ptr_array_add(parts, describe_pid(g_array_index(request->pids, pid_t, i)));
	if (request->comm)
		g_ptr_array_add(parts, g_strconcat("processes named ", request->comm, nullptr));
	if (request->cgroup)
		g_ptr_array_add(parts, g_strconcat("cgroup ", request->cgroup, nullptr));
	if (request->all)
		g_ptr_array_add(parts, g_strdup("all processes"));
	return g_strjoinv(", ", (char **)parts->pdata);
}

static bool add(int device, const struct iolat_target *target, GError **error)
{
	if (!ioctl(device, IOLAT_IOC_TARGET, target))
		return true;
	if (errno == ESRCH)
		return fail(error, "there is no running process with PID %d; 'ps -e' lists them",
			    target->pid);
	if (errno == EOPNOTSUPP)
		return fail(error,
			    "PID %d is a kernel thread, which makes no system calls; name a "
			    "program's PID",
			    target->pid);
	if (errno == ENOSPC)
		return fail(error, "a watch takes at most %d threads; name fewer processes",
			    IOLAT_MAX_THREADS);
	return module_failed("watch that target", error);
}

bool targets_add_pid(int device, pid_t pid, uint32_t flags, GError **error)
{
	return add(device,
		   &(struct iolat_target){ .kind = IOLAT_TARGET_PID, .flags = flags, .pid = pid },
		   error);
}

static int open_if_cgroup(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd >= 0 && !fstatfs(fd, &system) && system.f_type == CGROUP2_SUPER_MAGIC)
		return fd;
	close_descriptor(&fd);
	return -1;
}

/* A directory, or a path as /proc/PID/cgroup gives it. */
static bool add_cgroup(int device, const char *path, uint32_t flags, GError **error)
{
	g_autofree char *below_root = g_build_filename(CGROUP_ROOT, path, nullptr);
	auto_close int fd = open_if_cgroup(path);

	if (fd < 0)
		fd = open_if_cgroup(below_root);
	if (fd < 0)
		return fail(error, "there is no cgroup v2 '%s'; name a directory below %s", path,
			    CGROUP_ROOT);
	return add(device,
		   &(struct iolat_target){
			   .kind = IOLAT_TARGET_CGROUP, .flags = flags, .cgroup_fd = fd },
		   error);
}

bool targets_add(int device, const struct watch_request *request, uint32_t flags, GError **error)
{
	struct iolat_target named = { .kind = IOLAT_TARGET_COMM, .flags = flags };

	for (guint i = 0; i < request->pids->len; i++) {
		if (!targets_add_pid(device, g_array_index(request->pids, pid_t, i), flags, error))
			return false;
	}
	/* The kernel cuts a process's name at the same length. */
	g_strlcpy(named.comm, request->comm ?: "", sizeof(named.comm));
	return (!request->comm || add(device, &named, error)) &&
	       (!request->cgroup || add_cgroup(device, request->cgroup, flags, error)) &&
	       (!request->all ||
		add(device, &(struct iolat_target){ .kind = IOLAT_TARGET_ALL, .flags = flags },
		    error));
}
