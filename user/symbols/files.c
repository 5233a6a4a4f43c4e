// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/files.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each holds a descriptor. A process past this has its debug files sought in our root alone. */
static constexpr size_t MAX_ROOTS = 256;

struct root *root_of_process(GPtrArray *roots, pid_t pid)
{
	static uint32_t last_id;
	g_autofree char *path = pid ? g_strdup_printf("/proc/%d/root", pid) : g_strdup("/");
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct root *root = nullptr;
	struct statx status = {};

	if (fd < 0)
		return nullptr;
	bool is_known = !statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status);

	for (size_t i = 0; is_known && !root && i < roots->len; i++) {
		struct root *other = roots->pdata[i];

		if (other->mount == status.stx_mnt_id && other->inode == status.stx_ino)
			root = other;
	}
	if (is_known && !root && roots->len < MAX_ROOTS) {
		root = g_new(struct root, 1);
		*root = (struct root){ g_steal_fd(&fd), ++last_id, 0, status.stx_mnt_id,
				       status.stx_ino };
		g_ptr_array_add(roots, root);
	}
	if (fd >= 0)
		close(fd);
	if (root)
		root->users++;
	return root;
}

void root_release(GPtrArray *roots, struct root *root)
{
	if (!root || --root->users)
		return;
	g_ptr_array_remove_fast(roots, root);
	close(root->fd);
	g_free(root);
}

static int open_for_reading(const char *path)
{
	/* A lease on the file would otherwise hold the call up. */
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* Opening a FIFO waits and opening a device may act, so the kind is checked on a bare handle. */
static int open_regular(const struct root *root, const char *path, bool follow_links,
			struct stat *status)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS |
			   (follow_links ? 0 : RESOLVE_NO_SYMLINKS),
	};
	int handle = root ? (int)syscall(SYS_openat2, root->fd, path, &how, sizeof(how)) : -1;
	int fd = -1;

	if (handle < 0)
		return -1;
	/* The files of /proc, some of which block a reader, all claim to be empty. */
	if (!fstat(handle, status) && S_ISREG(status->st_mode) && status->st_size) {
		g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", handle);

		fd = open_for_reading(link);
	}
	close(handle);
	return fd;
}

static int keep_if(bool wanted, int fd)
{
	if (!wanted)
		close(fd);
	return wanted ? fd : -1;
}

bool is_elf_file(int fd)
{
	struct stat status;
	char magic[SELFMAG];

	return !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size >= SELFMAG &&
	       pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

int open_elf_file(const struct root *root, const char *path, bool follow_links)
{
	struct stat status;
	int fd = open_regular(root, path, follow_links, &status);

	return fd < 0 ? -1 : keep_if(is_elf_file(fd), fd);
}

int open_owned_file(const struct root *root, const char *path, uid_t owner)
{
	struct stat status;
	int fd = open_regular(root, path, false, &status);

	if (fd < 0)
		return -1;
	return keep_if(status.st_nlink == 1 && (status.st_uid == owner || !status.st_uid), fd);
}

void *park_file(int fd)
{
	void *page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, fd, 0);

	if (page == MAP_FAILED)
		return nullptr;
	close(fd);
	return page;
}

int open_parked_file(const void *parked)
{
	uintptr_t start = (uintptr_t)parked;
	g_autofree char *path = g_strdup_printf("/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR,
						start, start + getpagesize());

	return open_for_reading(path);
}

void release_parked_file(void *parked)
{
	munmap(parked, 1);
}
