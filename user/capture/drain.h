/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving one interval from the module to the store. */
#pragma once

#include "capture/channel.h"
#include "capture/decoder.h"

struct drain {
	int device;
	struct channel *channel;
	struct binaries *binaries;
	struct decoder *decoder;
	struct store_writer *writer;
};

[[nodiscard]] bool drain_interval(const struct drain *drain, bool final, GError **error);
