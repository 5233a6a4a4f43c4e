// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: abi_fuzz SEED COUNT
 * Sends the module COUNT random ioctls, netlink requests and unwind tables. It watches itself
 * meanwhile, so the probes run on whatever the module took.
 */
#include "abi_client.h"

constexpr long INPUTS_PER_WATCH = 2500;
constexpr size_t BUFFER_SIZE = 4 * PAGE;

static struct client client;
static char *buffer;	      /* an unmapped page follows it */
static stub_function *stub;   /* in the newest binary */
static uint32_t wants_table;  /* a binary's ID, or 0 */
static bool created, started; /* by this program's own account, which the module's must match */
static long tables_taken, intervals_read;

static uint64_t near(uint64_t limit)
{
	return PICK(0, 1, limit - 1, limit, limit + 1, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX,
		    below(limit + 1), any_number());
}

static uint64_t mostly(uint64_t usual, uint64_t odd)
{
	return below(8) ? usual : odd;
}

/* Nothing that is written there harms this program. */
static uint64_t odd_address(void)
{
	return PICK(0, UINT64_MAX, 0xffffffff81000000, 1ULL << 63, (uintptr_t)buffer,
		    (uintptr_t)buffer + BUFFER_SIZE - below(64));
}

static void scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)bytes)[i] = (char)PICK(0, 0, 1, 0xff, random());
}

#define ONE_OF(error, ...) one_of(error, (const int[]){ __VA_ARGS__, -1 }, __LINE__)

static int one_of(int error, const int *allowed, int line)
{
	while (*allowed != error) {
		if (*allowed++ < 0)
			errx(1, "line %d: the module answered '%s'", line, strerror(error));
	}
	return error;
}

static void randomize(struct iolat_call_spec *calls)
{
	for (struct iolat_call_spec *call = calls; call < calls + IOLAT_CALLS; call++) {
		call->role = below(IOLAT_ROLES);
		call->fd_arg = below(7);
		call->path_arg = PICK(0, below(7));
		call->size_arg = below(7);
		call->offset_arg = below(7);
		call->request_arg = below(7);
		call->returns_bytes = random();
		call->counted_kinds = mostly(call->counted_kinds, below(1 << IOLAT_FILE_KINDS));
		call->idle_kinds = below(1 << IOLAT_FILE_KINDS);
	}
}

static void fuzz_create(void)
{
	static struct iolat_call_spec calls[IOLAT_CALLS];
	struct iolat_create create = {
		.flags = mostly(PICK(COLLECT_EVERYTHING, below(IOLAT_CREATE_FLAGS + 1)), near(128)),
		.socket = (int)mostly(client.socket, PICK(client.device, -1, INT32_MAX)),
		.memory_bytes = mostly(PICK(IOLAT_MIN_MEMORY, 8 << 20), near(IOLAT_MAX_MEMORY)),
		.slow_ns = mostly(PICK(0, 100000), near(IOLAT_MAX_SLOW_NS)),
		.calls = mostly((uintptr_t)calls, odd_address()),
	};

	if (created) {
		EXPECT(request(&client, IOLAT_IOC_CREATE, &create), EBADFD);
		return;
	}
	memcpy(calls, plain_calls(), sizeof(calls));
	if (below(2))
		randomize(calls);
	if (!below(4))
		scramble((char *)calls + below(sizeof(calls) - 8), 8);
	scramble(create.label, sizeof(create.label));
	created = !ONE_OF(request(&client, IOLAT_IOC_CREATE, &create), 0, EINVAL, EFAULT, EBADF,
			  ENOTSOCK);
}

static void fuzz_target(void)
{
	struct iolat_target target = {
		.kind = below(4) ? IOLAT_TARGET_PID : near(IOLAT_TARGET_ALL),
		.flags = PICK(0, IOLAT_TARGET_PREPARE, near(3)),
		.pid = (int)PICK(getpid(), 2, near(getpid())),
		.cgroup_fd = (int)near(client.socket),
	};

	scramble(target.comm, sizeof(target.comm));
	ONE_OF(request(&client, IOLAT_IOC_TARGET, &target), 0, EINVAL, EBADFD, ESRCH, EOPNOTSUPP,
	       EEXIST, EBADF);
}

static void fuzz_next_binary(void)
{
	struct iolat_binary_request binary = { .buffer = mostly((uintptr_t)buffer, odd_address()),
					       .size = mostly(BUFFER_SIZE, near(8)) };

	if (ONE_OF(request(&client, IOLAT_IOC_NEXT_BINARY, &binary), 0, ENOENT, ENOSPC, EFAULT,
		   EBADFD))
		return;
	wants_table = binary.id;
	if (binary.fd >= 0)
		close(binary.fd);
}

static int32_t some_offset(void)
{
	return (int32_t)mostly(PICK(8, -8, 8 * below(16) - 64), near(PAGE));
}

static struct iolat_rule some_rule(void)
{
	struct iolat_rule rule = {
		.kind = below(IOLAT_RULE_KINDS),
		.flags = random(),
		.base = PICK(IOLAT_BASE_STACK, below(IOLAT_BASES)),
		.base_register = below(IOLAT_REGISTERS),
		.saved = { mostly(below(4), random()), mostly(below(4), random()) },
		.machine = below(IOLAT_MACHINES),
		.cfa_offset = some_offset(),
		.slot_offset = some_offset(),
		.return_offset = some_offset(),
		.saved_offset = { some_offset(), some_offset() },
	};

	if (rule.flags & IOLAT_RETURN_IN_REGISTER)
		rule.return_offset = (int32_t)below(IOLAT_REGISTERS);
	return rule;
}

/* A valid one, which covers a stub and this program's own code. */
static size_t make_table(struct iolat_table *table)
{
	uint32_t per_page = 1 + below(3), pages = PICK(1, 1, 1, 32);

	*table = (struct iolat_table){ mostly(0, near(8)), pages, pages * per_page, 1 + below(3) };
	for (uint32_t page = 0; page <= pages; page++)
		table->words[page] = page * per_page;
	for (uint32_t row = 0; row < table->row_count; row++)
		table->words[pages + 1 + row] =
			(random() & ~IOLAT_RULE_MASK) | below(table->rule_count);
	for (uint32_t rule = 0; rule < table->rule_count; rule++)
		((struct iolat_rule *)iolat_table_rules(table))[rule] = some_rule();
	return iolat_table_size(table);
}

static void fuzz_table(void)
{
	static uint32_t words[1024];
	uint32_t size = make_table((void *)words);
	struct iolat_table_upload upload = {
		.table = mostly((uintptr_t)words, odd_address()),
		.size = mostly(size, near(size) % (2 * BUFFER_SIZE) | PICK(0, 0, 0xffff0000)),
		.binary = mostly(wants_table, near(IOLAT_MAX_BINARIES)),
	};

	for (uint64_t damages = below(4); damages; damages--)
		words[PICK(below(4), below(size / 4))] = near(IOLAT_RULE_KINDS);
	if (ONE_OF(request(&client, IOLAT_IOC_TABLE, &upload), 0, ENOENT, EEXIST, ENOEXEC, E2BIG,
		   EFAULT, EBADFD))
		return;
	tables_taken++;
	CHECK(stub() == getppid());
	munmap((void *)stub, PAGE);
	stub = new_stub();
	CHECK(stub() == getppid());
	next_binary(&client, &wants_table);
}

/* The steps come in any order. */
static void fuzz_drain(void)
{
	static uint64_t size;
	struct iolat_seal seal = { .flags = below(32) ? 0 : near(IOLAT_SEAL_FINAL) };
	struct iolat_read read = { odd_address(), near(size) };
	uint64_t marks = 0;

	switch (below(4)) {
	case 0:
		if (!ONE_OF(request(&client, IOLAT_IOC_SEAL, &seal), 0, EINVAL, EBADFD))
			size = seal.read_size;
		break;
	case 1:
		intervals_read += size && !ONE_OF(read_sealed(&client, size, &marks), 0, EBADFD);
		break;
	case 2:
		ONE_OF(request(&client, IOLAT_IOC_READ, &read), 0, EBADFD, ENOSPC, EFAULT);
		break;
	default:
		ONE_OF(request(&client, IOLAT_IOC_RELEASE, nullptr), 0, EBADFD);
	}
}

static void fuzz_others(void)
{
	static struct iolat_cgroup_path path;
	struct iolat_status status = { .id = near(4) };
	uint32_t number = near(4);

	switch (below(5)) {
	case 0:
		if (!ONE_OF(request(&client, IOLAT_IOC_LIST, &status), 0, ENOENT))
			CHECK(status.id && !status.label[IOLAT_LABEL_SIZE - 1]);
		break;
	case 1:
		ONE_OF(request(&client, IOLAT_IOC_STOP, &number), 0, ENOENT);
		break;
	case 2:
		EXPECT(request(&client, IOLAT_IOC_NEWS, &number), created ? 0 : EBADFD);
		break;
	case 3:
		path.id = near(64);
		ONE_OF(request(&client, IOLAT_IOC_CGROUP_PATH, &path), 0, ENOENT);
		break;
	default:
		ONE_OF(request(&client, PICK(IOLAT_IOC_VERSION, IOLAT_IOC_CLEAR),
			       (void *)odd_address()),
		       0, EFAULT);
	}
}

/* A known command whose argument is cut short, or one that does not exist. */
static void fuzz_command(void)
{
	unsigned long known = PICK(IOLAT_IOC_CREATE, IOLAT_IOC_TARGET, IOLAT_IOC_NEXT_BINARY,
				   IOLAT_IOC_TABLE, IOLAT_IOC_SEAL, IOLAT_IOC_READ, IOLAT_IOC_LIST,
				   IOLAT_IOC_STOP, IOLAT_IOC_CGROUP_PATH);
	unsigned long size = near(_IOC_SIZE(known)) & _IOC_SIZEMASK;
	unsigned long other = _IOC(below(4), IOLAT_IOC_MAGIC, _IOC_NR(known), size);

	if (other != known && below(2))
		ONE_OF(request(&client, other, (void *)odd_address()), ENOTTY, EBADFD, EFAULT);
	else
		EXPECT(request(&client, known,
			       buffer + BUFFER_SIZE - below(_IOC_SIZE(known) / 2)) == 0,
		       false);
}

static void fuzz_netlink(void)
{
	static struct message message;
	size_t body = PICK(0, 0, 4, below(64));
	size_t size =
		begin_message(&message, client.family, mostly(IOLAT_CMD_EVENTS, near(2)), body);

	scramble(message.body, body);
	message.header.nlmsg_flags = mostly(NLM_F_REQUEST, random());
	message.header.nlmsg_len = mostly(size, near(size));
	message.generic.version = mostly(1, random());
	message.generic.reserved = mostly(0, random());
	ONE_OF(exchange(client.socket, &message, mostly(size, 1 + below(size))), 0, EAGAIN, ENOENT,
	       EBADFD, EINVAL, EOPNOTSUPP);
}

static void fuzz_once(void)
{
	uint64_t draw = below(100);

	if (created && !started && draw < 10)
		started = !ONE_OF(watch_process(&client, getpid()), 0, EBADFD);
	else if (draw < (created ? 2 : 20))
		fuzz_create();
	else if (draw < 6)
		fuzz_target();
	else if (draw < 8)
		fuzz_drain();
	else if (draw < 15)
		fuzz_next_binary();
	else if (draw < 35)
		fuzz_table();
	else if (draw < 55)
		fuzz_others();
	else if (draw < 75)
		fuzz_command();
	else
		fuzz_netlink();
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	long count = strtol(argv[2], nullptr, 10);

	srandom(strtoul(argv[1], nullptr, 10));
	buffer = map(BUFFER_SIZE + PAGE, PROT_READ | PROT_WRITE);
	MUST(mprotect(buffer + BUFFER_SIZE, PAGE, PROT_NONE));
	stub = new_stub();
	/* This watch keeps the hooks registered, which is most of the cost of the others. */
	client = client_open();
	EXPECT(create_plain_watch(&client), 0);
	for (long left = count; left > 0; left -= INPUTS_PER_WATCH) {
		client = client_open();
		created = started = false;
		for (long i = 0; i < left && i < INPUTS_PER_WATCH; i++)
			fuzz_once();
		EXPECT(read_through(PROC_FILES[below(3)]), 0);
		client_close(&client);
	}
	printf("%ld inputs, %ld tables taken, %ld intervals read\n", count, tables_taken,
	       intervals_read);
	CHECK(tables_taken && intervals_read);
}
