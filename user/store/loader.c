// SPDX-License-Identifier: GPL-2.0-only
/* Reads recordings, checking every value, so that nothing later has to. */
#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "store/copy.h"
#include "store/file.h"
#include "store/packed.h"

struct loader {
	sqlite3 *database;
	struct contents *contents;
	struct part *part;
	GHashTable *slices; /* by interval ID */
	const char *table;  /* the one being read, for messages */
};

typedef bool row_reader(struct loader *loader, enum table_id table, sqlite3_stmt *row);

/* A generated column is an expression, which reading it would run. */
static bool has_only_plain_columns(struct loader *loader)
{
	g_autofree char *sql = g_strdup_printf("PRAGMA table_xinfo(%s)", loader->table);
	g_autoptr(sqlite3_stmt) column = nullptr;
	constexpr int hidden = 6;

	sqlite3_prepare_v2(loader->database, sql, -1, &column, nullptr);
	while (sqlite3_step(column) == SQLITE_ROW)
		if (sqlite3_column_int(column, hidden))
			return false;
	return true;
}

static bool read_rows(struct loader *loader, const char *name, const char *columns,
		      enum table_id table, row_reader *read_row)
{
	g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s NOT INDEXED", columns, name);
	g_autoptr(sqlite3_stmt) row = nullptr;
	int status;

	loader->table = name;
	if (!has_only_plain_columns(loader) ||
	    sqlite3_prepare_v2(loader->database, sql, -1, &row, nullptr) != SQLITE_OK)
		return false;
	while ((status = sqlite3_step(row)) == SQLITE_ROW)
		if (!read_row(loader, table, row))
			return false;
	return status == SQLITE_DONE;
}

static const char *column_text(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);

	return text ? text : "";
}

static bool read_fields(struct loader *loader, enum table_id table, sqlite3_stmt *row, void *record,
			struct arena *packed)
{
	int column = tables[table].first_column ? 1 : 0;

	memset(record, 0, tables[table].record_size);
	for (const struct field *field = tables[table].fields; field->name; field++, column++) {
		if (field->type == FIELD_PACKED) {
			const char *text = column_text(row, column);

			if (!packed_valid(text, field->limit))
				return false;
			*field_packed(field, record) = *text ? arena_string(packed, text) : "";
			continue;
		}

		int64_t value = sqlite3_column_int64(row, column);
		int64_t highest = field->limit ? field->limit - 1 : INT64_MAX;

		if (field->type < DICTIONARIES)
			highest = loader->contents->catalog[field->type]->count;
		if (field->type != FIELD_BITS && (value < field->required || value > highest))
			return false;
		field_set(field, record, value);
	}
	return true;
}

/* A catalog's entries are distinct and numbered in order, so adding one gives its own ID. */
static bool read_name(struct loader *loader, enum table_id table, sqlite3_stmt *row)
{
	return contents_add_name(loader->contents, column_text(row, 1)) ==
	       sqlite3_column_int64(row, 0);
}

static bool read_stack(struct loader *loader, enum table_id table, sqlite3_stmt *row)
{
	char *list = (char *)column_text(row, 2);
	ref frames[MAX_STACK_FRAMES];
	size_t count = 0;

	while (*list == (count ? ',' : '[') && g_ascii_isdigit(list[1])) {
		unsigned long frame = strtoul(list + 1, &list, 10);

		if (!frame || frame > loader->contents->catalog[FIELD_FRAME]->count ||
		    count == MAX_STACK_FRAMES)
			return false;
		frames[count++] = (ref)frame;
	}
	return g_str_equal(list, count ? "]" : "[]") &&
	       contents_add_stack(loader->contents, frames, count, sqlite3_column_int(row, 1)) ==
		       sqlite3_column_int64(row, 0);
}

static bool read_record(struct loader *loader, enum table_id table, sqlite3_stmt *row)
{
	int64_t first = sqlite3_column_int64(row, 0);
	struct slice *slice =
		table < INTERVAL_TABLES ? g_hash_table_lookup(loader->slices, &first) : nullptr;
	union any_record record;

	if ((table < INTERVAL_TABLES && !slice) ||
	    !read_fields(loader, table, row, &record,
			 slice ? &slice->packed : &loader->part->packed))
		return false;
	if (table == TABLE_FRAMES || table == TABLE_ACTORS)
		return dictionary_add(
			       loader->contents
				       ->catalog[table == TABLE_FRAMES ? FIELD_FRAME : FIELD_ACTOR],
			       &record, tables[table].record_size) == first;
	if (table == TABLE_INTERVALS) {
		slice = slice_new(record.interval);
		g_ptr_array_add(loader->part->slices, slice);
		return g_hash_table_insert(loader->slices, &slice->interval.id, slice) &&
		       record.interval.start_ns <= record.interval.end_ns;
	}
	if (slice)
		g_array_append_vals(slice->records[table], &record, 1);
	else
		part_put(loader->contents, loader->part, table, &record);
	return true;
}

static bool read_table(struct loader *loader, enum table_id table)
{
	g_autofree char *columns = table_columns(&tables[table]);

	return read_rows(loader, tables[table].name, columns, table, read_record);
}

static int by_start(const void *a, const void *b)
{
	return compare((*(struct slice *const *)a)->interval.start_ns,
		       (*(struct slice *const *)b)->interval.start_ns);
}

/* Each table comes after those that it refers to. */
static bool read_tables(struct loader *loader)
{
	if (!read_rows(loader, "names", "id, text", TABLE_COUNT, read_name) ||
	    !read_table(loader, TABLE_FRAMES) ||
	    !read_rows(loader, "stacks", "id, complete, frames", TABLE_COUNT, read_stack) ||
	    !read_table(loader, TABLE_ACTORS) || !read_table(loader, TABLE_INTERVALS))
		return false;
	for (int table = 0; table <= TABLE_WATCH; table++)
		if (!read_table(loader, table))
			return false;
	g_ptr_array_sort(loader->part->slices, by_start);
	return loader->part->watch.target;
}

static struct contents *load(const char *path, GError **error)
{
	g_autoptr(sqlite3) database = file_open(path, error);

	if (!database)
		return nullptr;

	g_autoptr(Contents) contents = contents_new();
	g_autoptr(GHashTable) slices = g_hash_table_new(g_int64_hash, g_int64_equal);
	struct loader loader = { database, contents, contents_add_part(contents), slices };

	if (read_tables(&loader))
		return g_steal_pointer(&contents);

	g_autofree char *detail = g_strconcat("in its table ", loader.table, nullptr);

	file_damaged(path, detail, error);
	return nullptr;
}

struct store *store_open(const char *const *paths, GError **error)
{
	g_autoptr(Contents) merged = load(*paths, error);

	if (!merged)
		return nullptr;
	while (*++paths) {
		g_autoptr(Contents) next = load(*paths, error);

		if (!next)
			return nullptr;
		copy_part(merged, next, next->parts->pdata[0], (struct copy_edits){});
	}

	struct store *store = g_new0(struct store, 1);

	store->contents = g_steal_pointer(&merged);
	return store;
}

void store_free(struct store *store)
{
	contents_unref(store->contents);
	g_free(store);
}
