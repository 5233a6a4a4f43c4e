/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's generic netlink family: word that there is news, and slow events. */
#pragma once

#include <glib.h>

#include "iolat_records.h"

struct channel;

[[nodiscard]] struct channel *channel_new(GError **error);
void channel_free(struct channel *channel);

/* Readable when the module has news. */
int channel_fd(const struct channel *channel);
/* Empties the socket. The news themselves come by ioctl. */
void channel_clear(struct channel *channel);

/* Hands over each slow event of the interval that was last read. It may swallow word of news. */
[[nodiscard]] bool channel_fetch_events(struct channel *channel,
					void (*take)(const struct iolat_event *event, void *data),
					void *data, GError **error);
