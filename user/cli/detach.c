// SPDX-License-Identifier: GPL-2.0-only
#include "cli/detach.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

[[noreturn]] static void wait_for(pid_t child, int ready)
{
	char byte;
	int status;

	if (TEMP_FAILURE_RETRY(read(ready, &byte, 1)) == 1)
		_exit(EXIT_SUCCESS);
	_exit(waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) :
									 EXIT_FAILURE);
}

int detach_begin(GError **error)
{
	int ready[2];
	pid_t child = pipe2(ready, O_CLOEXEC) ? -1 : fork();

	if (child < 0) {
		fail(error, "cannot start a background process: %s; check the limits on processes",
		     g_strerror(errno));
		return -1;
	}
	close(ready[child ? 1 : 0]);
	if (child)
		wait_for(child, ready[0]);
	setsid();
	return ready[1];
}

void detach_done(int ready)
{
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(nothing, fd);
	close(nothing);
	/* With nobody left to read it, the watch goes on all the same. */
	signal(SIGPIPE, SIG_IGN);
	[[maybe_unused]] ssize_t written = write(ready, "", 1);

	close(ready);
}
