/* SPDX-License-Identifier: GPL-2.0-only */
/* What a binary's path alone tells. The tool and its worker share it. */
#pragma once

#include <stdint.h>

/* @prefixes ends with a null pointer. */
bool starts_with_any(const char *text, const char *const *prefixes);
/* The C library, the loader, the vDSO or a shared standard library. */
bool is_runtime_binary(const char *path);
/* "libz" for /lib/libz.so.1.2.13, and for the libz.so.1 that a program asks for. */
char *library_stem(const char *path);
/* binary+0xSTART */
char *unnamed_function(const char *path, uint64_t start);
