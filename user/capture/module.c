// SPDX-License-Identifier: GPL-2.0-only
#include "capture/module.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"

constexpr char DEVICE[] = "/dev/iolat";

void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static bool lacks(const char *path, const char *word)
{
	g_autofree char *text = nullptr;

	return g_file_get_contents(path, &text, nullptr, nullptr) && !strstr(text, word);
}

static bool explain_open(int cause, GError **error)
{
	if (cause == EACCES || cause == EPERM)
		return fail(error,
			    "watching needs root (CAP_SYS_ADMIN outside any user namespace); "
			    "run this with sudo");
	if (cause != ENOENT && cause != ENODEV && cause != ENXIO)
		return fail(error, "cannot open %s: %s; reload the module", DEVICE,
			    g_strerror(cause));
	if (g_file_test("/sys/module/iolat", G_FILE_TEST_IS_DIR))
		return fail(error,
			    "the module is loaded, but %s is missing here; in a container, "
			    "pass that device in",
			    DEVICE);

	bool signed_only = lacks("/sys/kernel/security/lockdown", "[none]") ||
			   lacks("/sys/module/module/parameters/sig_enforce", "N");

	return fail(error,
		    "the iolat module is not loaded; as root, run 'modprobe iolat' or "
		    "'insmod iolat.ko'%s",
		    signed_only ?
			    ". This kernel rejects a module that is not signed, as under Secure "
			    "Boot: docs/install.md says how to sign it" :
			    "");
}

static bool check_version(int device, GError **error)
{
	constexpr uint32_t needed_minor = IOLAT_ABI_MINOR;
	struct iolat_version version;

	if (ioctl(device, IOLAT_IOC_VERSION, &version))
		return module_failed("ask for the module's version", error);
	if (version.major == IOLAT_ABI_MAJOR && (int64_t)version.minor - needed_minor >= 0)
		return true;
	return fail(error,
		    "the loaded module has interface version %u.%u, and this iolatctl needs %u.%u; "
		    "run 'rmmod iolat' and load the module that was built with this iolatctl",
		    version.major, version.minor, IOLAT_ABI_MAJOR, needed_minor);
}

int module_open(GError **error)
{
	int device = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (device < 0)
		explain_open(errno, error);
	if (device < 0 || check_version(device, error))
		return device;
	close(device);
	return -1;
}

bool module_failed(const char *what, GError **error)
{
	if (errno == ENOMEM)
		return fail(error, "the kernel has no memory to %s; free some, or lower --memory",
			    what);
	return fail(error, "the module could not %s: %s; see dmesg", what, g_strerror(errno));
}

GArray *module_list_watches(int device)
{
	GArray *watches = g_array_new(false, false, sizeof(struct iolat_status));

	for (struct iolat_status status = {}; !ioctl(device, IOLAT_IOC_LIST, &status); status.id++)
		g_array_append_val(watches, status);
	return watches;
}
