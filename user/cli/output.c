// SPDX-License-Identifier: GPL-2.0-only
#include "cli/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/user.h"

struct output {
	const struct invocation *invocation;
	const char *path; /* null for standard output */
	bool in_place;	  /* a pipe, a device or a link, which a rename would replace */
	char *draft;
	FILE *file;
};

static bool cannot_write(const struct output *output, GError **error)
{
	return fail(error, "cannot write %s: %s; choose another place with -o",
		    output->path ? output->path : "to standard output", g_strerror(errno));
}

/* Beside the report, so that one rename puts it there. */
static int create_draft(struct output *output)
{
	g_autofree char *folder = g_path_get_dirname(output->path);
	g_autofree char *draft = g_build_filename(folder, ".iolat-XXXXXX", nullptr);
	int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);

	if (fd >= 0)
		output->draft = g_steal_pointer(&draft);
	return fd;
}

static void drop_draft(struct output *output)
{
	if (output->draft)
		unlink(output->draft);
	g_clear_pointer(&output->draft, g_free);
}

static bool is_standard_output(const struct stat *file)
{
	struct stat standard;

	return !fstat(STDOUT_FILENO, &standard) && standard.st_dev == file->st_dev &&
	       standard.st_ino == file->st_ino;
}

static bool check_path(struct output *output, GError **error)
{
	struct stat file, link;
	bool exists = !stat(output->path, &file);

	if (exists && is_standard_output(&file)) {
		output->path = nullptr;
		return true;
	}
	if (exists && S_ISDIR(file.st_mode)) {
		errno = EISDIR;
		return cannot_write(output, error);
	}
	if (exists ? access(output->path, W_OK) : errno != ENOENT)
		return cannot_write(output, error);
	if (exists && S_ISREG(file.st_mode) && store_is_recording(output->path))
		return fail(error, "%s is a recording; give the report another name", output->path);
	output->in_place = !lstat(output->path, &link) && !S_ISREG(link.st_mode);
	if (output->in_place)
		return true;

	int fd = create_draft(output);

	if (fd < 0) {
		output->in_place = true;
		return exists || cannot_write(output, error);
	}
	close(fd);
	drop_draft(output);
	return true;
}

struct output *output_open(const struct invocation *invocation, GError **error)
{
	g_autoptr(Output) output = g_new0(struct output, 1);

	output->invocation = invocation;
	output->path = g_strcmp0(invocation->output, "-") ? invocation->output : nullptr;
	if (output->path && !check_path(output, error))
		return nullptr;
	if (!output->path && invocation->format->binary && isatty(STDOUT_FILENO)) {
		fail_usage(error, "%s is not text; send it to a file with -o",
			   invocation->format->name);
		return nullptr;
	}
	return g_steal_pointer(&output);
}

FILE *output_begin(struct output *output, GError **error)
{
	constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC;
	struct stat file;

	if (!output->path)
		return stdout;

	int fd = output->in_place ? open(output->path, flags, 0600) : create_draft(output);

	if (fd < 0) {
		cannot_write(output, error);
		return nullptr;
	}
	/* What a link leads to keeps its owner: root must not give just any file away. */
	if (!output->in_place)
		give_to_user(fd);
	else if (!fstat(fd, &file) && S_ISREG(file.st_mode))
		fchmod(fd, 0600);
	output->file = fdopen(fd, "w");
	return output->file;
}

bool output_commit(struct output *output, GError **error)
{
	FILE *file = output->path ? output->file : stdout;

	if (fflush(file) || ferror(file) ||
	    (output->path && fclose(g_steal_pointer(&output->file))))
		return cannot_write(output, error);
	if (output->draft && rename(output->draft, output->path))
		return cannot_write(output, error);
	g_clear_pointer(&output->draft, g_free);
	return true;
}

bool output_render(struct output *output, struct store *store, GError **error)
{
	g_autoptr(Query) query = query_new(store, &output->invocation->view);
	FILE *file = query_check_range(query, error) ? output_begin(output, error) : nullptr;

	return file && output->invocation->format->render(file, query, error) &&
	       output_commit(output, error);
}

void output_free(struct output *output)
{
	if (output->file)
		fclose(output->file);
	drop_draft(output);
	g_free(output);
}
