/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the code of the C library and the standard libraries inside a program's own binary. */
#pragma once

#include "symbols/worker/symbol_table.h"

/* By a demangled name and its source file, which may be null. */
bool is_runtime_function(const char *function, const char *source_file);
/* Whether @symbol came from a static C or C++ library. @source_file may be null. */
bool is_linked_from_runtime(struct object *object, const struct symbol *symbol,
			    const char *source_file);
bool is_go_standard(const char *function);
