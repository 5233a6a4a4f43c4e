// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>

#include "base/error.h"
#include "capture/module.h"
#include "cli/command.h"

constexpr int PATIENCE_MS = 60'000;
constexpr int PAUSE_MS = 20;

static bool is_running(int device, uint32_t id)
{
	struct iolat_status status = { .id = id };

	return !ioctl(device, IOLAT_IOC_LIST, &status) && status.id == id && status.running;
}

/* Its holder writes the report after the watch has ended, so this waits for the holder too. */
static bool stop(int device, const struct iolat_status *watch, GError **error)
{
	auto_close int holder = watch->owner_pid ? pidfd_open(watch->owner_pid, 0) : -1;
	struct pollfd exited = { .fd = holder, .events = POLLIN };

	if (ioctl(device, IOLAT_IOC_STOP, &watch->id))
		return errno == ENOENT || module_failed("stop a watch", error);
	/* A holder that is stopped could not act on it. */
	if (holder >= 0)
		pidfd_send_signal(holder, SIGCONT, nullptr, 0);
	for (int waited = 0; is_running(device, watch->id); waited += PAUSE_MS) {
		if (waited > PATIENCE_MS)
			return fail(error, "watch %u does not end; kill its holder, PID %d",
				    watch->id, watch->owner_pid);
		poll(nullptr, 0, PAUSE_MS);
	}
	if (holder >= 0)
		poll(&exited, 1, PATIENCE_MS);
	return true;
}

static int run(const struct invocation *invocation, GError **error)
{
	g_autofree char *named = g_strdup(invocation->operands[0]);
	guint64 id = 0;

	if (named &&
	    !g_ascii_string_to_unsigned(g_strstrip(named), 10, 1, UINT32_MAX, &id, nullptr)) {
		fail_usage(error, "'%s' is not a watch's ID; 'iolatctl status' lists them", named);
		return EXIT_FAILURE;
	}

	auto_close int device = module_open(error);

	if (device < 0)
		return EXIT_FAILURE;

	g_autoptr(GArray) watches = module_list_watches(device);
	bool found = false;

	for (guint i = 0; i < watches->len; i++) {
		const struct iolat_status *watch = &g_array_index(watches, struct iolat_status, i);

		if (!watch->running || (id && watch->id != id))
			continue;
		found = true;
		if (!stop(device, watch, error))
			return EXIT_FAILURE;
	}
	if (id && !found)
		fail(error, "no running watch has the ID %s; 'iolatctl status' lists them", named);
	return id && !found ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command unwatch_command = {
	.name = "unwatch",
	.synopsis = "[ID]",
	.summary = "End one running watch, or all of them",
	.max_operands = 1,
	.run = run,
};
