/* SPDX-License-Identifier: GPL-2.0-only */
/* A named stack frame, as symbols produce it and the store keeps it. */
#pragma once

#include <stdint.h>

enum frame_flag : uint8_t {
	FRAME_UNNAMED = 1 << 0,	  /* no symbol covers it: its name is binary+0xSTART */
	FRAME_RUNTIME = 1 << 1,	  /* the C library, the loader, the vDSO or a standard library */
	FRAME_INLINED = 1 << 2,	  /* inlined into the next frame, whose address it shares */
	FRAME_TAIL_CALL = 1 << 3, /* not on the stack: found from call-site debug data */
	FRAME_KERNEL = 1 << 4,
};

struct frame {
	const char *function;	 /* demangled; never null */
	const char *module;	 /* the binary's path, or [vdso], [jit], [kernel], [unknown] */
	const char *build_id;	 /* lower-case hex, or null */
	const char *source_file; /* or null */
	uint32_t source_line;
	uint64_t offset; /* the link-time address, inside the instruction */
	uint8_t flags;
};
