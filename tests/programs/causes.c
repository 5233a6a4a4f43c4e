// SPDX-License-Identifier: GPL-2.0-only
/* Makes one call slow in each known way. Usage: causes SLOW_DISK, in a folder on a slow disk. */

#include <poll.h>
#include <pty.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/socket.h>

#include "scenes.h"

constexpr int WAIT_MS = 100;
constexpr size_t LARGE = 32 << 20;

static alignas(PAGE) char buffer[LARGE];
static int other_end;
static sem_t semaphore;

static void *act_late(void *action)
{
	wait_until_asleep(getpid());
	usleep(WAIT_MS * 1000);
	((void (*)(void))action)();
	return nullptr;
}

static void later(void (*action)(void))
{
	start_thread("waker", act_late, (void *)action);
}

static void send_line(void)
{
	must(write(other_end, "\n", 1));
}

static void let_go(void)
{
	must(close(other_end));
}

static void post(void)
{
	must(sem_post(&semaphore));
}

SCENE void for_disk(const char *disk)
{
	int fd = must(open(disk, O_RDONLY | O_DIRECT));

	tell("tid", gettid());
	int64_t start = now_ns();

	must(pread(fd, buffer, 2 * PAGE, 5 * PAGE));
	tell("disk_ns", now_ns() - start);
}

SCENE void for_journal(void)
{
	must(fsync(create("empty")));
}

SCENE void for_flock(void)
{
	must(flock(other_end = create("flocked"), LOCK_EX));
	int fd = create("flocked");

	later(let_go);
	must(flock(fd, LOCK_EX));
}

SCENE void for_record_lock(void)
{
	struct flock whole = { .l_type = F_WRLCK };

	must(fcntl(other_end = create("locked"), F_OFD_SETLK, &whole));
	int fd = create("locked");

	later(let_go);
	must(fcntl(fd, F_SETLKW, &whole));
}

static _Atomic bool extending;

static void *extend_directly(void *)
{
	int fd = must(open("shared", O_WRONLY | O_DIRECT));

	extending = true;
	must(write(fd, buffer, PAGE));
	return nullptr;
}

/* ext4 holds the inode's lock all through a direct write that extends the file. */
SCENE void for_inode(void)
{
	int fd = create("shared");

	start_thread("extender", extend_directly, nullptr);
	while (!extending)
		usleep(1000);
	usleep(5000);
	must(fchmod(fd, 0600));
}

static int answer_later(const int ends[2])
{
	other_end = ends[1];
	later(send_line);
	return ends[0];
}

SCENE void for_network(void)
{
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	must(read(answer_later(ends), buffer, 1));
}

SCENE void for_pipe(void)
{
	int ends[2];

	must(pipe(ends));
	must(read(answer_later(ends), buffer, 1));
}

SCENE void for_terminal(void)
{
	int ends[2];

	must(openpty(&ends[1], &ends[0], nullptr, nullptr, nullptr));
	must(read(answer_later(ends), buffer, 1));
}

SCENE void for_futex(void)
{
	must(sem_init(&semaphore, 0, 0));
	later(post);
	must(sem_wait(&semaphore));
}

SCENE void for_poll(void)
{
	must(poll(nullptr, 0, WAIT_MS));
}

SCENE void for_timer(void)
{
	must(usleep(WAIT_MS * 1000));
}

SCENE void for_child(void)
{
	if (!must(fork())) {
		for_timer();
		_exit(0);
	}
	must(wait(nullptr));
}

SCENE void for_nothing(int fd)
{
	must(pread(fd, buffer, LARGE, 0));
}

static void *hog(void *)
{
	allow_cpu_ms(WAIT_MS);
	while (!time_is_up)
		;
	return nullptr;
}

SCENE void for_cpu(int fd)
{
	stay_on_this_cpu();
	start_thread("hog", hog, nullptr);
	must(setpriority(PRIO_PROCESS, gettid(), -10));
	must(pread(fd, buffer, LARGE, 0));
}

int main(int, char **argv)
{
	int large = must(memfd_create("large", 0));

	for_disk(argv[1]);
	for_journal();
	for_flock();
	for_record_lock();
	for_inode();
	for_network();
	for_pipe();
	for_terminal();
	for_futex();
	for_poll();
	for_timer();
	for_child();
	must(write(large, buffer, LARGE));
	for_nothing(large);
	for_cpu(large);
}
