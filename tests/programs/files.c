// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: files [--contended]
 * Uses stored files in every way that could confuse their names. Descriptor 7 must be open.
 * With --contended it only takes faults, while other threads change their own mappings.
 */

#include <linux/io_uring.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>

#include "contention.h"
#include "scenes.h"

static char data[PAGE];

SCENE void inherited(void)
{
	must(write(7, data, 11));
}

SCENE void duplicated(void)
{
	int fds[] = { create("left"), create("right") };

	for (int i = 0; i < 10; i++)
		must(write(must(dup2(fds[i % 2], 20)), data, 1 + (i % 2)));
}

/* The descriptor, the inode's number and the kernel's memory are all likely to be used again. */
SCENE void reused(void)
{
	for (int i = 0; i < 40; i++) {
		const char *name = i % 2 ? "odd" : "even";
		int fd = must(dup2(create(name), 21));

		must(write(fd, data, 1 + (i % 2)));
		must(unlink(name));
		must(close_range(8, fd, 0));
	}
}

SCENE void renamed_then_deleted(void)
{
	int fd = create("old");

	must(write(fd, data, 1));
	must(rename("old", "new"));
	must(write(fd, data, 2));
	must(unlink("new"));
	must(write(fd, data, 4));
}

SCENE void relative(void)
{
	must(mkdir("folder", 0777));
	int folder = must(open("./folder/", O_RDONLY));

	must_fail(openat(folder, "missing", O_RDONLY), ENOENT);
	must(chdir("folder"));
	must_fail(open("..//left/below", O_RDONLY), ENOTDIR);
	must(symlink("../right", "link"));
	must(read(must(open("link", O_RDONLY)), data, 1));
	must(chdir(".."));
}

SCENE void deep(void)
{
	int folder = AT_FDCWD;
	char name[201] = {};

	memset(name, 'd', sizeof(name) - 1);
	for (int level = 0; level < 20; level++) {
		must(mkdirat(folder, name, 0777));
		folder = must(openat(folder, name, O_RDONLY));
	}
	must(write(must(openat(folder, "end", O_WRONLY | O_CREAT, 0666)), data, 1));
}

SCENE void two_files(void)
{
	int from = create("from"), to = create("to"), ends[2];

	must(pipe(ends));
	must(pwrite(from, data, PAGE, 0));
	must(sendfile(to, from, nullptr, 100));
	must(copy_file_range(from, nullptr, to, nullptr, 200, 0));
	must(splice(from, nullptr, ends[1], nullptr, 300, 0));
	must(rename("from", "to"));
}

SCENE void odd_names(void)
{
	static const char *const names[] = { "new\nline", "\033[31mred", "a\"quote,", "latin\xe9" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		must(write(create(names[i]), data, 1));
}

SCENE void bad_pointers(void)
{
	int fd = create("path");

	must(write(fd, "unread", sizeof("unread")));
	char *unread = must(mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE, fd, 0));

	must(syscall(SYS_mkdirat, AT_FDCWD, unread, 0777));
	must(munmap(unread, PAGE));
	must_fail(syscall(SYS_mkdirat, AT_FDCWD, unread, 0777), EFAULT);
	must_fail(syscall(SYS_mkdirat, AT_FDCWD, nullptr, 0777), EFAULT);
	must_fail(write(999, data, 1), EBADF);
	must_fail(write(-1, data, 1), EBADF);
}

SCENE void requests(void)
{
	int fd = create("left"), count;

	must(ioctl(fd, FIONREAD, &count));
	must_fail(ioctl(fd, 0x1234), ENOTTY);
	must(fcntl(fd, F_GETFL));
}

SCENE void touch_pages(volatile char *map, size_t pages)
{
	for (size_t page = 0; page < pages; page++)
		(void)map[page * PAGE];
}

static void mapped(size_t pages)
{
	volatile char *map = map_pagewise(create_cold("mapped", pages), pages);
	struct rusage before, after;

	getrusage(RUSAGE_SELF, &before);
	touch_pages(map, pages);
	getrusage(RUSAGE_SELF, &after);
	tell("major_faults", after.ru_majflt - before.ru_majflt);
}

SCENE void through_ring(void)
{
	struct io_uring_params layout = {};
	int ring = must(syscall(SYS_io_uring_setup, 8, &layout)), fd = create_cold("ring", 8);
	char *queues = must(mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, 0));
	struct io_uring_sqe *entries = must(
		mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES));

	for (unsigned int i = 0; i < 8; i++) {
		entries[i] = (struct io_uring_sqe){
			.opcode = i < 5 ? IORING_OP_READ : IORING_OP_WRITE,
			.fd = fd,
			.addr = (uintptr_t)data,
			.len = 100,
			.off = i * PAGE,
		};
		((unsigned int *)(queues + layout.sq_off.array))[i] = i;
	}
	entries[6].addr = 0;
	entries[7] = (struct io_uring_sqe){ .opcode = IORING_OP_FSYNC, .fd = fd };
	*(unsigned int *)(queues + layout.sq_off.tail) = 8;
	must(syscall(SYS_io_uring_enter, ring, 8, 8, IORING_ENTER_GETEVENTS, nullptr, 0));
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--contended")) {
		contend_for_mappings();
		mapped(100);
		return 0;
	}
	inherited();
	duplicated();
	reused();
	renamed_then_deleted();
	relative();
	deep();
	two_files();
	odd_names();
	bad_pointers();
	requests();
	mapped(16);
	through_ring();
}
