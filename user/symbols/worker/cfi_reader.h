/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libdw's view of .eh_frame, with an index of our own. The binary's may be missing (static links),
 * in a place where libdw does not look (gold) or short of some functions (lld).
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/worker/object.h"

struct cfi_reader {
	GByteArray *image;
	Elf *elf;
	Dwarf_CFI *cfi;
	unsigned int uses;
};

struct cfi_reader cfi_reader_new(struct object *object);
void cfi_reader_clear(struct cfi_reader *reader);
/* The result lasts until the next call. */
Dwarf_CFI *cfi_reader_use(struct cfi_reader *reader);
