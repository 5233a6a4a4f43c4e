// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: abi_faults [MODULE]
 * For each step of a watch, fails its first allocation or user copy, then its second, and so on to
 * its last. Each time the step must succeed or give a clean error, and the watch must then end.
 * With MODULE, the one step is to load it.
 */
#include "abi_client.h"

constexpr int MARKS = 3;

static int module, fail_nth;
static struct client client;
static struct iolat_seal seal;
static uint64_t marks;

static int load(void)
{
	return syscall(SYS_finit_module, module, "", 0) ? errno : 0;
}

static int open_device(void)
{
	client.device = open(DEVICE, O_RDWR);
	return client.device < 0 ? errno : 0;
}

static int create(void)
{
	struct iolat_create settings = plain_watch(&client);

	settings.memory_bytes = IOLAT_MIN_MEMORY;
	settings.slow_ns = 0;
	return request(&client, IOLAT_IOC_CREATE, &settings);
}

static int attach(void)
{
	return watch_process(&client, getpid());
}

static int send_one_table(void)
{
	static const uint32_t empty[sizeof(struct iolat_table) / 4 + 1];
	uint32_t id;

	return next_binary(&client, &id) ?: send_table(&client, id, empty, sizeof(empty));
}

static int read_proc(void)
{
	return read_through(PROC_FILES[0]);
}

static int seal_interval(void)
{
	return request(&client, IOLAT_IOC_SEAL, &seal);
}

static int read_interval(void)
{
	return read_sealed(&client, seal.read_size, &marks);
}

static int read_events(void)
{
	size_t count;

	return fetch_events(&client, &count);
}

static int release(void)
{
	return request(&client, IOLAT_IOC_RELEASE, nullptr);
}

static int end(void)
{
	close(client.device);
	client.device = -1;
	return 0;
}

#define STEP(function) { #function, function }

static const struct step {
	const char *name;
	int (*take)(void);
} steps[] = { STEP(open_device),   STEP(create),
	      STEP(attach),	   STEP(send_one_table),
	      STEP(read_proc),	   STEP(seal_interval),
	      STEP(read_interval), STEP(read_events),
	      STEP(release),	   STEP(end) };

/* Returns whether the step came as far as its @nth chance to fail. */
static bool take_failing(const struct step *step, int nth, int *error)
{
	char text[16] = {};

	MUST(pwrite(fail_nth, text, snprintf(text, sizeof(text), "%d", nth), 0));
	*error = step->take();
	/* If the failure falls on this read, the step had ended before it. */
	bool came = pread(fail_nth, text, sizeof(text), 0) > 0 && text[0] == '0';

	while (pwrite(fail_nth, "0", 1, 0) < 0)
		;
	if (*error && (!came || (*error != ENOMEM && *error != EFAULT && *error != ENOBUFS &&
				 *error != ENOENT && *error != EAGAIN)))
		errx(1, "%s, with failure %d: %s", step->name, nth, strerror(*error));
	return came;
}

static bool watch_failing(const struct step *failing, int nth, int *error)
{
	marks = 0;
	for (const struct step *step = steps; step < failing; step++) {
		EXPECT(step->take(), 0);
		for (int i = 0; step->take == attach && i < MARKS; i++)
			getppid();
	}
	bool came = take_failing(failing, nth, error);

	/* A failure in one of these must not cost a count. */
	if (failing->take == send_one_table || failing->take == read_proc ||
	    failing->take == seal_interval) {
		bool tried = failing->take == seal_interval;
		int again = seal_interval();

		/* With EFAULT, it may be only the reply that was lost. */
		CHECK(again ? again == EBADFD && tried && (!*error || *error == EFAULT) :
			      !tried || *error);
		seal.read_size = 4 << 20;
		EXPECT(read_interval(), 0);
		CHECK(marks == MARKS);
	}
	end();
	return came;
}

static void fail_each(const struct step *step,
		      bool (*attempt)(const struct step *step, int nth, int *error))
{
	int nth = 1, errors = 0, error;

	for (; attempt(step, nth, &error); nth++)
		errors += !!error;
	printf("%s: %d failures, %d errors\n", step->name, nth - 1, errors);
	CHECK(nth > 1);
}

static bool load_failing(const struct step *step, int nth, int *error)
{
	bool came = take_failing(step, nth, error);

	if (!*error)
		MUST(syscall(SYS_delete_module, "iolat", O_NONBLOCK));
	CHECK(access(DEVICE, F_OK) && access("/proc/iolat", F_OK));
	return came;
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	fail_nth = MUST(open("/proc/thread-self/fail-nth", O_RDWR));
	if (argc > 1) {
		module = MUST(open(argv[1], O_RDONLY));
		fail_each(&(struct step)STEP(load), load_failing);
		return 0;
	}
	connect_netlink(&client);
	plain_calls();
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++)
		fail_each(&steps[i], watch_failing);
}
