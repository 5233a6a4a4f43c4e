// SPDX-License-Identifier: GPL-2.0-only
#include "cli/recordings.h"

#include "base/error.h"
#include "symbols/symbols.h"

static char **debug_directories;

const GOptionEntry recording_options[] = {
	{ "debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &debug_directories,
	  "Look here too for debug files, by build ID", "DIR" },
	{},
};

static const GArray *name_frame(const struct frame *frame, void *symbols)
{
	return symbols_name_recorded(symbols, frame);
}

struct store *recordings_open(const char *const *paths, GError **error)
{
	for (char **directory = debug_directories; directory && *directory; directory++) {
		if (!g_file_test(*directory, G_FILE_TEST_IS_DIR)) {
			fail_usage(
				error,
				"%s is not a folder; give --debug-dir one that holds debug files",
				*directory);
			return nullptr;
		}
	}

	g_autoptr(Store) store = store_open(paths, error);

	if (!store || !store_lacks_names(store))
		return g_steal_pointer(&store);

	struct symbols *symbols = symbols_new(error);

	if (!symbols)
		return nullptr;
	for (char **directory = debug_directories; directory && *directory; directory++)
		symbols_add_debug_directory(symbols, *directory);
	store_name_frames(store, name_frame, symbols);
	symbols_free(symbols);
	return g_steal_pointer(&store);
}
