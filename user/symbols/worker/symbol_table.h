/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions in a binary's ELF symbol tables. */
#pragma once

#include "symbols/worker/object.h"

struct symbol {
	struct range range;
	const char *name; /* mangled, and perhaps followed by @VERSION */
	const char *file; /* the file that a local symbol came from, or null */
	bool is_local;
};

struct symbol_table;

void symbol_table_free(struct symbol_table *table);

/* Of struct symbol, sorted. Aliases are neighbours. */
const GArray *object_symbols(struct object *object);
bool object_holds_c_library(struct object *object);
/* The function that holds @address, by the alias that its users know, or null. */
const struct symbol *symbol_at(struct object *object, uint64_t address);
/* The first of @symbol's aliases, itself included, and in @count how many there are. */
const struct symbol *symbol_aliases(struct object *object, const struct symbol *symbol,
				    size_t *count);
/* Whether @symbol or an alias of it is called @name. */
bool symbol_answers_to(struct object *object, const struct symbol *symbol, const char *name);
/* The function that other source files reach by @name, or null. */
const struct symbol *symbol_by_name(struct object *object, const char *name);
/* Looks at dynamic symbols of every kind, and builds no index. */
bool object_exports_prefix(const struct object *object, const char *prefix);
