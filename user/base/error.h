/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors read "cause; cure", with no full stop. A command prints them after "iolatctl: ". */
#pragma once

#include <glib.h>

#define IOLAT_ERROR iolat_error_quark()
GQuark iolat_error_quark(void);

/* Each code is the exit status that it leads to. */
enum iolat_error {
	IOLAT_ERROR_FAILED = 1,
	IOLAT_ERROR_USAGE = 2
};

/* Both set @error and return false, as in "return fail(error, ...)". */
[[gnu::format(printf, 2, 3)]] bool fail(GError **error, const char *format, ...);
[[gnu::format(printf, 2, 3)]] bool fail_usage(GError **error, const char *format, ...);
