// SPDX-License-Identifier: GPL-2.0-only
#include "render/html_sheet.h"

#include "base/text.h"

json_t *shown_string(const char *raw)
{
	g_autofree char *safe = text_for_terminal(raw ? raw : "");

	return json_string_nocheck(safe);
}

static void sheet_free(void *data)
{
	struct sheet *sheet = data;

	for (size_t i = 0; sheet->column_names[i]; i++)
		g_string_free(sheet->columns[i], true);
	g_free(sheet->columns);
	g_strfreev(sheet->column_names);
	g_free(sheet);
}

void book_init(struct book *book)
{
	book->sheets = g_ptr_array_new_with_free_func(sheet_free);
	book->strings = json_pack("[s]", "");
	book->string_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

void book_clear(struct book *book)
{
	g_ptr_array_unref(book->sheets);
	json_decref(book->strings);
	g_hash_table_unref(book->string_ids);
}

int64_t book_string(struct book *book, const char *raw)
{
	if (!raw)
		return 0;

	size_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(book->string_ids, raw));

	if (!id) {
		id = json_array_size(book->strings);
		json_array_append_new(book->strings, shown_string(raw));
		g_hash_table_insert(book->string_ids, g_strdup(raw), GSIZE_TO_POINTER(id));
	}
	return id;
}

struct sheet *book_add_sheet(struct book *book, const char *name, const char *columns)
{
	struct sheet *sheet = g_new0(struct sheet, 1);

	sheet->name = name;
	sheet->column_names = g_strsplit(columns, " ", -1);
	sheet->columns = g_new(GString *, g_strv_length(sheet->column_names));
	for (size_t i = 0; sheet->column_names[i]; i++)
		sheet->columns[i] = g_string_new(nullptr);
	g_ptr_array_add(book->sheets, sheet);
	return sheet;
}

json_t *book_contents(const struct book *book)
{
	json_t *contents = json_array();

	for (size_t i = 0; i < book->sheets->len; i++) {
		const struct sheet *sheet = book->sheets->pdata[i];
		json_t *columns = json_array();

		for (char **name = sheet->column_names; *name; name++)
			json_array_append_new(columns, json_string(*name));
		json_array_append_new(contents,
				      json_pack("{ss sI so}", "name", sheet->name, "rows",
						(json_int_t)sheet->rows, "columns", columns));
	}
	return contents;
}

int64_t sheet_add_row(struct sheet *sheet, const int64_t *values, size_t count)
{
	g_assert(count == g_strv_length(sheet->column_names));
	for (size_t i = 0; i < count; i++) {
		uint64_t bits =
			values[i] < 0 ? -(uint64_t)values[i] << 1 | 1 : (uint64_t)values[i] << 1;

		for (; bits >= 0x80; bits >>= 7)
			g_string_append_c(sheet->columns[i], (char)(bits | 0x80));
		g_string_append_c(sheet->columns[i], (char)bits);
	}
	return sheet->rows++;
}
