// SPDX-License-Identifier: GPL-2.0-only
#include "base/user.h"

#include <glib.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_id(const char *variable, id_t *id)
{
	const char *text = g_getenv(variable);
	guint64 value;

	if (!text || !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, &value, nullptr))
		return false;
	*id = (id_t)value;
	return true;
}

bool sudo_user(uid_t *uid, gid_t *gid)
{
	return geteuid() == 0 && read_id("SUDO_UID", uid) && read_id("SUDO_GID", gid) && *uid;
}

void give_to_user(int fd)
{
	uid_t uid;
	gid_t gid;

	if (fchmod(fd, 0600) || (sudo_user(&uid, &gid) && fchown(fd, uid, gid)))
		g_debug("this file system keeps no owners or modes");
}

bool leave_root(uid_t otherwise)
{
	constexpr id_t nobody = 65534;
	uid_t uid;
	gid_t gid;

	if (geteuid())
		return true;
	if (!sudo_user(&uid, &gid)) {
		uid = otherwise ?: nobody;
		gid = nobody;
	}
	return !setgroups(0, nullptr) && !setgid(gid) && !setuid(uid);
}
