/* SPDX-License-Identifier: GPL-2.0-only */
/* Names that the module gives only a key for: a cgroup's path, and the device behind a path. */
#pragma once

#include <stdint.h>

struct places;

struct places *places_new(int device);
void places_free(struct places *places);

/* Drops what may have changed. The strings below last until then. */
void places_begin_drain(struct places *places);

const char *places_cgroup(struct places *places, uint64_t id);
/* For an absolute path in this mount namespace: such as vda1 or tmpfs. Or null. */
const char *places_device(struct places *places, const char *path);
