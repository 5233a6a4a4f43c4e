// SPDX-License-Identifier: GPL-2.0-only
#include "serve/server.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/error.h"
#include "serve/http.h"
#include "serve/listen.h"
#include "symbols/protocol.h"

struct server {
	struct server_source source;
	char *address;
	int socket;
	pid_t child;
	guint watch;
	FILE *page;
};

static FILE *make_page(const struct server_source *source)
{
	int fd = memfd_create("metrics", MFD_CLOEXEC);
	FILE *page = fd < 0 ? nullptr : fdopen(fd, "w");

	if (!page)
		return nullptr;
	__fsetlocking(page, FSETLOCKING_BYCALLER);
	source->write_page(page, source->data);
	if (fflush(page) || ferror(page))
		g_clear_pointer(&page, fclose);
	return page;
}

static bool receive_byte(int socket)
{
	return TEMP_FAILURE_RETRY(recv(socket, &(char){ 0 }, 1, 0)) == 1;
}

/* The socket does not block, so a process that stops reading cannot hold up the watch. */
static gboolean on_request(int socket, GIOCondition condition, void *data)
{
	struct server *server = data;

	if (receive_byte(socket)) {
		server->page = server->page ?: make_page(&server->source);
		if (message_send(
			    socket,
			    &(struct message){ .fd = server->page ? fileno(server->page) : -1 },
			    NO_DEADLINE))
			return G_SOURCE_CONTINUE;
	}
	server->watch = 0;
	server->source.on_death(server->source.data);
	return G_SOURCE_REMOVE;
}

/* It keeps nothing that the tool had open, and leaves the terminal and its signals to the tool. */
[[noreturn]] static void become_http_process(int listening, int tool)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	setsid();
	prctl(PR_SET_NAME, "iolat-http");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	for (int fd = 0; fd < MAX(listening, tool); fd++)
		if (fd != listening && fd != tool)
			dup2(null, fd);
	closefrom(MAX(listening, tool) + 1);
	_exit(chdir("/") ? EXIT_FAILURE : http_serve(listening, tool));
}

static bool start_child(struct server *server, int listening, GError **error)
{
	int ends[2] = { -1, -1 };

	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		server->child = fork();
	if (!server->child)
		become_http_process(listening, ends[1]);
	if (server->child < 0)
		fail(error,
		     "cannot start the HTTP process: %s; raise the limits on processes and files",
		     g_strerror(errno));
	server->socket = ends[0];
	close(ends[1]);
	if (server->child < 0)
		return false;
	if (!receive_byte(server->socket))
		return fail(error, "the HTTP process cannot give up its privileges; "
				   "allow iolatctl CAP_SETUID and CAP_SETGID");
	return g_unix_set_fd_nonblocking(server->socket, true, error);
}

struct server *server_new(const char *where, struct server_source source, GError **error)
{
	int listening = listen_on(where, error);

	if (listening < 0)
		return nullptr;

	g_autoptr(Server) server = g_new(struct server, 1);

	*server = (struct server){ source, listening_address(listening), .child = -1 };

	bool started = start_child(server, listening, error);

	close(listening);
	if (!started)
		return nullptr;
	server->watch = g_unix_fd_add(server->socket, G_IO_IN, on_request, server);
	return g_steal_pointer(&server);
}

void server_free(struct server *server)
{
	g_clear_handle_id(&server->watch, g_source_remove);
	close(server->socket);
	/* Once it has gone, the port is free for the next one. */
	if (server->child > 0 && !kill(server->child, SIGKILL))
		TEMP_FAILURE_RETRY(waitpid(server->child, nullptr, 0));
	server_page_changed(server);
	g_free(server->address);
	g_free(server);
}

const char *server_address(const struct server *server)
{
	return server->address;
}

void server_page_changed(struct server *server)
{
	g_clear_pointer(&server->page, fclose);
}
