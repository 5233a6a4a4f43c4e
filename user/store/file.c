// SPDX-License-Identifier: GPL-2.0-only
#include "store/file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/user.h"
#include "store/schema.h"
#include "store/store.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* The start of an SQLite file. Numbers are big-endian. */
struct header {
	char magic[16];
	uint16_t page_size;
	char unused_1[42];
	uint32_t user_version, unused_2, application_id;
};

static const char sqlite_magic[] = "SQLite format 3";

static bool is_ours(const struct header *header)
{
	return !memcmp(header->magic, sqlite_magic, sizeof(sqlite_magic)) &&
	       GUINT32_FROM_BE(header->application_id) == APPLICATION_ID;
}

bool store_is_recording(const char *path)
{
	g_autoptr(FILE) file = fopen(path, "rbe");
	struct header header;

	return file && fread(&header, sizeof(header), 1, file) && is_ours(&header);
}

int file_create(const char *path, bool overwrite, bool *stream, GError **error)
{
	g_autofree char *journal = g_strconcat(path, "-journal", nullptr);
	struct stat old;
	bool exists = !stat(path, &old);

	/* /dev/stdout and its like stand for a descriptor, even one that leads to a file. */
	*stream = exists && (!S_ISREG(old.st_mode) || (g_str_has_prefix(path, "/dev/") &&
						       g_file_test(path, G_FILE_TEST_IS_SYMLINK)));
	if (exists && !*stream && (overwrite || !old.st_size))
		unlink(path);

	int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (*stream ? 0 : O_CREAT | O_EXCL),
		      0600);

	if (fd < 0 && errno == EEXIST && !overwrite) {
		fail(error, "%s exists already; choose another name with -o, or add --force", path);
	} else if (fd < 0) {
		fail(error, "cannot create %s: %s; choose another place with -o", path,
		     g_strerror(errno));
	} else if (!*stream) {
		give_to_user(fd);
		unlink(journal);
	}
	return fd;
}

bool file_damaged(const char *path, const char *detail, GError **error)
{
	return fail(error, "%s is truncated or damaged (%s); copy or record it again", path,
		    detail);
}

static bool cannot_read(const char *path, GError **error)
{
	return fail(error, "cannot read %s: %s; %s", path, g_strerror(errno),
		    errno == EACCES ? "ask its owner for access" :
				      "give a file that 'iolatctl record' made");
}

static bool read_header(FILE *file, const char *path, struct header *header, GError **error)
{
	size_t length = fread(header, 1, sizeof(*header), file);

	if (ferror(file))
		return cannot_read(path, error);
	if (length && length < sizeof(*header) &&
	    !memcmp(header, sqlite_magic, MIN(length, sizeof(sqlite_magic))))
		return file_damaged(path, "it ends within its header", error);
	if (length < sizeof(*header) || !is_ours(header))
		return fail(error,
			    "%s is %snot an iolat recording; make one with 'iolatctl record'", path,
			    length ? "" : "empty, ");

	uint32_t version = GUINT32_FROM_BE(header->user_version);

	if (version > FORMAT_VERSION)
		return fail(
			error,
			"%s has format version %u, newer than this iolatctl's %u; upgrade iolatctl",
			path, version, FORMAT_VERSION);
	return version || file_damaged(path, "it has no format version", error);
}

int file_connect(const char *path, int flags, sqlite3 **database)
{
	/* SQLite gives meanings of its own to names such as :memory: and file:x. */
	g_autofree char *name = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, nullptr);

	return sqlite3_open_v2(name, database, flags | SQLITE_OPEN_NOMUTEX, nullptr);
}

static int allow_only_reading(void *data, int action, const char *first, const char *second,
			      const char *database, const char *trigger)
{
	return action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE ? SQLITE_DENY : SQLITE_OK;
}

/* A file's views, triggers, virtual tables and expressions are code, so none may run. */
static int connect_safely(const char *path, int flags, sqlite3 **database)
{
	int status = file_connect(path, flags, database);

	if (status != SQLITE_OK)
		return status;
	sqlite3_db_config(*database, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
	sqlite3_drop_modules(*database, nullptr);
	sqlite3_set_authorizer(*database, allow_only_reading, nullptr);
	sqlite3_busy_timeout(*database, 30'000);
	sqlite3_exec(*database, "PRAGMA cell_size_check = ON; BEGIN; SELECT 1 FROM sqlite_schema",
		     nullptr, nullptr, nullptr);
	return sqlite3_extended_errcode(*database);
}

/* Writes @header, if there is one, and the rest of @from to a new file. */
static bool copy_file(FILE *from, const struct header *header, const char *path)
{
	g_autoptr(FILE) to = fopen(path, "wbxe");
	char block[1 << 16];
	size_t length = sizeof(block);

	if (!to || (header && !fwrite(header, sizeof(*header), 1, to)))
		return false;
	while (length == sizeof(block)) {
		length = fread(block, 1, sizeof(block), from);
		if (fwrite(block, 1, length, to) != length)
			return false;
	}
	return !ferror(from) && !fflush(to);
}

/* A journal that ends in this mark names another file, which SQLite would open and delete. */
static bool names_another_file(FILE *journal)
{
	static const uint8_t mark[] = { 0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7 };
	uint8_t end[sizeof(mark)];
	bool found = !fseek(journal, -(long)sizeof(end), SEEK_END) &&
		     fread(end, sizeof(end), 1, journal) && !memcmp(end, mark, sizeof(mark));

	return fseek(journal, 0, SEEK_SET) || found;
}

/*
 * SQLite cannot read a pipe, and must undo the interval that a killed writer was saving. Both
 * happen on a private copy, so that the original never changes and may be read-only.
 */
static int connect_to_copy(FILE *file, const struct header *header, const char *journal_path,
			   sqlite3 **database)
{
	g_autoptr(FILE) journal = journal_path ? fopen(journal_path, "rbe") : nullptr;
	g_autofree char *folder = g_dir_make_tmp("iolat-XXXXXX", nullptr);

	if (!folder)
		return SQLITE_FULL;

	g_autofree char *copy = g_build_filename(folder, "copy", nullptr);
	g_autofree char *journal_copy = g_strconcat(copy, "-journal", nullptr);
	int status = SQLITE_FULL;

	if (journal_path && (!journal || names_another_file(journal)))
		status = SQLITE_CORRUPT;
	else if (copy_file(file, header, copy) &&
		 (!journal || copy_file(journal, nullptr, journal_copy)))
		status = connect_safely(copy, SQLITE_OPEN_READWRITE, database);
	unlink(copy);
	unlink(journal_copy);
	rmdir(folder);
	return status;
}

/* SQLite notices missing pages, but pads a page that is cut short with zeros. */
static bool has_whole_pages(sqlite3 *database, const struct header *header)
{
	sqlite3_file *file;
	sqlite3_int64 size;

	sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, &file);
	return file->pMethods->xFileSize(file, &size) == SQLITE_OK &&
	       size % MAX(GUINT16_FROM_BE(header->page_size), 512) == 0;
}

sqlite3 *file_open(const char *path, GError **error)
{
	g_autoptr(FILE) file = fopen(path, "rbe");
	g_autoptr(sqlite3) database = nullptr;
	struct header header;
	struct stat kind;

	if (!file || fstat(fileno(file), &kind)) {
		cannot_read(path, error);
		return nullptr;
	}
	if (!read_header(file, path, &header, error))
		return nullptr;

	/* Closing any descriptor of a file drops the locks that SQLite holds on it. */
	if (S_ISREG(kind.st_mode))
		g_clear_pointer(&file, fclose);

	int status = !file ? connect_safely(path, SQLITE_OPEN_READONLY, &database) :
			     connect_to_copy(file, &header, nullptr, &database);

	if (status == SQLITE_READONLY_ROLLBACK) {
		g_autofree char *journal =
			g_strdup(sqlite3_filename_journal(sqlite3_db_filename(database, "main")));

		g_clear_pointer(&database, sqlite3_close);
		file = fopen(path, "rbe");
		status =
			file ? connect_to_copy(file, nullptr, journal, &database) : SQLITE_CANTOPEN;
	}
	if (status == SQLITE_FULL)
		fail(error,
		     "cannot make a working copy of %s in %s; set TMPDIR to a folder with room",
		     path, g_get_tmp_dir());
	else if (status == SQLITE_BUSY)
		fail(error, "%s is locked by another program; try again when it is done", path);
	else if (status != SQLITE_OK)
		file_damaged(path, sqlite3_errstr(status), error);
	else if (!has_whole_pages(database, &header))
		file_damaged(path, "it ends within a page", error);
	else
		return g_steal_pointer(&database);
	return nullptr;
}
