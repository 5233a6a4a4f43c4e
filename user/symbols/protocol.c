// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/protocol.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union descriptor_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

/* Signals do not stretch the wait, as they would a socket's own timeout. */
static bool wait_for(int socket, short event, int64_t deadline)
{
	struct pollfd watched = { .fd = socket, .events = event };

	if (errno != EAGAIN)
		return errno == EINTR;
	int64_t left = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;

	return left > 0 && (poll(&watched, 1, (int)left) >= 0 || errno == EINTR);
}

static void advance(struct msghdr *transfer, size_t done)
{
	transfer->msg_control = nullptr;
	transfer->msg_controllen = 0;
	while (transfer->msg_iovlen && done >= transfer->msg_iov->iov_len) {
		done -= transfer->msg_iov++->iov_len;
		transfer->msg_iovlen--;
	}
	if (transfer->msg_iovlen) {
		transfer->msg_iov->iov_base = (char *)transfer->msg_iov->iov_base + done;
		transfer->msg_iov->iov_len -= done;
	}
}

bool message_send(int socket, const struct message *message, int64_t deadline)
{
	struct iovec parts[] = {
		{ (void *)&message->header, sizeof(message->header) },
		{ message->payload, message->header.size },
	};
	struct msghdr transfer = { .msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts) };
	union descriptor_space space = {};

	if (message->fd >= 0) {
		space.header.cmsg_len = CMSG_LEN(sizeof(int));
		space.header.cmsg_level = SOL_SOCKET;
		space.header.cmsg_type = SCM_RIGHTS;
		memcpy(space.bytes + CMSG_LEN(0), &message->fd, sizeof(int));
		transfer.msg_control = &space;
		transfer.msg_controllen = sizeof(space);
	}
	while (transfer.msg_iovlen) {
		ssize_t sent = sendmsg(socket, &transfer, MSG_NOSIGNAL);

		if (sent >= 0)
			advance(&transfer, sent);
		else if (!wait_for(socket, POLLOUT, deadline))
			return false;
	}
	return true;
}

/* Takes a descriptor that comes with the first byte, if @fd is not null. */
static bool receive_exactly(int socket, void *buffer, size_t size, int *fd, int64_t deadline)
{
	union descriptor_space space = {};
	struct msghdr transfer = {
		.msg_iov = &(struct iovec){ buffer, size },
		.msg_iovlen = size > 0,
		.msg_control = fd ? &space : nullptr,
		.msg_controllen = fd ? CMSG_LEN(sizeof(int)) : 0,
	};

	while (transfer.msg_iovlen) {
		ssize_t got = recvmsg(socket, &transfer, MSG_CMSG_CLOEXEC);

		if (got > 0)
			advance(&transfer, got);
		else if (!got || !wait_for(socket, POLLIN, deadline))
			break;
	}
	if (fd && space.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, space.bytes + CMSG_LEN(0), sizeof(int));
	return !transfer.msg_iovlen;
}

bool message_receive(int socket, struct message *message, int64_t deadline)
{
	struct message_header *header = &message->header;

	if (!receive_exactly(socket, header, sizeof(*header), &message->fd, deadline) ||
	    header->size > MAX_PAYLOAD_BYTES)
		return false;
	message->payload = g_malloc(header->size);
	return receive_exactly(socket, message->payload, header->size, nullptr, deadline);
}

void message_clear(struct message *message)
{
	g_clear_pointer(&message->payload, g_free);
	if (message->fd >= 0)
		close(g_steal_fd(&message->fd));
}
