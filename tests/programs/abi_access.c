// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: abi_access capability|namespace|user
 * Starts a watch as root, with events waiting, and opens /proc/iolat. Then it gives up
 * CAP_SYS_ADMIN in that way, and checks that its descriptors are of no more use than new ones.
 */
#include <linux/capability.h>
#include <sched.h>

#include "abi_client.h"

static void capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	MUST(syscall(SYS_capget, &header, sets));
	sets[0].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	MUST(syscall(SYS_capset, &header, sets));
}

/* It has every capability there. */
static void namespace(void)
{
	MUST(unshare(CLONE_NEWUSER | CLONE_NEWNET));
}

static void user(void)
{
	MUST(setuid(65534));
}

static void prepare_events(const struct client *client)
{
	struct iolat_create create = plain_watch(client);
	struct iolat_seal seal = {};
	uint64_t marks = 0;
	size_t events;

	create.slow_ns = 0;
	EXPECT(request(client, IOLAT_IOC_CREATE, &create), 0);
	EXPECT(watch_process(client, getpid()), 0);
	for (int i = 0; i < 200; i++)
		getppid();
	EXPECT(request(client, IOLAT_IOC_SEAL, &seal), 0);
	EXPECT(read_sealed(client, seal.read_size, &marks), 0);
	EXPECT(fetch_events(client, &events), 0);
	CHECK(events);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = { MODE(capability), MODE(namespace), MODE(user), {} };
	static const unsigned long commands[] = {
		IOLAT_IOC_VERSION, IOLAT_IOC_CREATE,	  IOLAT_IOC_TARGET, IOLAT_IOC_NEXT_BINARY,
		IOLAT_IOC_TABLE,   IOLAT_IOC_NEWS,	  IOLAT_IOC_SEAL,   IOLAT_IOC_READ,
		IOLAT_IOC_RELEASE, IOLAT_IOC_CGROUP_PATH, IOLAT_IOC_LIST,   IOLAT_IOC_STOP,
		IOLAT_IOC_CLEAR,
	};
	static struct iolat_cgroup_path argument;
	struct client client = client_open(), other, stranger;
	int files[3];
	size_t events;
	char byte;

	CHECK(argc == 2);
	prepare_events(&client);
	connect_netlink(&other);
	EXPECT(fetch_events(&other, &events), ENOENT);
	for (int i = 0; i < 3; i++)
		MUST(read(files[i] = MUST(open(PROC_FILES[i], O_RDONLY)), &byte, 1));

	run_mode(modes, argv[1]);
	CHECK(open(DEVICE, O_RDWR) < 0 && errno == EPERM);
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++)
		EXPECT(request(&client, commands[i], &argument), EPERM);
	for (int i = 0; i < 3; i++) {
		CHECK(open(PROC_FILES[i], O_RDONLY) < 0 && errno == EPERM);
		CHECK(read(files[i], &byte, 1) < 0 && errno == EPERM);
	}
	EXPECT(fetch_events(&client, &events), EPERM);
	connect_netlink(&stranger);
	EXPECT(fetch_events(&stranger, &events), EPERM);
	/* Nothing was broadcast. */
	CHECK(recv(other.socket, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
}
