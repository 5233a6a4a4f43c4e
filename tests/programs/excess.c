// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: excess completions|requests|threads|processes COUNT
 * Makes COUNT of those, to go past a limit.
 */
#include <linux/io_uring.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "checks.h"

static long count;

/* Reaps none. The ring has room for two completions. */
static void submit_all(struct io_uring_sqe request)
{
	struct io_uring_params layout = {};
	int ring = MUST(syscall(SYS_io_uring_setup, 1, &layout));
	char *queues = mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, 0);
	struct io_uring_sqe *entry =
		mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);

	CHECK(queues != MAP_FAILED && entry != MAP_FAILED && layout.cq_entries == 2);
	*entry = request;
	for (long i = 0; i < count; i++) {
		++*(unsigned int *)(queues + layout.sq_off.tail);
		CHECK(syscall(SYS_io_uring_enter, ring, 1, 0, 0, nullptr, 0) == 1);
	}
}

static void completions(void)
{
	submit_all((struct io_uring_sqe){ .opcode = IORING_OP_NOP });
}

/* Stops itself while they are all under way. */
static void requests(void)
{
	submit_all((struct io_uring_sqe){
		.opcode = IORING_OP_POLL_ADD, .fd = MUST(eventfd(0, 0)), .poll32_events = POLLIN });
	raise(SIGSTOP);
}

static void *mark(void *)
{
	getppid();
	return nullptr;
}

static void threads(void)
{
	for (long i = 0; i < count; i++) {
		pthread_t thread;

		EXPECT(pthread_create(&thread, nullptr, mark, nullptr), 0);
		EXPECT(pthread_join(thread, nullptr), 0);
	}
}

/* Each makes many different calls, so that it has many lines in /proc/iolat. */
static void processes(void)
{
	constexpr int first_unassigned = 340;
	constexpr int last_unassigned = 400;

	for (long i = 0; i < count; i++) {
		if (!MUST(fork())) {
			for (int call = first_unassigned; call <= last_unassigned; call++)
				syscall(call);
			mark(nullptr);
			_exit(0);
		}
		MUST(wait(nullptr));
	}
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		MODE(completions), MODE(requests), MODE(threads), MODE(processes), {}
	};

	CHECK(argc == 3);
	count = strtol(argv[2], nullptr, 10);
	run_mode(modes, argv[1]);
}
