// SPDX-License-Identifier: GPL-2.0-only
#include "capture/places.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libmount.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "capture/module.h"

constexpr guint MOST_CGROUPS = 16384;
constexpr char MOUNTS[] = "/proc/self/mountinfo";

struct places {
	int device;
	GHashTable *cgroups;
	int mounts_fd;	     /* polls true after a change */
	GHashTable *devices; /* by mount point; null until needed */
	GString *prefix;
};

struct places *places_new(int device)
{
	struct places *places = g_new0(struct places, 1);

	places->device = device;
	places->cgroups = g_hash_table_new_full(g_direct_hash, g_direct_equal, nullptr, g_free);
	places->mounts_fd = open(MOUNTS, O_RDONLY | O_CLOEXEC);
	places->prefix = g_string_new(nullptr);
	return places;
}

void places_free(struct places *places)
{
	if (!places)
		return;
	g_hash_table_unref(places->cgroups);
	g_clear_pointer(&places->devices, g_hash_table_unref);
	g_string_free(places->prefix, true);
	close_descriptor(&places->mounts_fd);
	g_free(places);
}

void places_begin_drain(struct places *places)
{
	if (g_hash_table_size(places->cgroups) > MOST_CGROUPS)
		g_hash_table_remove_all(places->cgroups);
	if (poll(&(struct pollfd){ .fd = places->mounts_fd, .events = POLLPRI }, 1, 0) > 0)
		g_clear_pointer(&places->devices, g_hash_table_unref);
}

const char *places_cgroup(struct places *places, uint64_t id)
{
	char *path = g_hash_table_lookup(places->cgroups, GSIZE_TO_POINTER(id));

	if (path || !id)
		return path;

	struct iolat_cgroup_path request = { .id = id };

	if (ioctl(places->device, IOLAT_IOC_CGROUP_PATH, &request))
		path = g_strdup_printf("cgroup:%" PRIu64, id);
	else
		path = g_strdup(request.path);
	g_hash_table_insert(places->cgroups, GSIZE_TO_POINTER(id), path);
	return path;
}

/* The same name as the module gives an open file there. */
static char *device_of(struct libmnt_fs *mount)
{
	dev_t number = mnt_fs_get_devno(mount);
	g_autofree char *link =
		g_strdup_printf("/sys/dev/block/%u:%u", major(number), minor(number));
	g_autofree char *disk = g_file_read_link(link, nullptr);
	const char *source = mnt_fs_get_srcpath(mount) ?: "";
	const char *type = mnt_fs_get_fstype(mount) ?: "";

	/* btrfs has device numbers of its own. */
	if (!disk && g_str_has_prefix(source, "/dev/") && !strcmp(type, "btrfs"))
		disk = realpath(source, nullptr);
	return disk ? g_path_get_basename(disk) : g_strndup(type, strcspn(type, "."));
}

static GHashTable *read_mounts(void)
{
	GHashTable *devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct libmnt_table *table = mnt_new_table_from_file(MOUNTS);
	struct libmnt_iter *iterator = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *mount;

	while (table && !mnt_table_next_fs(table, iterator, &mount)) {
		const char *target = mnt_fs_get_target(mount);

		g_hash_table_insert(devices, g_strdup(strcmp(target, "/") ? target : ""),
				    device_of(mount));
	}
	mnt_free_iter(iterator);
	mnt_unref_table(table);
	return devices;
}

/* By the text alone: a look at the path itself could hang, or mount something. */
const char *places_device(struct places *places, const char *path)
{
	if (!places->devices)
		places->devices = read_mounts();

	char *prefix = g_string_assign(places->prefix, path)->str;
	const char *device;

	while (!(device = g_hash_table_lookup(places->devices, prefix)) && strrchr(prefix, '/'))
		*strrchr(prefix, '/') = '\0';
	return device;
}
