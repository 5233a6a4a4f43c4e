/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's binaries: sending their unwind tables, and naming stacks through them. */
#pragma once

#include "iolat_records.h"
#include "store/writer.h"

struct binaries;

[[nodiscard]] struct binaries *binaries_new(int device, GError **error);
void binaries_free(struct binaries *binaries);

/* Sends a table for each binary that wants one. With @tell, says so if that takes a while. */
[[nodiscard]] bool binaries_send_tables(struct binaries *binaries, bool tell, GError **error);
void binaries_forget(struct binaries *binaries, uint32_t id);

/* A process is known from its first record until the end of the drain that reports its exit. */
void binaries_note_process(struct binaries *binaries, const struct iolat_process_record *process);
void binaries_end_drain(struct binaries *binaries);

stack_id binaries_store_stack(struct binaries *binaries, struct store_writer *writer,
			      const struct iolat_stack *stack);
