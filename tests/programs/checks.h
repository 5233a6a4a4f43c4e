/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs that treat the module roughly share. A failed check ends the program. */
#ifndef IOLAT_TESTS_CHECKS_H
#define IOLAT_TESTS_CHECKS_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(condition) \
	((condition) ? (void)0 : errx(1, "%s:%d: not so: %s", __FILE__, __LINE__, #condition))
#define MUST(call) must((long)(call), #call)
#define EXPECT(call, error) expect(call, error, #call, __LINE__)
#define PICK(...)                                                   \
	({                                                          \
		const uint64_t choices[] = { __VA_ARGS__ };         \
		choices[below(sizeof(choices) / sizeof(*choices))]; \
	})

constexpr size_t PAGE = 4096;

static inline long must(long result, const char *call)
{
	if (result == -1)
		err(1, "%s", call);
	return result;
}

static inline void expect(int got, int wanted, const char *call, int line)
{
	if (got != wanted)
		errx(1, "line %d: %s gave '%s', not '%s'", line, call, strerror(got),
		     strerror(wanted));
}

struct mode {
	const char *name;
	void (*run)(void);
};

#define MODE(function) { #function, function }

static inline void run_mode(const struct mode *mode, const char *name)
{
	while (mode->name && strcmp(mode->name, name) != 0)
		mode++;
	if (!mode->name)
		errx(2, "no mode is called %s", name);
	mode->run();
}

/* Both follow srandom(). */
static inline uint64_t below(uint64_t limit)
{
	return (uint64_t)random() % limit;
}

static inline uint64_t any_number(void)
{
	return (uint64_t)random() << 33 ^ (uint64_t)random() << 11 ^ (uint64_t)random();
}

static inline void *map(size_t size, int protection)
{
	void *memory =
		mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	MUST(memory);
	return memory;
}

/* Writes a function that calls getppid(), and returns the file. */
static inline int write_stub(int file)
{
#ifdef __aarch64__
	static const uint32_t code[] = { 0xd28015a8, 0xd4000001, 0xd65f03c0 };
#else
	static const uint8_t code[] = { 0xb8, 110, 0, 0, 0, 0x0f, 0x05, 0xc3 };
#endif
	MUST(write(file, code, sizeof(code)));
	return file;
}

typedef pid_t stub_function(void);

/* At @address, unless that is null. */
static inline stub_function *map_stub(int file, void *address)
{
	address = mmap(address, PAGE, PROT_READ | PROT_EXEC,
		       MAP_PRIVATE | (address ? MAP_FIXED : 0), file, 0);
	MUST(address);
	return (stub_function *)address;
}

/* A function in a binary that no watch has seen. */
static inline stub_function *new_stub(void)
{
	int file = write_stub(MUST(memfd_create("stub", MFD_CLOEXEC)));
	stub_function *stub = map_stub(file, nullptr);

	close(file);
	return stub;
}

/* Returns zero or an errno. */
static inline int read_through(const char *path)
{
	static char buffer[65536];
	int file = open(path, O_RDONLY | O_CLOEXEC), error;
	ssize_t size;

	if (file < 0)
		return errno;
	while ((size = read(file, buffer, sizeof(buffer))) > 0)
		;
	error = size ? errno : 0;
	close(file);
	return error;
}

static const char *const PROC_FILES[] = { "/proc/iolat/summary", "/proc/iolat/stacks",
					  "/proc/iolat/histograms" };

#endif
