// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: rounds COUNT PID [MODULE]
 * Each round loads MODULE, starts one or two watches that include the storm at PID, kills their
 * holders at some point of their work, and unloads. With no MODULE, the loaded one stays.
 * iolatctl holds a watch in every tenth round.
 */
#include <signal.h>
#include <sys/wait.h>

#include "abi_client.h"

constexpr int MOST_HOLDERS = 2;

static const char *storm;

[[noreturn]] static void hold(int ready)
{
	struct client client = client_open();
	struct iolat_create create = plain_watch(&client);
	struct iolat_target target = {
		.kind = PICK(IOLAT_TARGET_PID, IOLAT_TARGET_COMM, IOLAT_TARGET_CGROUP,
			     IOLAT_TARGET_ALL),
		.pid = (pid_t)strtol(storm, nullptr, 10),
		.cgroup_fd = MUST(open("/sys/fs/cgroup", O_RDONLY)),
		.comm = "storm",
	};
	bool sends_tables = below(4), drains = below(4), killed_early = !below(8);
	uint64_t marks = 0;

	create.flags |= PICK(0, IOLAT_COUNTER_IS_CLOCK);
	create.memory_bytes = PICK(IOLAT_MIN_MEMORY, 64 << 20);
	create.slow_ns = PICK(0, 10000000);
	if (killed_early)
		dprintf(ready, "watching\n");
	EXPECT(request(&client, IOLAT_IOC_CREATE, &create), 0);
	EXPECT(request(&client, IOLAT_IOC_TARGET, &target), 0);
	for (bool told = killed_early;; told = true) {
		if (sends_tables)
			EXPECT(send_tables(&client), 0);
		if (!told)
			dprintf(ready, "watching\n");
		usleep(below(20000) + 1);
		if (drains)
			EXPECT(drain(&client, 0, &marks), 0);
	}
}

[[noreturn]] static void run_tool(int ready)
{
	MUST(dup2(ready, STDERR_FILENO));
	execlp("iolatctl", "iolatctl", "watch", "--interval", "20ms", "-o", "/dev/null", storm,
	       nullptr);
	err(1, "iolatctl");
}

/* The holder may write to @output until it is killed. */
static pid_t start_holder(bool is_tool, FILE **output)
{
	unsigned int seed = random();
	char line[256];
	int ends[2];

	MUST(pipe2(ends, O_CLOEXEC));
	pid_t holder = MUST(fork());

	srandom(seed + !holder);
	if (!holder && is_tool)
		run_tool(ends[1]);
	if (!holder)
		hold(ends[1]);
	close(ends[1]);
	*output = fdopen(ends[0], "r");
	while (fgets(line, sizeof(line), *output)) {
		if (strstr(line, "watching"))
			return holder;
		fputs(line, stderr);
	}
	errx(1, "a holder ended before it was watching");
}

static void watch_and_kill(bool with_tool)
{
	int count = below(3) ? 1 : MOST_HOLDERS, first = (int)below(count), status;
	FILE *outputs[MOST_HOLDERS];
	pid_t holders[MOST_HOLDERS];

	for (int i = 0; i < count; i++)
		holders[i] = start_holder(with_tool && !i, &outputs[i]);
	for (int i = 0; i < count; i++) {
		usleep(below(150000));
		MUST(kill(holders[(first + i) % count], SIGKILL));
	}
	for (int i = 0; i < count; i++) {
		MUST(waitpid(holders[i], &status, 0));
		CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
		fclose(outputs[i]);
	}
}

/* A child that the tool had just forked may have the device open for a moment longer. */
static void unload(void)
{
	for (int attempt = 0; syscall(SYS_delete_module, "iolat", O_NONBLOCK); attempt++) {
		if (errno != EWOULDBLOCK || attempt == 1200)
			err(1, "cannot unload");
		usleep(100000);
	}
}

int main(int argc, char **argv)
{
	CHECK(argc == 3 || argc == 4);
	long count = strtol(argv[1], nullptr, 10);
	int module = argv[3] ? MUST(open(argv[3], O_RDONLY | O_CLOEXEC)) : -1;

	storm = argv[2];
	plain_calls();
	setlinebuf(stdout);
	for (long round = 1; round <= count; round++) {
		if (module >= 0)
			MUST(syscall(SYS_finit_module, module, "", 0));
		watch_and_kill(round % 10 == 5);
		if (module >= 0)
			unload();
		if (round % 10 == 0 || round == count)
			printf("%ld rounds\n", round);
	}
}
