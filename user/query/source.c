// SPDX-License-Identifier: GPL-2.0-only
#include "query/source.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/user.h"
#include "query/scan.h"

constexpr size_t LARGEST_SOURCE = 16 << 20;

struct source_file {
	bool tried;
	const char **lines;
	size_t count;
};

/* Looks before it opens, since opening a device can have effects. */
static int open_regular(int folder, const char *path)
{
	struct open_how how = { .flags = O_RDONLY | O_NONBLOCK | O_NOCTTY,
				.resolve = folder >= 0 ? RESOLVE_BENEATH : RESOLVE_NO_MAGICLINKS };
	struct stat file;

	if (fstatat(folder, path, &file, 0) || !S_ISREG(file.st_mode) || !file.st_size ||
	    (size_t)file.st_size > LARGEST_SOURCE)
		return -1;
	return (int)syscall(SYS_openat2, folder, path, &how, sizeof(how));
}

static int open_source(const char *folder_path, const char *path)
{
	int folder = folder_path ? open(folder_path, O_PATH | O_DIRECTORY) : AT_FDCWD;
	struct stat status = {};

	if ((folder_path && fstat(folder, &status)) || !leave_root(status.st_uid))
		return -1;
	if (!folder_path)
		return open_regular(folder, path);
	for (; path; path = strchr(path, '/')) {
		path += strspn(path, "/");

		int fd = open_regular(folder, path);

		if (fd >= 0)
			return fd;
	}
	return -1;
}

/* A child reads the file, because only a whole process can give up root for good. */
static char *read_source(const char *folder, const char *path)
{
	char *shared = mmap(nullptr, LARGEST_SOURCE + 1, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return g_strdup("");

	pid_t child = fork();

	if (!child)
		_exit(read(open_source(folder, path), shared, LARGEST_SOURCE) < 0);
	while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR)
		continue;

	char *text = g_strdup(shared);

	munmap(shared, LARGEST_SOURCE + 1);
	return text;
}

static void load(struct query *query, struct source_file *file, const char *path)
{
	char *text = arena_adopt(&query->arena, read_source(query->view.source_dir, path));
	GPtrArray *lines = g_ptr_array_new();

	while (text && *text) {
		char *line = strsep(&text, "\n");

		if (g_str_has_suffix(line, "\r"))
			line[strlen(line) - 1] = 0;
		g_ptr_array_add(lines, line);
	}
	file->tried = true;
	file->count = lines->len;
	file->lines = arena_adopt(&query->arena, g_ptr_array_free(lines, false));
}

struct source_lines query_source(struct query *query, const struct frame *frame, uint32_t context)
{
	struct query *root = query->root;

	if (!frame->source_file || !frame->source_line)
		return (struct source_lines){};
	if (!root->sources)
		root->sources = dictionary_new(sizeof(struct source_file));

	struct source_file *file =
		dictionary_at(root->sources, frame->source_file, strlen(frame->source_file));

	if (!file->tried)
		load(root, file, frame->source_file);
	if (frame->source_line > file->count)
		return (struct source_lines){};

	size_t first = less(frame->source_line - 1, context);

	return (struct source_lines){ (uint32_t)first + 1, file->lines + first,
				      MIN(file->count, (size_t)frame->source_line + context) -
					      first };
}
