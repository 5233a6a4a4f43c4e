// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cli/output.h"
#include "cli/recordings.h"

static int run(const struct invocation *invocation, GError **error)
{
	g_autoptr(Output) output = output_open(invocation, error);
	g_autoptr(Store) store =
		output ? recordings_open((const char *const *)invocation->operands, error) :
			 nullptr;

	return store && output_render(output, store, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "RECORDING... [VIEW] [-o REPORT]",
	.summary = "Report on a recording, or on several as one",
	.groups = OPTIONS_VIEW | OPTIONS_OUTPUT,
	.options = recording_options,
	.min_operands = 1,
	.max_operands = UINT_MAX,
	.run = run,
};
