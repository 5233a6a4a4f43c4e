// SPDX-License-Identifier: GPL-2.0-only
#include "capture/channel.h"

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "base/error.h"

/* More than the module's largest reply. */
constexpr size_t REPLY_SIZE = 32768;

struct channel {
	struct nl_sock *socket;
	int family;
};

struct fetch {
	void (*take)(const struct iolat_event *event, void *data);
	void *data;
	bool answered;
	size_t count;
};

static bool netlink_failed(int code, GError **error)
{
	return fail(error, "cannot reach the module over netlink: %s; reload the module",
		    nl_geterror(code));
}

struct channel *channel_new(GError **error)
{
	struct channel *channel = g_new0(struct channel, 1);
	int result = -NLE_NOMEM;

	channel->socket = nl_socket_alloc();
	if (channel->socket)
		result = genl_connect(channel->socket);
	if (result >= 0)
		result = genl_ctrl_resolve(channel->socket, IOLAT_FAMILY_NAME);
	if (result < 0) {
		netlink_failed(result, error);
		channel_free(channel);
		return nullptr;
	}
	channel->family = result;
	nl_socket_disable_seq_check(channel->socket);
	nl_socket_disable_auto_ack(channel->socket);
	nl_socket_disable_msg_peek(channel->socket);
	nl_socket_set_msg_buf_size(channel->socket, REPLY_SIZE);
	return channel;
}

void channel_free(struct channel *channel)
{
	if (channel)
		nl_socket_free(channel->socket);
	g_free(channel);
}

int channel_fd(const struct channel *channel)
{
	return nl_socket_get_fd(channel->socket);
}

void channel_clear(struct channel *channel)
{
	/* ENOBUFS says that some were dropped, which loses nothing. */
	while (recv(channel_fd(channel), nullptr, 0, MSG_DONTWAIT) >= 0 || errno == ENOBUFS)
		;
}

static int take_reply(struct nl_msg *message, void *data)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	struct nlattr *events = nlmsg_find_attr(header, GENL_HDRLEN, IOLAT_ATTR_EVENTS);
	struct fetch *fetch = data;

	/* Any process may send to this socket, but only the kernel from port 0. */
	if (nlmsg_get_src(message)->nl_pid || !events)
		return NL_SKIP;
	fetch->answered = true;
	fetch->count = (size_t)nla_len(events) / sizeof(struct iolat_event);
	for (size_t i = 0; i < fetch->count; i++) {
		struct iolat_event event;

		memcpy(&event, (char *)nla_data(events) + (i * sizeof(event)), sizeof(event));
		fetch->take(&event, fetch->data);
	}
	return NL_OK;
}

bool channel_fetch_events(struct channel *channel,
			  void (*take)(const struct iolat_event *event, void *data), void *data,
			  GError **error)
{
	struct fetch fetch = { .take = take, .data = data };
	int result;

	nl_socket_modify_cb(channel->socket, NL_CB_VALID, NL_CB_CUSTOM, take_reply, &fetch);
	do {
		/* A reply that finds the socket full is dropped. */
		channel_clear(channel);
		fetch.answered = false;
		result = genl_send_simple(channel->socket, channel->family, IOLAT_CMD_EVENTS,
					  IOLAT_ABI_MAJOR, 0);
		while (result >= 0 && !fetch.answered)
			result = nl_recvmsgs_default(channel->socket);
	} while (result >= 0 && fetch.count);
	return result >= 0 || netlink_failed(result, error);
}
