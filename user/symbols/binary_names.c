// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/binary_names.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		if (g_str_has_prefix(text, *prefixes))
			return true;
	}
	return false;
}

bool is_runtime_binary(const char *path)
{
	static const char *const names[] = {
		"[vdso]",	 "ld-linux",	 "ld-2.",	 "ld-musl-",	 "libc.so",
		"libc-2.",	 "libc.musl-",	 "libm.so",	 "libm-2.",	 "libpthread.so",
		"libpthread-2.", "librt.so",	 "librt-2.",	 "libdl.so",	 "libdl-2.",
		"libresolv.so",	 "libresolv-2.", "libnss_files", "libnss_dns",	 "libnss_compat",
		"libgcc_s.so",	 "libstdc++.so", "libc++.so",	 "libc++abi.so", "libstd-",
		nullptr,
	};

	return starts_with_any(basename(path), names);
}

char *library_stem(const char *path)
{
	const char *name = basename(path), *suffix = strstr(name, ".so");

	return suffix ? g_strndup(name, suffix - name) : g_strdup(name);
}

char *unnamed_function(const char *path, uint64_t start)
{
	return g_strdup_printf("%s+0x%" PRIx64, basename(path), start);
}
