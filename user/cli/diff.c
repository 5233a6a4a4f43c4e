// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/error.h"
#include "cli/output.h"
#include "cli/recordings.h"
#include "render/diff.h"

static struct query *open_side(const char *path, struct view view, GError **error)
{
	g_autoptr(Store) store = recordings_open((const char *[]){ path, nullptr }, error);

	view.top = 0;
	return store ? query_new(store, &view) : nullptr;
}

static bool compare_recordings(const struct invocation *invocation, GError **error)
{
	bool json = invocation->format->render == render_json;

	if (!json && invocation->format->render != render_text)
		return fail_usage(error, "diff cannot write %s; choose text or json",
				  invocation->format->name);

	g_autoptr(Output) output = output_open(invocation, error);
	g_autoptr(Query) before =
		output ? open_side(invocation->operands[0], invocation->view, error) : nullptr;
	g_autoptr(Query) after =
		before ? open_side(invocation->operands[1], invocation->view, error) : nullptr;
	FILE *file = after ? output_begin(output, error) : nullptr;

	if (!file)
		return false;
	(json ? render_diff_json : render_diff_text)(file, before, after, invocation->view.top);
	return output_commit(output, error);
}

static int run(const struct invocation *invocation, GError **error)
{
	return compare_recordings(invocation, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "BEFORE AFTER [VIEW] [-o REPORT]",
	.summary = "Rank what changed between two recordings",
	.groups = OPTIONS_VIEW | OPTIONS_OUTPUT,
	.options = recording_options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
