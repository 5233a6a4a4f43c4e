// SPDX-License-Identifier: GPL-2.0-only

#include <linux/un.h>
#include <net/af_unix.h>
#include <net/inet_sock.h>
#include <net/ipv6.h>

#include "names.h"

static const char *protocol_of(const struct sock *sk)
{
	switch (sk->sk_family) {
	case AF_UNIX:
		return "unix";
	case AF_NETLINK:
		return "netlink";
	case AF_PACKET:
		return "packet";
	case AF_INET:
	case AF_INET6:
		if (sk->sk_type == SOCK_RAW)
			return "raw";
		if (sk->sk_protocol == IPPROTO_TCP || sk->sk_protocol == IPPROTO_MPTCP)
			return "tcp";
		return sk->sk_protocol == IPPROTO_UDP ? "udp" : "ip";
	default:
		return "socket";
	}
}

static int write_unix(char *to, struct sockaddr_un *address, int length)
{
	char *path = address->sun_path;

	length = min_t(int, length - offsetof(struct sockaddr_un, sun_path), UNIX_PATH_MAX);
	if (length <= 0)
		return 0;
	/* An abstract name starts with a zero byte, and may hold more. */
	for (int i = path[0] ? 0 : length; i--;)
		path[i] = path[i] ?: '@';
	return scnprintf(to, IOLAT_PATH_SIZE, "unix:%.*s", length, path);
}

int iolat_socket_address(char *to, struct socket *socket, struct sockaddr_storage *address,
			 int length)
{
	struct sockaddr_in6 *six = (void *)address;
	struct sockaddr_in *four = (void *)address;

	if (!socket || !socket->sk)
		return 0;
	if (address->ss_family == AF_UNIX)
		return write_unix(to, (void *)address, length);
	if (address->ss_family == AF_INET6 && ipv6_addr_v4mapped(&six->sin6_addr)) {
		four->sin_addr.s_addr = six->sin6_addr.s6_addr32[3];
		four->sin_family = AF_INET;
	}
	if (address->ss_family != AF_INET && address->ss_family != AF_INET6)
		return 0;
	return scnprintf(to, IOLAT_PATH_SIZE, "%s:%pISpc", protocol_of(socket->sk), address);
}

/* A datagram socket's peer may go away at any time, and the lock that prevents it may sleep. */
static int read_unix_address(struct sock *sk, struct sockaddr_storage *to)
{
	struct unix_address *address;
	int length;

	if (!sk || copy_from_kernel_nofault(&address, &unix_sk(sk)->addr, sizeof(address)) ||
	    !address || copy_from_kernel_nofault(&length, &address->len, sizeof(length)) ||
	    length < 0 || length > sizeof(*to) ||
	    copy_from_kernel_nofault(to, address->name, length))
		return 0;
	return length;
}

/*
 * A connection is named by the end that listened, so that a server's clients share one row.
 * An accepted socket is told by the backlog, which it inherits from its listener.
 */
static int read_inet_address(struct sock *sk, struct sockaddr_storage *to)
{
	const struct inet_sock *inet = inet_sk(sk);
	bool local = !inet->inet_dport || READ_ONCE(sk->sk_max_ack_backlog);
	struct sockaddr_in *four = (void *)to;

	four->sin_family = sk->sk_family;
	four->sin_port = local ? inet->inet_sport : inet->inet_dport;
	if (sk->sk_family == AF_INET)
		four->sin_addr.s_addr = local ? inet->inet_rcv_saddr : inet->inet_daddr;
#if IS_ENABLED(CONFIG_IPV6)
	else
		((struct sockaddr_in6 *)to)->sin6_addr =
			local ? sk->sk_v6_rcv_saddr : sk->sk_v6_daddr;
#endif
	return four->sin_port ? sizeof(*to) : 0;
}

int iolat_socket_name(char *to, struct socket *socket, bool *lasting)
{
	struct sockaddr_storage address = {};
	struct sock *sk = socket->sk;
	int length = 0;

	if (!sk)
		return scnprintf(to, IOLAT_PATH_SIZE, "socket:*");
	if (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) {
		length = read_inet_address(sk, &address);
		*lasting = length;
	} else if (sk->sk_family == AF_UNIX) {
		struct sock *peer = READ_ONCE(unix_sk(sk)->peer);

		length = read_unix_address(peer, &address) ?: read_unix_address(sk, &address);
		*lasting = length || peer;
		if (peer && !length)
			return scnprintf(to, IOLAT_PATH_SIZE, "unix:[%llu]",
					 (u64)SOCK_INODE(socket)->i_ino);
	}
	length = length ? iolat_socket_address(to, socket, &address, length) : 0;
	return length ?: scnprintf(to, IOLAT_PATH_SIZE, "%s:*", protocol_of(sk));
}
