// SPDX-License-Identifier: GPL-2.0-only
#include "serve/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "symbols/protocol.h"
#include "symbols/worker/sandbox.h"

/* A connection can hold an old page in memory, so their number bounds that too. */
constexpr unsigned int MAX_CONNECTIONS = 64;
constexpr unsigned int IDLE_SECONDS = 10;

static enum MHD_Result answer(struct MHD_Connection *connection, unsigned int status,
			      const char *type, struct MHD_Response *response)
{
	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");

	enum MHD_Result result = MHD_queue_response(connection, status, response);

	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result answer_in_words(struct MHD_Connection *connection, unsigned int status,
				       const char *words)
{
	return answer(connection, status, "text/plain",
		      MHD_create_response_from_buffer(strlen(words), (char *)words,
						      MHD_RESPMEM_PERSISTENT));
}

static bool signal_tool(int tool)
{
	return TEMP_FAILURE_RETRY(send(tool, "", 1, MSG_NOSIGNAL)) == 1;
}

static enum MHD_Result answer_with_page(struct MHD_Connection *connection, int tool)
{
	[[gnu::cleanup(message_clear)]] struct message reply = { .fd = -1 };
	struct stat page;

	if (!signal_tool(tool) || !message_receive(tool, &reply, NO_DEADLINE) ||
	    fstat(reply.fd, &page))
		return answer_in_words(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
				       "iolatctl has no metrics to give now.\n");

	struct MHD_Response *response = MHD_create_response_from_fd64(page.st_size, reply.fd);

	if (response)
		reply.fd = -1;
	return answer(connection, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
		      response);
}

static enum MHD_Result on_request(void *tool, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version, const char *upload,
				  size_t *upload_size, void **state)
{
	if (!g_str_equal(method, MHD_HTTP_METHOD_GET) && !g_str_equal(method, MHD_HTTP_METHOD_HEAD))
		return answer_in_words(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
				       "Use GET /metrics.\n");
	if (g_str_equal(url, "/metrics"))
		return answer_with_page(connection, *(int *)tool);
	return answer_in_words(connection, g_str_equal(url, "/") ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
			       "iolat's metrics are at /metrics.\n");
}

int http_serve(int listening, int tool)
{
	if (!drop_privileges(NOBODY, NOBODY))
		return EXIT_FAILURE;

	struct MHD_Daemon *daemon = MHD_start_daemon(
		MHD_USE_EPOLL, 0, nullptr, nullptr, on_request, &tool, MHD_OPTION_LISTEN_SOCKET,
		listening, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);

	if (!daemon || !signal_tool(tool))
		return EXIT_FAILURE;

	struct pollfd watched[] = {
		{ tool, POLLRDHUP },
		{ MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN },
	};

	while (!watched[0].revents && MHD_run(daemon) == MHD_YES) {
		MHD_UNSIGNED_LONG_LONG wait_ms;
		bool has_deadline = MHD_get_timeout(daemon, &wait_ms) == MHD_YES;

		poll(watched, G_N_ELEMENTS(watched), has_deadline ? (int)wait_ms : -1);
	}
	return EXIT_SUCCESS;
}
