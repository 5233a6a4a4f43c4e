// SPDX-License-Identifier: GPL-2.0-only
/*
 * Forks, execs, starts threads, does I/O and reads /proc/iolat until it is killed.
 * It ends by itself only if one of these gives a wrong result.
 */
#include <linux/io_uring.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "checks.h"

constexpr int STATUS = 42;

static int stub_file;

static void in_child(void (*work)(void))
{
	pid_t child = MUST(fork());
	int status;

	if (!child) {
		work();
		_exit(STATUS);
	}
	MUST(waitpid(child, &status, 0));
	CHECK(WIFEXITED(status) && WEXITSTATUS(status) == STATUS);
}

static void call_new_mapping(void)
{
	CHECK(map_stub(stub_file, nullptr)() == getppid());
}

static void forks(void)
{
	in_child(call_new_mapping);
}

static void *exec_self(void *)
{
	execl("/proc/thread-self/exe", "storm", "exit", nullptr);
	err(1, "exec");
}

static void run_thread(void *(*work)(void *))
{
	pthread_t thread;

	EXPECT(pthread_create(&thread, nullptr, work, nullptr), 0);
	EXPECT(pthread_join(thread, nullptr), 0);
}

/* The thread takes over its leader's PID. */
static void exec_in_thread(void)
{
	run_thread(exec_self);
}

static void execs(void)
{
	in_child(exec_in_thread);
}

static void *rename_self(void *)
{
	MUST(prctl(PR_SET_NAME, "renamed"));
	return nullptr;
}

static void ignore(int)
{
}

static void threads_and_signals(void)
{
	run_thread(rename_self);
	signal(SIGALRM, ignore);
	ualarm(500, 20000);
	pause();
	ualarm(0, 0);
}

static void files(void)
{
	int file = MUST(open("storm.new", O_RDWR | O_CREAT | O_TRUNC, 0600));
	long written = random(), *mapped;

	MUST(write(file, &written, sizeof(written)));
	MUST(fsync(file));
	MUST(rename("storm.new", "storm.data"));
	EXPECT(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED), 0);
	MUST(mapped = mmap(nullptr, PAGE, PROT_READ, MAP_SHARED, file, 0));
	CHECK(*mapped == written);
	munmap(mapped, PAGE);
	close(file);
}

/* Each ring is closed with its request perhaps still under way. */
static void rings(void)
{
	struct io_uring_params layout = {};
	int ring = MUST(syscall(SYS_io_uring_setup, 1, &layout)), file = MUST(open(".", O_RDONLY));
	struct io_uring_sqe *entry;
	char *queue;

	MUST(queue = mmap(nullptr, PAGE, PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING));
	MUST(entry = mmap(nullptr, PAGE, PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES));
	*entry = (struct io_uring_sqe){ .opcode = IORING_OP_FSYNC, .fd = file };
	*(uint32_t *)(queue + layout.sq_off.tail) = 1;
	CHECK(syscall(SYS_io_uring_enter, ring, 1, below(2), IORING_ENTER_GETEVENTS, 0, 0) == 1);
	munmap(queue, PAGE);
	munmap(entry, PAGE);
	close(file);
	close(ring);
}

/* The module comes and goes meanwhile. */
static void proc_readers(void)
{
	int error = read_through(PROC_FILES[below(3)]);

	if (error != ENOENT && error != EIO)
		EXPECT(error, 0);
}

static long cpu_microseconds(int whose)
{
	struct rusage usage;

	MUST(getrusage(whose, &usage));
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
	       usage.ru_stime.tv_usec;
}

/* Each worker takes a tenth of a CPU, so a slow guest still has time for what is tested. */
[[noreturn]] static void repeat(void (*work)(void))
{
	for (;;) {
		long before = cpu_microseconds(RUSAGE_SELF) + cpu_microseconds(RUSAGE_CHILDREN);

		work();
		usleep(9 * (cpu_microseconds(RUSAGE_SELF) + cpu_microseconds(RUSAGE_CHILDREN) -
			    before));
	}
}

int main(int argc, char **argv)
{
	static void (*const works[])(void) = { forks, execs, threads_and_signals,
					       files, rings, proc_readers };

	if (argc > 1)
		return STATUS;
	stub_file = write_stub(MUST(memfd_create("stub", MFD_CLOEXEC)));
	for (size_t i = 0; i < sizeof(works) / sizeof(*works); i++) {
		if (MUST(fork()))
			continue;
		MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
		repeat(works[i]);
	}
	wait(nullptr);
	errx(1, "a worker ended");
}
