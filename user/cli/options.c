// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.h"

#include "base/error.h"
#include "cli/option_groups.h"

static GOptionContext *make_context(const struct command *command, struct invocation *invocation)
{
	static const GOptionEntry *const groups[] = { target_options, collect_options, view_options,
						      output_options };
	g_autofree char *synopsis = g_strjoin(" ", command->name, command->synopsis, nullptr);
	GOptionContext *context = g_option_context_new(synopsis);
	GOptionGroup *options = g_option_group_new("", "", "", invocation, nullptr);

	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
		if (command->groups & 1U << i)
			g_option_group_add_entries(options, groups[i]);
	if (command->options)
		g_option_group_add_entries(options, command->options);
	g_option_context_set_main_group(context, options);
	g_option_context_set_summary(context, command->summary);
	return context;
}

static bool check_operands(const struct command *command, char **operands, GError **error)
{
	guint count = g_strv_length(operands);

	if (count >= command->min_operands && count <= command->max_operands)
		return true;
	return fail_usage(error, "too %s arguments; usage: iolatctl %s %s",
			  count < command->min_operands ? "few" : "many", command->name,
			  command->synopsis ? command->synopsis : "");
}

bool options_parse(const struct command *command, char **words, struct invocation *invocation,
		   GError **error)
{
	g_autoptr(GOptionContext) context = make_context(command, invocation);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autoptr(GError) refusal = nullptr;

	*invocation = (struct invocation){};
	request_set_defaults(&invocation->request);
	for (; *words && !g_str_equal(*words, "--"); words++)
		g_strv_builder_add(builder, *words);

	g_auto(GStrv) options = g_strv_builder_end(builder);

	if (!g_option_context_parse_strv(context, &options, &refusal)) {
		if (refusal->domain == IOLAT_ERROR)
			return fail_usage(error, "%s", refusal->message);
		refusal->message[0] = g_ascii_tolower(refusal->message[0]);
		return fail_usage(error, "%s; see 'iolatctl %s --help'", refusal->message,
				  command->name);
	}
	g_strv_builder_addv(builder, (const char **)options + 1);
	if (*words && command->groups & OPTIONS_TARGET)
		invocation->request.command = g_strdupv(words + 1);
	else if (*words)
		g_strv_builder_addv(builder, (const char **)words + 1);
	invocation->operands = g_strv_builder_end(builder);

	if (!view_finish(invocation, error))
		return false;
	if (command->groups & OPTIONS_TARGET)
		return target_finish(invocation, error);
	return check_operands(command, invocation->operands, error);
}

void invocation_clear(struct invocation *invocation)
{
	struct watch_request *request = &invocation->request;

	g_array_unref(request->pids);
	g_free(request->comm);
	g_free(request->cgroup);
	g_free(request->user);
	g_strfreev(request->command);
	g_strfreev(request->calls);
	view_clear(&invocation->view);
	g_free(invocation->output);
	g_strfreev(invocation->operands);
}
