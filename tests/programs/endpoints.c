// SPDX-License-Identifier: GPL-2.0-only
/* Uses each kind of file that is not stored: sockets, pipes, terminals, devices and the rest. */

#include <netinet/in.h>
#include <pty.h>
#include <stddef.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>

#include "scenes.h"

static char data[64];

/* A macro, so that the scene is the caller. */
#define pass(from, to) (must(write(from, data, 5)), must(read(to, data, 5)))

static long long inode_of(int fd)
{
	struct stat status;

	must(fstat(fd, &status));
	return status.st_ino;
}

struct connection {
	int client, server;
};

static struct connection connect_to_self(const void *address, socklen_t size)
{
	int family = ((const struct sockaddr *)address)->sa_family;
	int listener = must(socket(family, SOCK_STREAM, 0));
	struct connection made = { .client = must(socket(family, SOCK_STREAM, 0)) };

	must(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(bind(listener, (const struct sockaddr *)address, size));
	must(listen(listener, 5));
	must(connect(made.client, (const struct sockaddr *)address, size));
	made.server = must(accept(listener, nullptr, nullptr));
	return made;
}

static struct sockaddr_in loopback(int port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
}

SCENE void over_tcp(void)
{
	struct sockaddr_in address = loopback(4001);
	struct connection made = connect_to_self(&address, sizeof(address));

	pass(made.client, made.server);
}

SCENE void over_tcp6(void)
{
	struct sockaddr_in6 address = { AF_INET6, htons(4002), 0, IN6ADDR_LOOPBACK_INIT };
	struct connection made = connect_to_self(&address, sizeof(address));

	pass(made.client, made.server);
}

SCENE void refused(void)
{
	struct sockaddr_in address = loopback(4003);
	int holder = must(socket(AF_INET, SOCK_STREAM, 0)),
	    fd = must(socket(AF_INET, SOCK_STREAM, 0));

	must(bind(holder, (struct sockaddr *)&address, sizeof(address)));
	must_fail(connect(fd, (struct sockaddr *)&address, sizeof(address)), ECONNREFUSED);
}

SCENE void over_udp(void)
{
	struct sockaddr_in address = loopback(4004);
	int server = must(socket(AF_INET, SOCK_DGRAM, 0)),
	    client = must(socket(AF_INET, SOCK_DGRAM, 0));
	struct iovec part = { data, 7 };
	struct mmsghdr messages[3] = { [0 ... 2].msg_hdr = { .msg_iov = &part, .msg_iovlen = 1 } };

	must(bind(server, (struct sockaddr *)&address, sizeof(address)));
	must(connect(client, (struct sockaddr *)&address, sizeof(address)));
	pass(client, server);
	must(sendmmsg(client, messages, 3, 0));
}

SCENE void over_unix(void)
{
	struct sockaddr_un address = { AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", get_current_dir_name());
	struct connection made = connect_to_self(&address, sizeof(address));

	pass(made.client, made.server);
}

SCENE void over_abstract(void)
{
	struct sockaddr_un address = { AF_UNIX, "\0hidden" };
	struct connection made =
		connect_to_self(&address, offsetof(struct sockaddr_un, sun_path) + 7);

	pass(made.client, made.server);
}

SCENE void over_pair(void)
{
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	tell("pair", inode_of(ends[0]));
	must(write(ends[0], data, 5));
}

SCENE void over_pipe(void)
{
	int ends[2];

	must(pipe(ends));
	tell("pipe", inode_of(ends[0]));
	pass(ends[1], ends[0]);
}

SCENE void over_fifo(void)
{
	must(mkfifo("fifo", 0666));
	int fd = create("fifo");

	pass(fd, fd);
}

SCENE void on_terminal(void)
{
	int master, terminal;

	must(openpty(&master, &terminal, nullptr, nullptr, nullptr));
	tell("terminal", strtol(strrchr(ptsname(master), '/') + 1, nullptr, 10));
	must(write(terminal, data, 5));
}

SCENE void on_devices(void)
{
	static const char *const paths[] = { "/dev/zero", "/dev/vda", "/proc/version" };

	for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++)
		must(read(must(open(paths[i], O_RDONLY)), data, 5));
}

SCENE void in_memory(void)
{
	must(write(must(memfd_create("notes", 0)), data, 5));
}

/* These share one inode, and take each other's descriptor and kernel memory. */
SCENE void anonymous(void)
{
	for (int i = 0; i < 40; i++) {
		int fd = must(i % 2 ? eventfd(0, EFD_NONBLOCK) :
				      timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK));

		must_fail(read(fd, data, 8), EAGAIN);
		must(close_range(fd, fd, 0));
	}
}

int main(void)
{
	over_tcp();
	over_tcp6();
	refused();
	over_udp();
	over_unix();
	over_abstract();
	over_pair();
	over_pipe();
	over_fifo();
	on_terminal();
	on_devices();
	in_memory();
	anonymous();
}
