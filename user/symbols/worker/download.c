// SPDX-License-Identifier: GPL-2.0-only
/* Fetches a debug file as the user behind sudo, into their cache, or else as nobody. */
#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "symbols/protocol.h"
#include "symbols/worker/sandbox.h"
#include "symbols/worker/worker.h"

/* The library brings in curl and TLS, which would slow every start if it were linked. */
static int find_debuginfo(const char *build_id)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);

	if (!library)
		return -ENOSYS;
	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	int (*find)(void *client, const char *hex_build_id, int zero, char **path) =
		dlsym(library, "debuginfod_find_debuginfo");
	void *client = begin && find ? begin() : nullptr;

	return client ? find(client, build_id, 0, nullptr) : -ENOSYS;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int find_with_temporary_cache(const char *build_id)
{
	char cache[] = "/tmp/iolat-debuginfod-XXXXXX";
	constexpr int open_folders = 8;

	if (!g_mkdtemp(cache))
		return -errno;
	g_setenv("DEBUGINFOD_CACHE_PATH", cache, true);
	int fd = find_debuginfo(build_id);

	nftw(cache, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
	return fd;
}

static int find_unprivileged(const char *build_id)
{
	const char *sudo_user = g_getenv("SUDO_USER");
	const struct passwd *user = sudo_user && !geteuid() ? getpwnam(sudo_user) : nullptr;

	if (!geteuid() && (!user || !user->pw_uid))
		return drop_privileges(NOBODY, NOBODY) ? find_with_temporary_cache(build_id) :
							 -EPERM;
	if (user)
		g_setenv("HOME", user->pw_dir, true);
	if (!drop_privileges(user ? user->pw_uid : getuid(), user ? user->pw_gid : getgid()))
		return -EPERM;
	return find_debuginfo(build_id);
}

int download_debug_file(const char *build_id)
{
	g_autofree char *seconds = g_strdup_printf("%d", DOWNLOAD_TIMEOUT_SECONDS);

	/* libdebuginfod then gives up, and tidies up, before the tool ends this process. */
	g_setenv("DEBUGINFOD_MAXTIME", seconds, false);
	g_setenv("DEBUGINFOD_TIMEOUT", "10", false);
	int fd = find_unprivileged(build_id);
	struct message reply = { .fd = MAX(fd, -1) };

	/* No reply tells the tool to ask no more. */
	if (fd < 0 && fd != -ENOENT)
		return 1;
	return !message_send(HELPER_SOCKET_FD, &reply, NO_DEADLINE);
}
