// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/worker/worker.h"

static constexpr char WORKER_NAME[] = "iolat-symbols";
static constexpr char DOWNLOADER_NAME[] = "iolat-download";

/*
 * A helper is this executable started afresh, so it holds none of the tool's memory. Choosing its
 * role before main() lets any program that links this file have helpers.
 */
[[gnu::constructor]] static void run_as_helper(int argc, char **argv)
{
	if (argc == 1 && !strcmp(argv[0], WORKER_NAME)) {
		prctl(PR_SET_NAME, WORKER_NAME);
		_exit(serve_requests());
	}
	if (argc == 2 && !strcmp(argv[0], DOWNLOADER_NAME)) {
		prctl(PR_SET_NAME, DOWNLOADER_NAME);
		_exit(download_debug_file(argv[1]));
	}
}

/* A session of its own keeps the terminal and its signals away. Returns an errno value. */
static int spawn_self(char *const *argv, int socket, int progress, pid_t *pid)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	/* Above both targets, so that the first copy cannot overwrite it. */
	int spare = fcntl(progress, F_DUPFD_CLOEXEC, PROGRESS_FD + 1);

	if (spare < 0)
		return errno;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, socket, HELPER_SOCKET_FD);
	posix_spawn_file_actions_adddup2(&files, spare, PROGRESS_FD);
	posix_spawn_file_actions_addclosefrom_np(&files, PROGRESS_FD + 1);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	int error = posix_spawn(pid, "/proc/self/exe", &files, &attributes, argv, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	close(spare);
	return error;
}

/* Returns an errno value. */
static int helper_start(struct helper *helper, char *const *argv)
{
	int sockets[2];
	pid_t pid = 0;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return errno;
	*helper = (struct helper){
		.is_running = true,
		.pidfd = -1,
		.socket = sockets[0],
		.progress = memfd_create("progress", MFD_CLOEXEC),
	};
	bool is_ready = helper->progress >= 0 && !ftruncate(helper->progress, sizeof(uint32_t)) &&
			!fcntl(helper->socket, F_SETFL, O_NONBLOCK);
	int error = is_ready ? spawn_self(argv, sockets[1], helper->progress, &pid) : errno;

	close(sockets[1]);
	if (!error && (helper->pidfd = pidfd_open(pid, 0)) < 0)
		error = errno;
	if (error)
		helper_stop(helper);
	return error;
}

/* By pidfd, since after a detach the helper is no longer a child, and its PID may be reused. */
void helper_stop(struct helper *helper)
{
	siginfo_t status;

	if (!helper->is_running)
		return;
	close(helper->socket);
	close(helper->progress);
	if (!pidfd_send_signal(helper->pidfd, SIGKILL, nullptr, 0))
		TEMP_FAILURE_RETRY(waitid(P_PIDFD, helper->pidfd, &status, WEXITED));
	close(helper->pidfd);
	helper->is_running = false;
}

static int64_t deadline_in(int milliseconds)
{
	return g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
}

GBytes *worker_ask(struct helper *worker, const struct message *request, int timeout_ms)
{
	[[gnu::cleanup(message_clear)]] struct message reply = { .fd = -1 };
	int64_t deadline = deadline_in(timeout_ms);

	if (!message_send(worker->socket, request, deadline) ||
	    !message_receive(worker->socket, &reply, deadline))
		return nullptr;
	return g_bytes_new_take(g_steal_pointer(&reply.payload), reply.header.size);
}

bool worker_start(struct helper *worker, GError **error)
{
	struct message greeting = { .header.type = REQUEST_GREETING, .fd = -1 };
	int failure = helper_start(worker, (char *[]){ (char *)WORKER_NAME, nullptr });

	if (failure) {
		g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
			    "cannot start the process that reads binaries: %s; "
			    "check that /proc is mounted and the limits on processes and files",
			    g_strerror(failure));
		return false;
	}
	g_autoptr(GBytes) reply = worker_ask(worker, &greeting, WORKER_TIMEOUT_SECONDS * 1000);

	if (!reply) {
		helper_stop(worker);
		g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
			    "the process that reads binaries cannot give up its privileges; "
			    "allow it setuid or seccomp");
	}
	return reply;
}

uint32_t worker_current_binary(const struct helper *worker)
{
	uint32_t id;

	return pread(worker->progress, &id, sizeof(id), 0) == sizeof(id) ? id : 0;
}

int download_by_build_id(const char *build_id, bool *reachable)
{
	constexpr int grace_seconds = 10;
	[[gnu::cleanup(helper_stop)]] struct helper downloader = {};
	[[gnu::cleanup(message_clear)]] struct message reply = { .fd = -1 };
	char *argv[] = { (char *)DOWNLOADER_NAME, (char *)build_id, nullptr };

	*reachable =
		!helper_start(&downloader, argv) &&
		message_receive(downloader.socket, &reply,
				deadline_in((DOWNLOAD_TIMEOUT_SECONDS + grace_seconds) * 1000));
	return g_steal_fd(&reply.fd);
}
