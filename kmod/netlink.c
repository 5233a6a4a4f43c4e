// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "drain.h"
#include "netlink.h"

#define EVENTS_PER_REPLY 48

static struct genl_family family;

int iolat_netlink_attach(struct iolat_watch *watch, int fd)
{
	struct sockaddr_storage address;
	struct socket *socket;
	int error;

	socket = sockfd_lookup(fd, &error);
	if (!socket)
		return error;
	watch->socket = socket;
	if (socket->sk->sk_family != AF_NETLINK || socket->sk->sk_protocol != NETLINK_GENERIC ||
	    kernel_getsockname(socket, (struct sockaddr *)&address) < 0)
		return -EPROTOTYPE;
	watch->port = ((struct sockaddr_nl *)&address)->nl_pid;
	return watch->port ? 0 : -EPROTOTYPE;
}

void iolat_netlink_detach(struct iolat_watch *watch)
{
	if (watch->socket)
		sockfd_put(watch->socket);
}

void iolat_netlink_send_attention(struct iolat_watch *watch)
{
	struct sk_buff *message = genlmsg_new(0, GFP_KERNEL);
	void *header = message ? genlmsg_put(message, 0, 0, &family, 0, IOLAT_CMD_ATTENTION) : NULL;

	if (!header) {
		nlmsg_free(message);
		return;
	}
	genlmsg_end(message, header);
	genlmsg_unicast(sock_net(watch->socket->sk), message, watch->port);
}

static int put_events(struct sk_buff *reply, struct iolat_drain *drain)
{
	struct nlattr *events = nla_nest_start_noflag(reply, IOLAT_ATTR_EVENTS);

	for (int count = 0; count < EVENTS_PER_REPLY; count++) {
		const struct iolat_event *event = iolat_drain_next_event(drain);

		if (IS_ERR(event))
			return PTR_ERR(event);
		if (!event)
			break;
		skb_put_data(reply, event, sizeof(*event));
	}
	nla_nest_end(reply, events);
	return 0;
}

static int put_events_for(struct sk_buff *reply, const struct sock *sk)
{
	struct iolat_watch *watch;
	int error = -ENOENT;

	mutex_lock(&iolat_watches_mutex);
	iolat_for_each_watch(watch) {
		if (watch->socket->sk != sk)
			continue;
		mutex_lock(&watch->mutex);
		error = put_events(reply, watch->drain);
		mutex_unlock(&watch->mutex);
		break;
	}
	mutex_unlock(&iolat_watches_mutex);
	return error;
}

static int send_events(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply;
	void *header;
	int error;

	/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN instead. */
	if (!netlink_capable(request, CAP_SYS_ADMIN))
		return -EPERM;
	reply = genlmsg_new(nla_total_size(EVENTS_PER_REPLY * sizeof(struct iolat_event)),
			    GFP_KERNEL);
	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, IOLAT_CMD_EVENTS);
	error = header ? put_events_for(reply, NETLINK_CB(request).sk) : -EMSGSIZE;
	if (error) {
		nlmsg_free(reply);
		return error;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static const struct genl_small_ops netlink_operations[] = {
	{ .cmd = IOLAT_CMD_EVENTS, .doit = send_events },
};

static struct genl_family family __ro_after_init = {
	.name = IOLAT_FAMILY_NAME,
	.version = IOLAT_ABI_MAJOR,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.small_ops = netlink_operations,
	.n_small_ops = ARRAY_SIZE(netlink_operations),
};

int __init iolat_netlink_init(void)
{
	return genl_register_family(&family);
}

void iolat_netlink_exit(void)
{
	genl_unregister_family(&family);
}
