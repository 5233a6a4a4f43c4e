/* SPDX-License-Identifier: GPL-2.0-only */
/* A small client of the module, for tests that need more watches or odder ones than iolatctl's. */
#ifndef IOLAT_TESTS_ABI_CLIENT_H
#define IOLAT_TESTS_ABI_CLIENT_H

#include <fcntl.h>
#include <linux/genetlink.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "checks.h"
#include "iolat_records.h"
#include "iolat_unwind_table.h"

#define DEVICE "/dev/iolat"
#define COLLECT_EVERYTHING (IOLAT_CREATE_FLAGS & ~IOLAT_COUNTER_IS_CLOCK)

struct client {
	int device, socket;
	uint16_t family;
};

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char body[32768];
};

/* Zero or an errno, as with every function here that returns an int. */
static inline int request(const struct client *client, unsigned long command, const void *argument)
{
	return ioctl(client->device, command, argument) ? errno : 0;
}

/* Replaces the message with its reply, which the kernel queues before send() returns. */
static inline int exchange(int socket, struct message *message, size_t size)
{
	while (recv(socket, nullptr, 0, MSG_DONTWAIT) >= 0 || errno == ENOBUFS)
		;
	if (send(socket, message, size, 0) < 0)
		return errno;
	do {
		if (recv(socket, message, sizeof(*message), MSG_DONTWAIT) < 0)
			return errno;
	} while (message->header.nlmsg_type != NLMSG_ERROR && !message->header.nlmsg_seq);
	if (message->header.nlmsg_type == NLMSG_ERROR)
		return -((struct nlmsgerr *)NLMSG_DATA(&message->header))->error;
	return 0;
}

static inline size_t begin_message(struct message *message, uint16_t family, uint8_t command,
				   size_t body_size)
{
	message->header = (struct nlmsghdr){ NLMSG_LENGTH(GENL_HDRLEN + body_size), family,
					     NLM_F_REQUEST, 1 };
	message->generic = (struct genlmsghdr){ .cmd = command, .version = 1 };
	return message->header.nlmsg_len;
}

static inline void connect_netlink(struct client *client)
{
	static struct message message;
	struct nlattr *attribute = (void *)message.body;
	size_t size = NLA_HDRLEN + sizeof(IOLAT_FAMILY_NAME);

	client->socket = MUST(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC));
	*attribute = (struct nlattr){ size, CTRL_ATTR_FAMILY_NAME };
	memcpy(message.body + NLA_HDRLEN, IOLAT_FAMILY_NAME, sizeof(IOLAT_FAMILY_NAME));
	size = begin_message(&message, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, size);
	EXPECT(exchange(client->socket, &message, size), 0);
	while (attribute->nla_type != CTRL_ATTR_FAMILY_ID)
		attribute = (void *)attribute + NLA_ALIGN(attribute->nla_len);
	client->family = *(uint16_t *)(attribute + 1);
}

static inline struct client client_open(void)
{
	struct client client = { .device = MUST(open(DEVICE, O_RDWR | O_CLOEXEC)) };

	connect_netlink(&client);
	return client;
}

static inline void client_close(const struct client *client)
{
	close(client->device);
	close(client->socket);
}

/* Every call counts, and those that reach most of the module have their roles. */
static inline struct iolat_call_spec *plain_calls(void)
{
	static struct iolat_call_spec calls[IOLAT_CALLS] = {
		[SYS_read] = { .fd_arg = 1, .size_arg = 3, .returns_bytes = true },
		[SYS_write] = { .fd_arg = 1, .size_arg = 3, .returns_bytes = true },
		[SYS_fsync] = { .fd_arg = 1 },
		[SYS_ioctl] = { .fd_arg = 1, .request_arg = 2 },
		[SYS_unlinkat] = { .fd_arg = 1, .path_arg = 2 },
		[SYS_openat] = { .role = IOLAT_ROLE_OPEN, .fd_arg = 1, .path_arg = 2 },
		[SYS_close] = { .role = IOLAT_ROLE_CLOSE, .fd_arg = 1 },
		[SYS_execve] = { .role = IOLAT_ROLE_EXEC, .path_arg = 1 },
		[SYS_rt_sigreturn] = { .role = IOLAT_ROLE_SIGRETURN },
		[SYS_mmap] = { .role = IOLAT_ROLE_MMAP, .fd_arg = 5 },
		[SYS_munmap] = { .role = IOLAT_ROLE_MUNMAP },
		[SYS_mprotect] = { .role = IOLAT_ROLE_MPROTECT },
	};

	for (int index = calls[0].name[0] ? IOLAT_CALLS : 0; index < IOLAT_CALLS; index++) {
		snprintf(calls[index].name, IOLAT_NAME_SIZE, "call%d", index);
		calls[index].counted_kinds = (1 << IOLAT_FILE_KINDS) - 1;
	}
	return calls;
}

static inline struct iolat_create plain_watch(const struct client *client)
{
	return (struct iolat_create){
		.flags = COLLECT_EVERYTHING,
		.socket = client->socket,
		.memory_bytes = 1 << 20,
		.slow_ns = 1000000,
		.calls = (uintptr_t)plain_calls(),
		.label = "a test's",
	};
}

static inline int create_plain_watch(const struct client *client)
{
	struct iolat_create create = plain_watch(client);

	return request(client, IOLAT_IOC_CREATE, &create);
}

static inline int watch_process(const struct client *client, pid_t pid)
{
	struct iolat_target target = { .kind = IOLAT_TARGET_PID, .pid = pid };

	return request(client, IOLAT_IOC_TARGET, &target);
}

static inline int next_binary(const struct client *client, uint32_t *id)
{
	static char buffer[65536];
	struct iolat_binary_request binary = { .buffer = (uintptr_t)buffer,
					       .size = sizeof(buffer) };
	int error = request(client, IOLAT_IOC_NEXT_BINARY, &binary);

	if (!error && binary.fd >= 0)
		close(binary.fd);
	*id = binary.id;
	return error;
}

static inline int send_table(const struct client *client, uint32_t binary, const void *table,
			     uint32_t size)
{
	struct iolat_table_upload upload = { (uintptr_t)table, size, binary };

	return request(client, IOLAT_IOC_TABLE, &upload);
}

/* The rule, right or not, is that each caller's address lies on top of the stack. */
static inline int send_tables(const struct client *client)
{
	constexpr uint32_t pages = 2048;
	static struct {
		uint32_t first_page, page_count, row_count, rule_count;
		uint32_t first_rows[pages + 1], rows[pages];
		struct iolat_rule rule;
	} table = { 0, pages, pages, 1,
		    .rule = { .kind = IOLAT_RULE_DIRECT,
			      .base = IOLAT_BASE_STACK,
			      .cfa_offset = 8,
			      .return_offset = -8 } };
	uint32_t id;
	int error;

	for (uint32_t page = 0; page <= pages; page++)
		table.first_rows[page] = page;
	while (!(error = next_binary(client, &id))) {
		error = send_table(client, id, &table, sizeof(table));
		if (error)
			return error;
	}
	return error == ENOENT ? 0 : error;
}

static inline int fetch_events(const struct client *client, size_t *count)
{
	static struct message message;
	size_t size = begin_message(&message, client->family, IOLAT_CMD_EVENTS, 0);
	int error = exchange(client->socket, &message, size);

	size = ((struct nlattr *)message.body)->nla_len - NLA_HDRLEN;
	*count = error ? 0 : size / sizeof(struct iolat_event);
	return error;
}

/* Returns how many calls of this number the records hold. Ends the program if they are unsound. */
static inline uint64_t count_calls(const char *records, size_t size, uint16_t call)
{
	const struct iolat_record *record = nullptr;
	uint64_t count = 0, defined = 0;

	for (size_t at = 0; at < size; at += sizeof(*record) + ((record->size + 7) & ~7U)) {
		record = (const void *)(records + at);
		const struct iolat_calls *row = (const void *)(record + 1);
		uint64_t in_buckets = 0;

		CHECK(record->type <= IOLAT_RECORD_LOST && record->size <= size - at);
		defined += record->type <= IOLAT_RECORD_KERNEL_STACK;
		if (record->type != IOLAT_RECORD_CALLS)
			continue;
		CHECK(row->actor <= defined && row->file <= defined && row->stack <= defined);
		for (size_t i = 0; i < (record->size - sizeof(*row)) / sizeof(*row->buckets); i++)
			in_buckets += row->buckets[i].count;
		CHECK(in_buckets == row->latencies.count);
		count += row->call == call ? row->latencies.count : 0;
	}
	CHECK(record && record->type == IOLAT_RECORD_LOST);
	return count;
}

/* Adds the interval's calls of getppid(), which tests make in known numbers, to @marks. */
static inline int read_sealed(const struct client *client, uint64_t size, uint64_t *marks)
{
	char *records = malloc(size);
	struct iolat_read read = { (uintptr_t)records, size };
	int error = request(client, IOLAT_IOC_READ, &read);

	if (!error)
		*marks += count_calls(records, read.size, SYS_getppid);
	free(records);
	return error;
}

static inline int drain(const struct client *client, uint32_t flags, uint64_t *marks)
{
	struct iolat_seal seal = { .flags = flags };
	int error = request(client, IOLAT_IOC_SEAL, &seal);
	size_t events = 1;

	error = error ?: read_sealed(client, seal.read_size, marks);
	while (!error && events)
		error = fetch_events(client, &events);
	return error ?: request(client, IOLAT_IOC_RELEASE, nullptr);
}

#endif
