// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: unruly stacks|threads|mappings|remaps|protects|names COUNT
 * Does what is hard on a tracer, checks each result, and calls getppid() exactly COUNT times.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "checks.h"
#include "contention.h"

static pid_t parent;
static long count;

static void mark(void)
{
	CHECK(getppid() == parent);
}

/* It spins first, so that CPU samples meet these values too. */
static long mark_on_stack(uint64_t stack, uint64_t frame)
{
	long spins = 20000;
#ifdef __aarch64__
	register long result __asm__("x0"), number __asm__("x8") = SYS_getppid;

	__asm__ volatile("mov x9, sp; mov x10, x29; mov sp, %3; mov x29, %4\n"
			 "1: subs %1, %1, 1; b.ne 1b; svc 0; mov sp, x9; mov x29, x10"
			 : "=&r"(result), "+&r"(spins)
			 : "r"(number), "r"(stack), "r"(frame)
			 : "x9", "x10", "cc", "memory");
#else
	long result = SYS_getppid;

	__asm__ volatile("xchg %%rsp, %2; xchg %%rbp, %3\n"
			 "1: dec %1; jnz 1b; syscall; xchg %%rsp, %2; xchg %%rbp, %3"
			 : "+a"(result), "+d"(spins), "+S"(stack), "+D"(frame)
			 :
			 : "rcx", "r11", "cc", "memory");
#endif
	return result;
}

static void stacks(void)
{
	constexpr size_t size = 16 * PAGE;
	constexpr size_t words = size / sizeof(uint64_t);
	char *untouched = map(size, PROT_READ | PROT_WRITE), *forbidden = map(size, PROT_NONE);
	uint64_t *junk = map(size, PROT_READ | PROT_WRITE), wild[2];
	unsigned char resident[size / PAGE];

	for (size_t i = 0; i < words; i++)
		junk[i] = PICK(any_number(), (uintptr_t)&junk[below(words)],
			       (uintptr_t)stacks + below(256), (uintptr_t)getppid + below(PAGE));
	for (long i = 0; i < count; i++) {
		for (int j = 0; j < 2; j++)
			wild[j] =
				PICK(0, 1, PAGE, UINT64_MAX, 1ULL << 63, (1ULL << 47) - PAGE - 4,
				     0xffffffff81000000, any_number(), (uintptr_t)stacks,
				     (uintptr_t)untouched, (uintptr_t)forbidden,
				     (uintptr_t)junk + below(size), (uintptr_t)&junk[below(words)]);
		CHECK(mark_on_stack(wild[0], wild[1]) == parent);
	}
	/* No walk brought a page in. */
	MUST(mincore(untouched, size, resident));
	for (size_t i = 0; i < sizeof(resident); i++)
		CHECK(!resident[i]);
}

static void *mark_and_wait(void *barrier)
{
	mark();
	pthread_barrier_wait(barrier);
	return nullptr;
}

static void threads(void)
{
	constexpr size_t size = 128 << 10;
	char *memory = map(count * size, PROT_READ | PROT_WRITE);
	pthread_t *all = calloc(count, sizeof(*all));
	pthread_attr_t attributes;
	pthread_barrier_t barrier;

	madvise(memory, count * size, MADV_NOHUGEPAGE);
	pthread_barrier_init(&barrier, nullptr, count);
	pthread_attr_init(&attributes);
	for (long i = 0; i < count; i++) {
		EXPECT(pthread_attr_setstack(&attributes, memory + i * size, size), 0);
		EXPECT(pthread_create(&all[i], &attributes, mark_and_wait, &barrier), 0);
	}
	for (long i = 0; i < count; i++)
		EXPECT(pthread_join(all[i], nullptr), 0);
	free(all);
}

/* All of them are code, of one file, and no two can be merged. */
static void mappings(void)
{
	int file = write_stub(MUST(memfd_create("stub", 0)));

	for (long i = 0; i < count; i++) {
		stub_function *stub = map_stub(file, nullptr);

		if (i % 100)
			mark();
		else
			CHECK(stub() == parent);
	}
}

static struct {
	int files[2];
	stub_function *stub;
	atomic_bool done;
} shifting;

/* The stub is always there, but now from one file and now from the other. */
static void *shift_mappings(void *)
{
	for (int turn = 0; !shifting.done; turn ^= 1) {
		void *other = (void *)map_stub(shifting.files[!turn], nullptr);

		map_stub(shifting.files[turn], (void *)shifting.stub);
		MUST(mprotect(other, PAGE, PROT_NONE));
		MUST(mprotect(other, PAGE, PROT_READ | PROT_EXEC));
		if (below(2))
			MUST(munmap(other, PAGE));
		else
			MUST(mremap(other, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
				    shifting.stub));
		usleep(100);
	}
	return nullptr;
}

static void remaps(void)
{
	pthread_t shifter;

	for (int i = 0; i < 2; i++)
		shifting.files[i] = write_stub(MUST(memfd_create("stub", 0)));
	shifting.stub = map_stub(shifting.files[0], nullptr);
	EXPECT(pthread_create(&shifter, nullptr, shift_mappings, nullptr), 0);
	for (long i = 0; i < count; i++)
		CHECK(shifting.stub() == parent);
	shifting.done = true;
	EXPECT(pthread_join(shifter, nullptr), 0);
}

/* Each call is from code that mprotect() has just made, while other threads lock the mappings. */
static void protects(void)
{
	int file = write_stub(MUST(memfd_create("stub", 0)));

	contend_for_mappings();
	for (long i = 0; i < count; i++) {
		void *code = mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE, file, 0);

		MUST(mprotect(code, PAGE, PROT_READ | PROT_EXEC));
		CHECK(((stub_function *)code)() == parent);
		MUST(munmap(code, PAGE));
	}
}

/* Each rmdir() fails, on a long name of its own. */
static void names(void)
{
	char name[256];

	for (long i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "/missing/%0200ld", i);
		CHECK(unlinkat(AT_FDCWD, name, AT_REMOVEDIR) && errno == ENOENT);
		mark();
	}
}

static pid_t read_parent(void)
{
	char text[1024] = {};

	MUST(read(MUST(open("/proc/self/status", O_RDONLY)), text, sizeof(text) - 1));
	return (pid_t)strtol(strstr(text, "PPid:") + strlen("PPid:"), nullptr, 10);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		MODE(stacks), MODE(threads),  MODE(names), MODE(mappings),
		MODE(remaps), MODE(protects), {}
	};

	CHECK(argc == 3);
	count = strtol(argv[2], nullptr, 10);
	parent = read_parent();
	run_mode(modes, argv[1]);
}
