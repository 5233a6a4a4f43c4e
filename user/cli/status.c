// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "capture/module.h"
#include "cli/command.h"
#include "render/text_page.h"

static void add_row(struct text_table *table, const struct iolat_status *watch)
{
	text_cellf(table, "%u", watch->id);
	text_cell(table, watch->running ? "running" : "finished");
	text_duration_cell(table, watch->duration_ns);
	if (watch->running) {
		text_cellf(table, "%d", watch->owner_pid);
		text_count_cell(table, watch->threads);
		text_cellf(table, "%s of %s", format_size(watch->memory_used).text,
			   format_size(watch->memory_bytes).text);
		text_cell(table, format_size(watch->table_bytes).text);
	}
	for (int empty = 0; !watch->running && empty < 4; empty++)
		text_cell(table, nullptr);
	text_cell(table, watch->label);
}

static int run(const struct invocation *, GError **error)
{
	auto_close int device = module_open(error);

	if (device < 0)
		return EXIT_FAILURE;

	g_autoptr(GArray) watches = module_list_watches(device);
	g_autoptr(TextTable) table = text_table_new();
	struct text_page page = text_page_begin(stdout, nullptr);

	if (!watches->len)
		puts("The module is loaded, and nothing is watched.");
	text_column(table, "WATCH", TEXT_FIGURE);
	text_column(table, "STATE", TEXT_WORD);
	text_figure_columns(table, "TIME HOLDER THREADS MEMORY TABLES");
	text_column(table, "TARGET", TEXT_FILLER);
	for (guint i = 0; i < watches->len; i++)
		add_row(table, &g_array_index(watches, struct iolat_status, i));
	text_table_print(table, &page);
	return EXIT_SUCCESS;
}

const struct command status_command = {
	.name = "status",
	.summary = "List the running watches, and the finished ones that /proc/iolat keeps",
	.run = run,
};
