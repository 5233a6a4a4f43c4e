// SPDX-License-Identifier: GPL-2.0-only
/* Makes system calls from awkward places. Each argument names one; with none, main calls mkdir. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "callers/plugin.h"

#define KEPT [[gnu::noipa]] static

/* Touched after a call, so that the call is no tail call. */
static volatile int results;
static volatile int sixty_four = 64;

static int open_data(void)
{
	return open("data", O_WRONLY | O_CREAT, 0644);
}

KEPT void through_stdio(void)
{
	FILE *file = fdopen(open_data(), "w");

	results += fwrite("text", 1, 4, file);
	results += fclose(file);
}

[[gnu::always_inline]] static inline void inlined_leaf(void)
{
	results += mkdir("/", 0); /* line of inlined_leaf */
}

KEPT void holds_inlined(void)
{
	inlined_leaf(); /* line of holds_inlined */
}

KEPT int save(int fd)
{
	if (write(fd, "x", 1) != 1)
		return -1;
	return fsync(fd); /* line of save */
}

KEPT int commit(int fd)
{
	results++;
	return save(fd);
}

KEPT int sync_through_pointer(int (*sync_file)(int fd), int fd)
{
	results++;
	return sync_file(fd);
}

KEPT void tail_calls(void)
{
	int fd = open_data();

	results += save(fd);
	results += commit(fd);
	results += plugin_sync(fd);
	results += sync_through_pointer(syncfs, fd);
}

KEPT void in_handler(int signal)
{
	results += mkdir("/", 0);
}

static void raise_with(int flags)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = in_handler, .sa_flags = flags },
		  nullptr);
	results += raise(SIGUSR1);
}

KEPT void signalled(void)
{
	raise_with(0);
	raise_with(SA_SIGINFO);
}

KEPT void signalled_on_other_stack(void)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, nullptr);
	raise_with(SA_ONSTACK);
}

KEPT void after_vfork(void)
{
	pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions)

	if (!child)
		_exit(mkdir("/", 0));
	results += waitpid(child, nullptr, 0);
}

KEPT void below_alloca(void)
{
	results += mkdir(strcpy(alloca(sixty_four * 100), "/"), 0);
}

KEPT void realigned(void)
{
	alignas(256) char path[8] = "/";

	results += mkdir(strcpy(alloca(sixty_four), path), 0);
	results += mkdir(path, 0);
}

KEPT void *in_thread(void *unused)
{
	results += mkdir("/", 0);
	return nullptr;
}

KEPT void starts_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, nullptr, in_thread, nullptr);
	results += pthread_join(thread, nullptr);
}

/* The vDSO cannot read this clock itself, and makes the system call. */
KEPT void through_vdso(void)
{
	struct timespec now;

	results += clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
}

// NOLINTNEXTLINE(misc-no-recursion)
KEPT void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		results += mkdir("/", 0);
	results++;
}

KEPT void deep(void)
{
	recurse(200);
}

KEPT void too_deep(void)
{
	recurse(1000);
}

KEPT void smashed(void)
{
	void *volatile *return_address = (void **)__builtin_frame_address(0) + 1;
	void *kept = *return_address;

	*return_address = (void *)&results;
	results += mkdir("/", 0);
	*return_address = kept;
}

KEPT void stop(void)
{
	results += raise(SIGSTOP);
}

static const struct {
	const char *name;
	void (*run)(void);
} places[] = {
	{ "stdio", through_stdio },
	{ "inline", holds_inlined },
	{ "tail", tail_calls },
	{ "signal", signalled },
	{ "vfork", after_vfork },
	{ "altstack", signalled_on_other_stack },
	{ "alloca", below_alloca },
	{ "realigned", realigned },
	{ "thread", starts_thread },
	{ "vdso", through_vdso },
	{ "deep", deep },
	{ "too-deep", too_deep },
	{ "smashed", smashed },
	{ "stop", stop },
};

int main(int argc, char **argv)
{
	if (argc == 1)
		results += mkdir("/", 0); /* line of main */
	for (int i = 1; i < argc; i++) {
		size_t place = 0;

		while (strcmp(places[place].name, argv[i]) != 0) {
			if (++place == sizeof(places) / sizeof(*places))
				return 2;
		}
		places[place].run();
	}
	return 0;
}
