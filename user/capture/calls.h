/* SPDX-License-Identifier: GPL-2.0-only */
/* Every call of every ABI, by the module's index: its name, its class, and whether -e takes it. */
#pragma once

#include <glib.h>

#include "capture/call_traits.h"

struct calls {
	struct iolat_call_spec specs[IOLAT_CALLS];
	const struct call_traits *traits[IOLAT_CALLS];
};

/* @chosen is the names given to -e, or null for all. */
[[nodiscard]] struct calls *calls_new(char *const *chosen, GError **error);

enum call_class call_class_of(const struct call_traits *traits, enum iolat_file_kind kind);
enum activity call_activity_of(uint16_t index);

struct request_name {
	char text[32];
};

/* The command of an ioctl or an fcntl, as strace names it, or else in hexadecimal. */
struct request_name call_request_name(const struct call_traits *traits, uint32_t request);
