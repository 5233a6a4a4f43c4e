/* SPDX-License-Identifier: GPL-2.0-only */
/* Two stores side by side. The queries have no top: @top, if it is not zero, cuts the changes. */
#pragma once

#include <stdio.h>

#include "query/diff.h"

void render_diff_text(FILE *out, struct query *before, struct query *after, size_t top);
void render_diff_json(FILE *out, struct query *before, struct query *after, size_t top);
