/* SPDX-License-Identifier: GPL-2.0-only */
/* The actors, files and stacks that one drain defines, by their IDs. ID 0 is none. */
#pragma once

#include "capture/binaries.h"

struct definitions;

struct defined_file {
	const char *name, *device;
	enum iolat_file_kind kind;
};

struct definitions *definitions_new(int device, struct binaries *binaries,
				    struct store_writer *writer);
void definitions_free(struct definitions *definitions);

void definitions_begin_drain(struct definitions *definitions);
/* @record must last until the next drain. */
void definitions_add(struct definitions *definitions, const struct iolat_record *record);

struct actor definitions_actor(struct definitions *definitions, uint32_t id);
struct actor definitions_convert_actor(struct definitions *definitions,
				       const struct iolat_actor *actor);
struct defined_file definitions_file(const struct definitions *definitions, uint32_t id);
stack_id definitions_stack(const struct definitions *definitions, uint32_t id);
