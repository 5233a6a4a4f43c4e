/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family. It has no multicast group: a watch talks to one socket. */
#ifndef IOLAT_KMOD_NETLINK_H
#define IOLAT_KMOD_NETLINK_H

#include "watch.h"

int iolat_netlink_init(void);
void iolat_netlink_exit(void);

/* The watch holds the socket, so no other can take its port. */
int iolat_netlink_attach(struct iolat_watch *watch, int fd);
void iolat_netlink_detach(struct iolat_watch *watch);
void iolat_netlink_send_attention(struct iolat_watch *watch);

#endif
