// SPDX-License-Identifier: GPL-2.0-only
#include "capture/places.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libmount.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "base/dictionary.h"
#include "capture/module.h"

constexpr guint MOST_CGROUPS = 16384;
constexpr char MOUNTS[] = "/proc/self/mountinfo";

struct places {
	int device;
	GHashTable *cgroups;
	int mounts_fd; /* polls true after a change */
	/* Null until needed. Mount points have a device, and the folders above them none. */
	struct dictionary *devices;
};

struct places *places_new(int device)
{
	struct places *places = g_new0(struct places, 1);

	places->device = device;
	places->cgroups = g_hash_table_new_full(g_direct_hash, g_direct_equal, nullptr, g_free);
	places->mounts_fd = open(MOUNTS, O_RDONLY | O_CLOEXEC);
	return places;
}

void places_free(struct places *places)
{
	if (!places)
		return;
	g_hash_table_unref(places->cgroups);
	g_clear_pointer(&places->devices, dictionary_free);
	close_descriptor(&places->mounts_fd);
	g_free(places);
}

void places_begin_drain(struct places *places)
{
	if (g_hash_table_size(places->cgroups) > MOST_CGROUPS)
		g_hash_table_remove_all(places->cgroups);
	if (poll(&(struct pollfd){ .fd = places->mounts_fd, .events = POLLPRI }, 1, 0) > 0)
		g_clear_pointer(&places->devices, dictionary_free);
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

static void add_mount(struct dictionary *devices, struct libmnt_fs *mount)
{
	const char *target = mnt_fs_get_target(mount);
	size_t length = strcmp(target, "/") ? strlen(target) : 0;
	g_autofree char *device = device_of(mount);

	for (size_t i = 0; i < length; i++)
		if (target[i] == '/')
			dictionary_add(devices, target, i);
	*(char **)dictionary_at(devices, target, length) = arena_string(&devices->arena, device);
}

static struct dictionary *read_mounts(void)
{
	struct dictionary *devices = dictionary_new(sizeof(char *));
	struct libmnt_table *table = mnt_new_table_from_file(MOUNTS);
	struct libmnt_iter *iterator = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *mount;

	while (table && !mnt_table_next_fs(table, iterator, &mount))
		add_mount(devices, mount);
	mnt_free_iter(iterator);
	mnt_unref_table(table);
	return devices;
}

/* By the text alone: a look at the path itself could hang, or mount something. */
const char *places_device(struct places *places, const char *path)
{
	const char *device = nullptr;
	uint32_t id;

	if (!places->devices)
		places->devices = read_mounts();
	for (const char *end = strchrnul(path, '/');
	     (id = dictionary_find(places->devices, path, (size_t)(end - path)));
	     end = strchrnul(end + 1, '/')) {
		device = *(char **)dictionary_payload(places->devices, id) ?: device;
		if (!*end)
			break;
	}
	return device;
}
