/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables of numbers that a page carries, which page/src/data.ts reads.
 *
 * The page's data is base64 of gzip of: a JSON header, a zero byte, and then each sheet that the
 * header lists, column after column. A number is its magnitude times two, plus one if negative,
 * written seven bits to a byte from the lowest, with the top bit set on all bytes but the last.
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

struct sheet {
	const char *name;
	char **column_names;
	GString **columns;
	size_t rows;
};

/* Sheets, and the strings that their columns refer to by index. */
struct book {
	GPtrArray *sheets;
	json_t *strings;
	GHashTable *string_ids;
};

void book_init(struct book *book);
void book_clear(struct book *book);

/* Zero for null. */
int64_t book_string(struct book *book, const char *raw);
/* @columns holds names split by spaces. */
struct sheet *book_add_sheet(struct book *book, const char *name, const char *columns);
/* The header's list of sheets. */
json_t *book_contents(const struct book *book);

/* Adds a row, with one value for each column, and returns its number. */
int64_t sheet_add_row(struct sheet *sheet, const int64_t *values, size_t count);
#define sheet_add(sheet, ...)                            \
	sheet_add_row(sheet, (int64_t[]){ __VA_ARGS__ }, \
		      sizeof((int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))

/* Any bytes, with those that are not plain text escaped. Null gives an empty string. */
json_t *shown_string(const char *raw);
