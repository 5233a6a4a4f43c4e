// SPDX-License-Identifier: GPL-2.0-only
#include "base/error.h"

GQuark iolat_error_quark(void)
{
	return g_quark_from_static_string("iolat");
}

bool fail(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error,
			  g_error_new_valist(IOLAT_ERROR, IOLAT_ERROR_FAILED, format, arguments));
	va_end(arguments);
	return false;
}

bool fail_usage(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error,
			  g_error_new_valist(IOLAT_ERROR, IOLAT_ERROR_USAGE, format, arguments));
	va_end(arguments);
	return false;
}
