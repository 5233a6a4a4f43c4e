// SPDX-License-Identifier: GPL-2.0-only
/* Finds a binary's package in dpkg's lists. dpkg-query would read every one of them first. */
#include <string.h>

#include "symbols/binary_names.h"
#include "symbols/symbols.h"

static constexpr char LISTS[] = "/var/lib/dpkg/info";

static int likeness(const char *list, const char *file_name)
{
	/* These hold many programs, none of which is named after its package. */
	static const char *const collections[] = { "coreutils.", "util-linux.", "libc6:", nullptr };
	int shared = 0;

	while (list[shared] && list[shared] == file_name[shared])
		shared++;
	return starts_with_any(list, collections) ? MAX(shared, (int)strlen("lib") + 1) : shared;
}

static int compare_likeness(const void *first, const void *second, void *file_name)
{
	return likeness(*(char *const *)second, file_name) -
	       likeness(*(char *const *)first, file_name);
}

/* The lists whose names are most like the file's come first. */
static GPtrArray *likely_lists(const char *file_name)
{
	GPtrArray *lists = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) directory = g_dir_open(LISTS, 0, nullptr);

	for (const char *name; directory && (name = g_dir_read_name(directory));) {
		if (g_str_has_suffix(name, ".list"))
			g_ptr_array_add(lists, g_strdup(name));
	}
	g_ptr_array_sort_with_data(lists, compare_likeness, (void *)file_name);
	return lists;
}

static bool list_has(const char *list, const char *path)
{
	g_autofree char *list_path = g_build_filename(LISTS, list, nullptr), *text = nullptr;
	/* Packages may list /bin/tar for what the kernel calls /usr/bin/tar. */
	g_autofree char *line = g_strdup_printf("\n%s\n", path);
	g_autofree char *unmerged = g_strdup_printf("\n%s\n", path + strlen("/usr"));

	return g_file_get_contents(list_path, &text, nullptr, nullptr) &&
	       (strstr(text, line) || (g_str_has_prefix(path, "/usr/") && strstr(text, unmerged)));
}

static char *debug_package_of(const char *list)
{
	g_autofree char *package =
		g_strndup(list, MIN(strcspn(list, ":"), strlen(list) - strlen(".list")));
	const char *python = package + (g_str_has_prefix(package, "lib") ? strlen("lib") : 0);

	if (!strcmp(package, "libc6") || !strcmp(package, "libc-bin"))
		return g_strdup("libc6-dbg");
	if (g_str_has_prefix(python, "python3."))
		return g_strdup_printf("%.*s-dbg", (int)(python - package + strcspn(python, "-")),
				       package);
	return g_strconcat(package, "-dbgsym", nullptr);
}

char *symbols_debug_package(const char *path)
{
	static const char *const packaged[] = { "/usr/", "/bin/", "/sbin/", "/lib", nullptr };

	if (!starts_with_any(path, packaged) || g_str_has_prefix(path, "/usr/local/"))
		return nullptr;
	g_autoptr(GPtrArray) lists = likely_lists(basename(path));

	for (size_t i = 0; i < lists->len; i++) {
		if (list_has(lists->pdata[i], path))
			return debug_package_of(lists->pdata[i]);
	}
	return nullptr;
}
