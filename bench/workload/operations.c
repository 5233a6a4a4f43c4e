// SPDX-License-Identifier: GPL-2.0-only
/* The things whose cost is measured. Each makes its system call once a run, from its own frame. */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

constexpr char PATH[] = "/dev/shm/workload-file";
constexpr long PAGE_BYTES = 4096;
constexpr long PAGES = 256;

static int fd, ping[2], pong[2];
static char *pages;
static pthread_t other_thread;
static _Atomic bool stopping;

#define must(condition) ((condition) ? (void)0 : err(1, "%s", #condition))

static void make_file(void)
{
	must((fd = open(PATH, O_CREAT | O_RDWR, 0600)) >= 0);
	must(write(fd, "x", 1) == 1);
}

FRAME static long read_one_byte(void)
{
	char byte;

	return pread(fd, &byte, 1, 0) == 1;
}

FRAME static long stat_path(void)
{
	struct statx status;

	return !statx(AT_FDCWD, PATH, 0, STATX_SIZE, &status);
}

static void connect_to_self(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	must(!bind(listener, (struct sockaddr *)&address, size) && !listen(listener, 1));
	must(!getsockname(listener, (struct sockaddr *)&address, &size));
	fd = socket(AF_INET, SOCK_STREAM, 0);
	must(!connect(fd, (struct sockaddr *)&address, size));
	must(write(accept(listener, nullptr, nullptr), "x", 1) == 1);
}

FRAME static long peek_socket(void)
{
	char byte;

	return recv(fd, &byte, 1, MSG_PEEK) == 1;
}

static void start_thread(void *(*body)(void *))
{
	must(!pthread_create(&other_thread, nullptr, body, nullptr));
}

void stop_other_threads(void)
{
	stopping = true;
	if (ping[1])
		close(ping[1]);
	if (other_thread)
		pthread_join(other_thread, nullptr);
}

static void *echo(void *)
{
	char byte;

	for (extra_calls++; read(ping[0], &byte, 1) == 1; extra_calls++)
		must(write(pong[1], &byte, 1) == 1);
	return nullptr;
}

static void start_echo(void)
{
	must(!pipe(ping) && !pipe(pong));
	start_thread(echo);
}

/* A round trip is four calls, two of which block. */
FRAME static long ping_pong(void)
{
	char byte = 0;

	return write(ping[1], &byte, 1) == 1 && read(pong[0], &byte, 1) == 1 ? 4 : 0;
}

/* Under this policy a yield always switches, if there is a thread to switch to. */
static void take_turns(void)
{
	must(!sched_setscheduler(0, SCHED_RR, &(struct sched_param){ .sched_priority = 1 }));
}

static void *keep_yielding(void *)
{
	while (!stopping && !sched_yield())
		extra_calls++;
	return nullptr;
}

static void start_rival(void)
{
	take_turns();
	start_thread(keep_yielding);
}

FRAME static long yield_alone(void)
{
	return !sched_yield();
}

FRAME static long yield_to_rival(void)
{
	return sched_yield() ? 0 : 2;
}

static void *keep_reading(void *)
{
	int own = open(PATH, O_RDONLY);
	char byte;

	while (!stopping && pread(own, &byte, 1, 0) == 1)
		extra_calls++;
	return nullptr;
}

static void start_reader(void)
{
	make_file();
	start_thread(keep_reading);
}

static void map_pages(void)
{
	pages = mmap(nullptr, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(pages != MAP_FAILED);
}

FRAME static long fault_pages(void)
{
	for (long page = 0; page < PAGES; page++)
		pages[page * PAGE_BYTES] = 1;
	return madvise(pages, PAGES * PAGE_BYTES, MADV_DONTNEED) ? 0 : PAGES;
}

static void open_disk(void)
{
	map_pages();
	must((fd = open("/dev/nullb0", O_RDONLY | O_DIRECT)) >= 0);
}

FRAME static long read_block(void)
{
	return pread(fd, pages, PAGE_BYTES, 0) == PAGE_BYTES;
}

static void prepare_nothing(void)
{
}

FRAME static long compute(void)
{
	uint64_t state = 1;

	for (int i = 0; i < 10000; i++)
		__asm__ volatile("" : "=r"(state) : "0"(state * 6364136223846793005 + 1));
	return 1;
}

#define CALL(name) #name, SYS_##name

const struct operation operations[] = {
	{ "read", CALL(pread64), make_file, read_one_byte },
	{ "read-in-pair", CALL(pread64), start_reader, read_one_byte },
	{ "path", CALL(statx), make_file, stat_path },
	{ "socket", CALL(recvfrom), connect_to_self, peek_socket },
	{ "ping-pong", CALL(read), start_echo, ping_pong },
	{ "yield", CALL(sched_yield), take_turns, yield_alone },
	{ "switch", CALL(sched_yield), start_rival, yield_to_rival },
	{ "fault", CALL(madvise), map_pages, fault_pages },
	{ "block", CALL(pread64), open_disk, read_block },
	{ "compute", "none", -1, prepare_nothing, compute },
	{},
};
