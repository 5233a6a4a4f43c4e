/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

#include "symbols/worker/object.h"

/* The sorted struct range of each function that .eh_frame describes. Stripping leaves them. */
const GArray *eh_frame_functions(struct object *object);
