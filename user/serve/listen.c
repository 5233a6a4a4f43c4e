// SPDX-License-Identifier: GPL-2.0-only
#include "serve/listen.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include "base/error.h"

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

static bool resolve(const char *where, struct addrinfo **found, GError **error)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(where, -1));
	bool only_port = !word[strspn(word, "0123456789")];
	g_autofree char *url = g_strconcat(strstr(word, "://") ? "" : "http://",
					   only_port ? ":" : "", word, nullptr);
	g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, nullptr);

	if (!parts || !g_str_has_prefix(url, "http://") || g_uri_get_userinfo(parts))
		return fail_usage(error,
				  "'%s' is not ADDRESS:PORT; write it like " DEFAULT_ADDRESS
				  ":" DEFAULT_PORT " or [::1]:" DEFAULT_PORT,
				  where);

	const char *host = *g_uri_get_host(parts) ? g_uri_get_host(parts) : DEFAULT_ADDRESS;
	g_autofree char *port = g_strdup_printf("%d", g_uri_get_port(parts));
	int failure = getaddrinfo(host, *port == '-' ? DEFAULT_PORT : port,
				  &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, found);

	return !failure || fail(error, "cannot find the address of '%s': %s; give it in numbers",
				host, gai_strerror(failure));
}

static int open_socket(const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || (!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) &&
		       !bind(fd, address->ai_addr, address->ai_addrlen) && !listen(fd, SOMAXCONN)))
		return fd;

	int failure = errno;

	close(fd);
	errno = failure;
	return -1;
}

int listen_on(const char *where, GError **error)
{
	g_autoptr(AddressList) found = nullptr;

	if (!resolve(where, &found, error))
		return -1;

	/* Of a name's addresses, every client can reach the IPv4 one. */
	const struct addrinfo *chosen = found;

	while (chosen->ai_family != AF_INET && chosen->ai_next)
		chosen = chosen->ai_next;

	int fd = open_socket(chosen);

	if (fd < 0)
		fail(error, "cannot listen on %s: %s; choose another with --listen ADDRESS:PORT",
		     where, g_strerror(errno));
	return fd;
}

char *listening_address(int socket)
{
	struct sockaddr_storage address = {};
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	if (!getsockname(socket, (struct sockaddr *)&address, &size))
		getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port,
			    sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}
