/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns what a drain yields into the model, and adds it to a store. */
#pragma once

#include "capture/binaries.h"
#include "capture/calls.h"

struct decoder;

struct decoder *decoder_new(int device, const struct calls *calls, struct binaries *binaries,
			    struct store_writer *writer);
void decoder_free(struct decoder *decoder);

/* @records must last until the events are taken, since they refer to them. */
void decoder_take_records(struct decoder *decoder, const void *records, size_t size);
void decoder_take_event(const struct iolat_event *event, void *decoder);
