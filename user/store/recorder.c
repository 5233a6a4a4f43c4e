// SPDX-License-Identifier: GPL-2.0-only
#include "store/recorder.h"

#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "store/file.h"

/* An interval's rows are consecutive, so they can be deleted with no index. */
struct saved_slice {
	uint64_t id;
	int64_t first_row[INTERVAL_TABLES], end_row[INTERVAL_TABLES];
};

struct recorder {
	char *path;
	int fd;
	bool stream;
	sqlite3 *database;
	int status, system_error; /* of the first failure */
	sqlite3_stmt *inserts[TABLE_COUNT], *deletes[TABLE_COUNT], *insert_name, *insert_stack;

	struct {
		uint32_t entries[DICTIONARIES];
		int64_t rows[TABLE_COUNT];
	} saved;
	GArray *slices; /* struct saved_slice, by start */
};

static void check(struct recorder *recorder, int status)
{
	if (status == SQLITE_OK || status == SQLITE_DONE || recorder->status)
		return;
	recorder->status = status;
	recorder->system_error =
		status == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(recorder->database);
	/* A failed commit leaves its cause only with the file. */
	if (status == SQLITE_IOERR && !recorder->system_error)
		sqlite3_file_control(recorder->database, "main", SQLITE_FCNTL_LAST_ERRNO,
				     &recorder->system_error);
}

static void execute(struct recorder *recorder, const char *sql)
{
	if (!recorder->status)
		check(recorder, sqlite3_exec(recorder->database, sql, nullptr, nullptr, nullptr));
}

static sqlite3_stmt *prepare(struct recorder *recorder, const char *sql)
{
	sqlite3_stmt *statement = nullptr;

	check(recorder, sqlite3_prepare_v2(recorder->database, sql, -1, &statement, nullptr));
	return statement;
}

/* After a failure SQLite may have left the transaction, so nothing more must run. */
static void run(struct recorder *recorder, sqlite3_stmt *statement)
{
	if (!recorder->status)
		check(recorder, sqlite3_step(statement));
	sqlite3_reset(statement);
}

/* @first goes into the table's first column, if it has one. */
static void insert(struct recorder *recorder, enum table_id id, int64_t row, int64_t first,
		   const void *record)
{
	const struct table *table = &tables[id];
	int column = 1;

	if (!recorder->inserts[id]) {
		g_autofree char *columns = table_columns(table);
		g_autoptr(GString) sql = g_string_new(nullptr);

		g_string_printf(sql, "REPLACE INTO %s(rowid, %s) VALUES(?", table->name, columns);
		for (const char *comma = columns; comma; comma = strchr(comma + 1, ','))
			g_string_append(sql, ", ?");
		recorder->inserts[id] = prepare(recorder, g_string_append_c(sql, ')')->str);
	}

	sqlite3_stmt *statement = recorder->inserts[id];

	if (recorder->status)
		return;
	sqlite3_bind_int64(statement, column++, row);
	if (table->first_column)
		sqlite3_bind_int64(statement, column++, first);
	for (const struct field *field = table->fields; field->name; field++, column++) {
		int64_t value = field_get(field, record);

		if (field->type == FIELD_PACKED)
			sqlite3_bind_blob(statement, column, *field_packed(field, record),
					  (int)strlen(*field_packed(field, record)), SQLITE_STATIC);
		else if (field->type < DICTIONARIES && !value)
			sqlite3_bind_null(statement, column);
		else
			sqlite3_bind_int64(statement, column,
					   field->type == FIELD_COUNT && value < 0 ? INT64_MAX :
										     value);
	}
	run(recorder, statement);
}

static void delete_rows(struct recorder *recorder, enum table_id id, int64_t first, int64_t last)
{
	if (!recorder->deletes[id]) {
		g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE rowid BETWEEN ? AND ?",
						       tables[id].name);

		recorder->deletes[id] = prepare(recorder, sql);
	}
	if (recorder->status)
		return;
	sqlite3_bind_int64(recorder->deletes[id], 1, first);
	sqlite3_bind_int64(recorder->deletes[id], 2, last);
	run(recorder, recorder->deletes[id]);
}

static void save_stack(struct recorder *recorder, const struct contents *contents, ref id)
{
	g_autoptr(GString) list = g_string_new("[");
	size_t count;
	const struct stack_record *stack = contents_stack(contents, id, &count);

	for (size_t i = 0; i < count; i++) {
		char number[16];

		g_string_append(list, sqlite3_snprintf(sizeof(number), number, i ? ",%u" : "%u",
						       stack->frames[i]));
	}
	sqlite3_bind_int64(recorder->insert_stack, 1, id);
	sqlite3_bind_int64(recorder->insert_stack, 2, stack->complete);
	sqlite3_bind_text(recorder->insert_stack, 3, g_string_append_c(list, ']')->str, -1,
			  SQLITE_STATIC);
	run(recorder, recorder->insert_stack);
}

static void save_catalog(struct recorder *recorder, const struct contents *contents)
{
	for (int type = 0; type < DICTIONARIES; type++) {
		while (!recorder->status &&
		       recorder->saved.entries[type] < contents->catalog[type]->count) {
			ref id = ++recorder->saved.entries[type];
			const void *key = dictionary_key(contents->catalog[type], id);

			if (type == FIELD_NAME) {
				sqlite3_bind_int64(recorder->insert_name, 1, id);
				sqlite3_bind_text(recorder->insert_name, 2, key, -1, SQLITE_STATIC);
				run(recorder, recorder->insert_name);
			} else if (type == FIELD_STACK) {
				save_stack(recorder, contents, id);
			} else {
				insert(recorder, type == FIELD_FRAME ? TABLE_FRAMES : TABLE_ACTORS,
				       id, id, key);
			}
		}
	}
}

static void append_rows(struct recorder *recorder, enum table_id table, const GArray *records,
			int64_t from, int64_t first_column)
{
	for (int64_t i = from; i < records->len; i++)
		insert(recorder, table, recorder->saved.rows[table]++, first_column,
		       records->data + (size_t)i * tables[table].record_size);
}

static struct saved_slice save_slice(struct recorder *recorder, const struct slice *slice)
{
	struct saved_slice saved = { slice->interval.id };

	insert(recorder, TABLE_INTERVALS, (int64_t)saved.id, 0, &slice->interval);
	for (int table = 0; table < INTERVAL_TABLES; table++) {
		saved.first_row[table] = recorder->saved.rows[table];
		append_rows(recorder, table, slice->records[table], 0, (int64_t)saved.id);
		saved.end_row[table] = recorder->saved.rows[table];
	}
	return saved;
}

static void delete_slice(struct recorder *recorder, const struct saved_slice *saved)
{
	delete_rows(recorder, TABLE_INTERVALS, (int64_t)saved->id, (int64_t)saved->id);
	for (int table = 0; table < INTERVAL_TABLES; table++)
		delete_rows(recorder, table, saved->first_row[table], saved->end_row[table] - 1);
}

/* Both lists are by start, and a slice made since the last save has a higher ID than any saved. */
static void save_slices(struct recorder *recorder, const struct part *part)
{
	g_autoptr(GArray) before = recorder->slices;
	uint64_t newest = 0;
	guint next = 0;

	recorder->slices =
		g_array_sized_new(false, false, sizeof(struct saved_slice), part->slices->len);
	g_array_set_size(recorder->slices, part->slices->len);
	for_each_record(struct saved_slice, saved, before)
		newest = MAX(newest, saved->id);
	for_each_record(struct saved_slice, saved, before) {
		struct slice **slices = (struct slice **)part->slices->pdata;

		while (next < part->slices->len && slices[next]->interval.id > newest)
			next++;
		if (next < part->slices->len && slices[next]->interval.id == saved->id)
			g_array_index(recorder->slices, struct saved_slice, next++) = *saved;
		else
			delete_slice(recorder, saved);
	}
	for (guint i = 0; i < part->slices->len; i++) {
		const struct slice *slice = part->slices->pdata[i];

		if (slice->interval.id > newest)
			g_array_index(recorder->slices, struct saved_slice, i) =
				save_slice(recorder, slice);
	}
}

/* Saves the records with the @changed serials, or without those, all. */
static void save_map(struct recorder *recorder, enum table_id table, GHashTable *records,
		     const GArray *changed)
{
	GHashTableIter iterator;
	void *key, *record;

	if (!changed) {
		g_hash_table_iter_init(&iterator, records);
		while (g_hash_table_iter_next(&iterator, &key, &record))
			insert(recorder, table, *(int64_t *)key, 0, record);
		return;
	}
	for_each_record(int64_t, serial, changed) {
		record = g_hash_table_lookup(records, serial);
		if (record)
			insert(recorder, table, *serial, 0, record);
		else
			delete_rows(recorder, table, *serial, *serial);
	}
}

static void start_over(struct recorder *recorder)
{
	execute(recorder, "DELETE FROM names; DELETE FROM stacks");
	for (int table = 0; table < TABLE_COUNT; table++) {
		g_autofree char *sql = g_strconcat("DELETE FROM ", tables[table].name, nullptr);

		execute(recorder, sql);
	}
	memset(&recorder->saved, 0, sizeof(recorder->saved));
	g_array_set_size(recorder->slices, 0);
}

static void save_changes(struct recorder *recorder, const struct contents *contents,
			 const struct changes *changes, bool everything)
{
	const struct part *part = contents->parts->pdata[0];

	if (everything)
		start_over(recorder);
	save_catalog(recorder, contents);
	save_slices(recorder, part);
	append_rows(recorder, TABLE_EVENTS, part->events, recorder->saved.rows[TABLE_EVENTS], 0);
	append_rows(recorder, TABLE_REQUESTS, part->requests, recorder->saved.rows[TABLE_REQUESTS],
		    0);
	recorder->saved.rows[TABLE_LOST] = 0;
	append_rows(recorder, TABLE_LOST, part->lost, 0, 0);
	save_map(recorder, TABLE_PROCESSES, part->processes,
		 everything ? nullptr : changes->processes);
	save_map(recorder, TABLE_PROGRESS, part->progress, everything ? nullptr : changes->threads);
	insert(recorder, TABLE_WATCH, 1, 0, &part->watch);
}

/* Someone who is reading the file must not hold up the watch: the next commit takes this along. */
static void commit(struct recorder *recorder, bool last)
{
	if (recorder->status)
		return;
	sqlite3_busy_timeout(recorder->database, last ? 60'000 : 0);

	int status = sqlite3_exec(recorder->database, "COMMIT", nullptr, nullptr, nullptr);

	if (last || status != SQLITE_BUSY)
		check(recorder, status);
}

static bool send_whole(struct recorder *recorder)
{
	sqlite3_int64 size = 0;
	void *image = sqlite3_serialize(recorder->database, "main", &size, 0);
	FILE *out = fdopen(dup(recorder->fd), "w");
	bool sent = image && out && fwrite(image, (size_t)size, 1, out);

	sent &= out && !fclose(out);
	sqlite3_free(image);
	return sent;
}

bool recorder_save(struct recorder *recorder, const struct contents *contents,
		   const struct changes *changes, GError **error)
{
	const struct part *part = contents->parts->pdata[0];
	bool last = part->watch.finished;

	if (recorder->stream && !last)
		return true;
	if (sqlite3_get_autocommit(recorder->database))
		execute(recorder, "BEGIN");
	save_changes(recorder, contents, changes, changes->everything || recorder->stream);
	commit(recorder, last);
	if (!recorder->status && last &&
	    (recorder->stream ? !send_whole(recorder) : fsync(recorder->fd))) {
		recorder->status = SQLITE_IOERR;
		recorder->system_error = errno;
	}
	if (!recorder->status)
		return true;
	sqlite3_exec(recorder->database, "ROLLBACK", nullptr, nullptr, nullptr);
	return fail(
		error, "cannot write %s: %s; %smake room there, or choose another place with -o",
		recorder->path,
		recorder->system_error ? g_strerror(recorder->system_error) :
					 sqlite3_errstr(recorder->status),
		part->slices->len > 1 && !recorder->stream ? "it keeps the earlier intervals; " :
							     "");
}

struct recorder *recorder_new(const char *path, bool overwrite, GError **error)
{
	bool stream;
	int fd = file_create(path, overwrite, &stream, error);

	if (fd < 0)
		return nullptr;

	struct recorder *recorder = g_new(struct recorder, 1);
	g_autofree char *schema = schema_text();
	/*
	 * A sync per interval would disturb the very disks that are being timed. The journal still
	 * makes each interval whole or absent when the tool is killed.
	 */
	g_autofree char *setup =
		g_strdup_printf("PRAGMA synchronous = OFF;"
				"PRAGMA secure_delete = OFF; BEGIN;"
				"PRAGMA application_id = %u; PRAGMA user_version = %u;",
				APPLICATION_ID, FORMAT_VERSION);

	*recorder = (struct recorder){ g_strdup(path), fd, stream };
	recorder->slices = g_array_new(false, false, sizeof(struct saved_slice));
	check(recorder, stream ? sqlite3_open(":memory:", &recorder->database) :
				 file_connect(path, SQLITE_OPEN_READWRITE, &recorder->database));
	execute(recorder, setup);
	execute(recorder, schema);
	recorder->insert_name = prepare(recorder, "INSERT INTO names VALUES(?, ?)");
	recorder->insert_stack = prepare(recorder, "INSERT INTO stacks VALUES(?, ?, ?)");
	return recorder;
}

void recorder_free(struct recorder *recorder)
{
	sqlite3_stmt *statement;

	while ((statement = sqlite3_next_stmt(recorder->database, nullptr)))
		sqlite3_finalize(statement);
	sqlite3_close(recorder->database);
	/* A watch that never started leaves nothing in the way of the next try. */
	if (!recorder->stream && !recorder->slices->len)
		unlink(recorder->path);
	close(recorder->fd);
	g_array_unref(recorder->slices);
	g_free(recorder->path);
	g_free(recorder);
}
