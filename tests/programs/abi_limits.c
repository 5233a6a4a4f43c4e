// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: abi_limits settings|order|watches|tables|binaries
 * Tries zero, the limit, one more and the type's maximum for each count of the protocol.
 */
#include "abi_client.h"

/* The watch that @change makes of a plain one gives @error. */
#define CREATING(change, error)                                             \
	do {                                                                \
		struct client own = client_open();                          \
		struct iolat_create create = plain_watch(&own);             \
		struct iolat_call_spec *call = &plain_calls()[SYS_getppid]; \
		struct iolat_call_spec before = *call;                      \
		change;                                                     \
		EXPECT(request(&own, IOLAT_IOC_CREATE, &create), error);    \
		*call = before;                                             \
		client_close(&own);                                         \
	} while (0)

#define UP_TO(field, limit)                                     \
	do {                                                    \
		CREATING(field = limit, 0);                     \
		CREATING(field = (limit) + 1, EINVAL);          \
		CREATING(field = (typeof(field))~0ULL, EINVAL); \
	} while (0)

static struct client client;

static void settings(void)
{
	/* Without this one, each of the others would register the hooks anew. */
	EXPECT(create_plain_watch(&client), 0);
	UP_TO(create.flags, IOLAT_CREATE_FLAGS);
	UP_TO(create.memory_bytes, IOLAT_MAX_MEMORY);
	UP_TO(create.slow_ns, IOLAT_MAX_SLOW_NS);
	UP_TO(call->role, IOLAT_ROLES - 1);
	UP_TO(call->fd_arg, 6);
	UP_TO(call->path_arg, 6);
	UP_TO(call->size_arg, 6);
	UP_TO(call->offset_arg, 6);
	UP_TO(call->request_arg, 6);
	UP_TO(call->counted_kinds, (1 << IOLAT_FILE_KINDS) - 1);
	UP_TO(call->idle_kinds, (1 << IOLAT_FILE_KINDS) - 1);
	CREATING(create.flags = create.slow_ns = 0, 0);
	CREATING(create.memory_bytes = 0, EINVAL);
	CREATING(create.memory_bytes = IOLAT_MIN_MEMORY - 1, EINVAL);
	CREATING(create.memory_bytes = IOLAT_MIN_MEMORY, 0);
	CREATING(call->name[0] = '\0', EINVAL);
	CREATING(call->name[1] = '\n', EINVAL);
	CREATING(memset(call->name, 'x', IOLAT_NAME_SIZE), EINVAL);
	CREATING(create.calls = 0, EFAULT);
	CREATING(create.socket = own.device, ENOTSOCK);
	CREATING(create.socket = socket(AF_UNIX, SOCK_DGRAM, 0), EPROTOTYPE);
	CREATING(create.socket = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), EPROTOTYPE);
}

static void order(void)
{
	struct iolat_seal seal = {};
	uint64_t marks = 0;
	size_t events;

	EXPECT(watch_process(&client, getpid()), EBADFD);
	EXPECT(fetch_events(&client, &events), ENOENT);
	EXPECT(create_plain_watch(&client), 0);
	EXPECT(create_plain_watch(&client), EBADFD);
	EXPECT(request(&client, IOLAT_IOC_SEAL, &seal), EBADFD);
	EXPECT(watch_process(&client, 0), ESRCH);
	EXPECT(watch_process(&client, INT32_MAX), ESRCH);
	EXPECT(watch_process(&client, getpid()), 0);
	getppid();
	EXPECT(request(&client, IOLAT_IOC_RELEASE, nullptr), EBADFD);
	EXPECT(request(&client, IOLAT_IOC_SEAL, &seal), 0);
	EXPECT(request(&client, IOLAT_IOC_SEAL, &seal), EBADFD);
	EXPECT(fetch_events(&client, &events), EBADFD);
	EXPECT(request(&client, IOLAT_IOC_READ, &(struct iolat_read){}), ENOSPC);
	EXPECT(read_sealed(&client, seal.read_size - 1, &marks), ENOSPC);
	EXPECT(read_sealed(&client, seal.read_size, &marks), 0);
	EXPECT(read_sealed(&client, seal.read_size, &marks), EBADFD);
	EXPECT(request(&client, IOLAT_IOC_RELEASE, nullptr), 0);
	EXPECT(drain(&client, IOLAT_SEAL_FINAL + 1, &marks), EINVAL);
	EXPECT(drain(&client, IOLAT_SEAL_FINAL, &marks), 0);
	EXPECT(drain(&client, 0, &marks), EBADFD);
	EXPECT(watch_process(&client, getpid()), EBADFD);
	CHECK(marks == 1);
}

/* All of them are on this process, and each counts the calls made since it began. */
static void watches(void)
{
	struct client all[IOLAT_MAX_WATCHES];

	for (int i = 0; i < IOLAT_MAX_WATCHES; i++) {
		all[i] = client_open();
		EXPECT(create_plain_watch(&all[i]), 0);
		EXPECT(watch_process(&all[i], getpid()), 0);
		getppid();
	}
	EXPECT(create_plain_watch(&client), EUSERS);
	/* In an order that takes some from the middle of the task's chain. */
	for (int turn = 0; turn < IOLAT_MAX_WATCHES; turn++) {
		int i = turn * 5 % IOLAT_MAX_WATCHES;
		uint64_t marks = 0;

		EXPECT(drain(&all[i], IOLAT_SEAL_FINAL, &marks), 0);
		CHECK(marks == (uint64_t)(IOLAT_MAX_WATCHES - i + turn));
		client_close(&all[i]);
		getppid();
	}
	EXPECT(create_plain_watch(&client), 0);
}

static void watch_self(void)
{
	EXPECT(create_plain_watch(&client), 0);
	EXPECT(watch_process(&client, getpid()), 0);
}

static uint32_t new_binary(void)
{
	uint32_t id;

	new_stub();
	EXPECT(next_binary(&client, &id), 0);
	return id;
}

/* The table has the largest size to the byte. */
static void tables(void)
{
	constexpr uint32_t size = IOLAT_MAX_TABLE_BYTES;
	constexpr uint32_t empty = sizeof(struct iolat_table) + 4;
	constexpr uint32_t words = (size - empty - sizeof(struct iolat_rule)) / 4;
	constexpr uint32_t pages = words / 1000;
	constexpr uint32_t rows = words - pages;
	struct iolat_table *table = map(size, PROT_READ | PROT_WRITE);
	static const uint32_t zeros[empty];

	watch_self();
	uint32_t id = new_binary();

	*table = (struct iolat_table){ 0, pages, rows, 1 };
	for (uint32_t page = 0; page <= pages; page++)
		table->words[page] = (uint64_t)page * rows / pages;
	EXPECT(send_table(&client, 0, zeros, empty), ENOENT);
	EXPECT(send_table(&client, IOLAT_MAX_BINARIES + 1, zeros, empty), ENOENT);
	EXPECT(send_table(&client, UINT32_MAX, zeros, empty), ENOENT);
	EXPECT(send_table(&client, id, zeros, 0), ENOEXEC);
	EXPECT(send_table(&client, id, table, size + 1), E2BIG);
	EXPECT(send_table(&client, id, table, UINT32_MAX), E2BIG);
	for (uint32_t held = 0; held < IOLAT_MAX_TABLES_BYTES; held += size) {
		EXPECT(send_table(&client, id, table, size), 0);
		EXPECT(send_table(&client, id, table, size), EEXIST);
		id = new_binary();
	}
	EXPECT(send_table(&client, id, table, PAGE), E2BIG);
	EXPECT(send_table(&client, id, zeros, empty), 0);
}

/* Calls from the binaries past the limit are still counted. */
static void binaries(void)
{
	uint64_t marks = 0;
	uint32_t id, count = 0;

	watch_self();
	for (int i = 0; i <= IOLAT_MAX_BINARIES; i++) {
		stub_function *stub = new_stub();

		if (i == IOLAT_MAX_BINARIES)
			stub();
		munmap((void *)stub, PAGE);
		while (!next_binary(&client, &id))
			CHECK(id == ++count);
	}
	CHECK(count == IOLAT_MAX_BINARIES);
	EXPECT(drain(&client, IOLAT_SEAL_FINAL, &marks), 0);
	CHECK(marks == 1);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = { MODE(settings), MODE(order),    MODE(watches),
					     MODE(tables),   MODE(binaries), {} };

	CHECK(argc == 2);
	client = client_open();
	run_mode(modes, argv[1]);
}
