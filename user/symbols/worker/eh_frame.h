/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

#include "symbols/worker/object.h"

/* A function that .eh_frame describes. Stripping leaves these. */
struct fde {
	struct range range;
	uint64_t address; /* of the entry itself */
	uint32_t cie;	  /* its offset in the section */
	uint32_t code_alignment, return_column;
	const uint8_t *instructions;
	size_t instructions_size;
};

/* All of it is in the file. */
struct range eh_frame_section(const struct object *object);
/* Of struct fde, sorted. */
const GArray *eh_frame_functions(struct object *object);
