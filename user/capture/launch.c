// SPDX-License-Identifier: GPL-2.0-only
#include "capture/launch.h"

#include <fcntl.h>
#include <grp.h>
#include <link.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "capture/module.h"

/* As a shell has them. */
constexpr int CANNOT_RUN = 126;
constexpr int KILLED_BY_SIGNAL = 128;

struct launch {
	char **command;
	char *program;
	char *user; /* or null */
	uid_t uid;
	gid_t gid;
	char **environment;
	pid_t pid; /* until it is reaped */
	bool released;
};

static bool find_user(struct launch *launch, const char *name, GError **error)
{
	const struct passwd *user = getpwnam(name);
	guint64 uid;

	if (!user && g_ascii_string_to_unsigned(name, 10, 0, UINT32_MAX, &uid, nullptr))
		user = getpwuid((uid_t)uid);
	if (!user)
		return fail(error, "there is no user '%s'; 'getent passwd' lists the users", name);
	launch->user = g_strdup(user->pw_name);
	launch->uid = user->pw_uid;
	launch->gid = user->pw_gid;
	launch->environment = g_environ_setenv(launch->environment, "HOME", user->pw_dir, true);
	launch->environment = g_environ_setenv(launch->environment, "USER", user->pw_name, true);
	launch->environment = g_environ_setenv(launch->environment, "LOGNAME", user->pw_name, true);
	return true;
}

struct launch *launch_new(char **command, const char *user, GError **error)
{
	struct launch *launch = g_new0(struct launch, 1);

	launch->command = command;
	launch->program = g_find_program_in_path(command[0]);
	launch->environment = g_get_environ();
	if (!launch->program && g_file_test(command[0], G_FILE_TEST_EXISTS))
		fail(error,
		     "'%s' is not an executable program in PATH; give its path, or chmod +x it",
		     command[0]);
	else if (!launch->program)
		fail(error, "there is no program '%s'; check its name and PATH", command[0]);
	else if (!user || find_user(launch, user, error))
		return launch;
	launch_free(launch);
	return nullptr;
}

/* A failure only means that the table is made later. */
static void want_table(int device, uintptr_t address)
{
	ioctl(device, IOLAT_IOC_WANT, &(uint64_t){ address });
}

void launch_want_tables(const struct launch *launch, int device)
{
	auto_close int fd = open(launch->program, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *program = mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	/* This program and its C library make the execve, and most programs use the same loader. */
	want_table(device, (uintptr_t)launch_hold);
	want_table(device, (uintptr_t)execve);
	want_table(device, _r_debug.r_brk);
	if (program != MAP_FAILED) {
		want_table(device, (uintptr_t)program);
		munmap(program, 1);
	}
}

[[noreturn]] static void run_child(const struct launch *launch, int device)
{
	const char *what = "run";

	close(device);
	if (launch->user &&
	    (initgroups(launch->user, launch->gid) || setgid(launch->gid) || setuid(launch->uid))) {
		what = "change user to run";
	} else {
		/* Not raise(), which makes calls after the signal too. */
		kill(getpid(), SIGSTOP);
		execvpe(launch->program, launch->command, launch->environment);
	}

	const char *cause = strerror(errno);

	fprintf(stderr, "iolatctl: cannot %s %s: %s; check its permissions and its format\n", what,
		text_for_terminal(launch->program), cause);
	_exit(CANNOT_RUN);
}

pid_t launch_hold(struct launch *launch, int device, GError **error)
{
	int status = 0;

	/* Were this ignored, the kernel would reap the child and its status with it. */
	signal(SIGCHLD, SIG_DFL);
	launch->pid = fork();
	if (!launch->pid)
		run_child(launch, device);
	if (launch->pid > 0 && waitpid(launch->pid, &status, WUNTRACED) > 0 && WIFSTOPPED(status))
		return launch->pid;
	fail(error, "cannot start '%s': %s; check the limits on processes", launch->command[0],
	     launch->pid < 0 ? g_strerror(errno) : "its process ended early");
	launch->pid = 0;
	return -1;
}

void launch_release(struct launch *launch)
{
	launch->released = true;
	kill(launch->pid, SIGCONT);
}

int launch_status(struct launch *launch, bool wait)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(launch->pid, &status, wait ? 0 : WNOHANG)) <= 0)
		return 0;
	launch->pid = 0;
	return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY_SIGNAL + WTERMSIG(status);
}

void launch_free(struct launch *launch)
{
	if (!launch)
		return;
	if (launch->pid)
		kill(launch->pid, launch->released ? SIGTERM : SIGKILL);
	g_free(launch->program);
	g_free(launch->user);
	g_strfreev(launch->environment);
	g_free(launch);
}
