// SPDX-License-Identifier: GPL-2.0-only
/* The option groups TARGET and COLLECT. */
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/option_groups.h"

constexpr uint64_t SHORTEST_INTERVAL_NS = 10 * NS_PER_MS;

void request_set_defaults(struct watch_request *request)
{
	*request = (struct watch_request){
		.pids = g_array_new(false, false, sizeof(pid_t)),
		.children = true,
		.slow_ns = 10 * NS_PER_MS,
		.interval_ns = NS_PER_S,
		.memory_bytes = 64 << 20,
		.stacks = true,
		.files = true,
		.cpu = true,
		.faults = true,
		.devices = true,
	};
}

static void add_pid(GArray *pids, pid_t pid)
{
	for (guint i = 0; i < pids->len; i++)
		if (g_array_index(pids, pid_t, i) == pid)
			return;
	g_array_append_val(pids, pid);
}

ON_OPTION(on_pids)
{
	g_auto(GStrv) words = text_split_names(value);
	guint64 pid = 0;

	for (char **word = words; *word || !pid; word++) {
		if (!*word || !g_ascii_string_to_unsigned(*word, 10, 1, G_MAXINT32, &pid, nullptr))
			return fail_usage(
				error,
				"'%s' is not a PID; put -- before a command, or use --comm for a name",
				value);
		add_pid(to->request.pids, (pid_t)pid);
	}
	return true;
}

static bool set_once(char **field, const char *option, const char *value, GError **error)
{
	if (*field || !*value)
		return fail_usage(error, "%s takes one name; give it once, and not empty", option);
	*field = g_strdup(value);
	return true;
}

ON_OPTION(on_comm)
{
	return set_once(&to->request.comm, option, value, error);
}

ON_OPTION(on_cgroup)
{
	return set_once(&to->request.cgroup, option, value, error);
}

ON_OPTION(on_user)
{
	return set_once(&to->request.user, option, value, error);
}

ON_OPTION(on_all)
{
	to->request.all = true;
	return true;
}

ON_OPTION(on_without)
{
	struct watch_request *request = &to->request;

	request->children &= !g_str_has_suffix(option, "children");
	request->stacks &= !g_str_has_suffix(option, "stacks");
	request->files &= !g_str_has_suffix(option, "files");
	request->cpu &= !g_str_has_suffix(option, "cpu");
	request->faults &= !g_str_has_suffix(option, "faults");
	request->devices &= !g_str_has_suffix(option, "devices");
	return true;
}

ON_OPTION(on_duration)
{
	return parse_duration(value, &to->request.duration_ns, error) &&
	       (to->request.duration_ns ||
		fail_usage(error, "%s 0 would watch nothing; leave it out to watch until the end",
			   option));
}

ON_OPTION(on_calls)
{
	g_autofree char *earlier = to->request.calls ? g_strjoinv(",", to->request.calls) : nullptr;
	g_autofree char *all = g_strjoin(",", value, earlier, nullptr);

	g_strfreev(to->request.calls);
	to->request.calls = text_split_names(all);
	return *to->request.calls ||
	       fail_usage(error, "%s names no call; write it like -e fsync,write", option);
}

ON_OPTION(on_slow)
{
	return parse_duration(value, &to->request.slow_ns, error);
}

ON_OPTION(on_interval)
{
	return parse_duration(value, &to->request.interval_ns, error) &&
	       (to->request.interval_ns >= SHORTEST_INTERVAL_NS ||
		fail_usage(error, "the interval '%s' is too short; give 10ms or more", value));
}

ON_OPTION(on_memory)
{
	return parse_size(value, &to->request.memory_bytes, error);
}

const GOptionEntry target_options[] = {
	OPTION("pid", 'p', on_pids, "PID", "Watch this process; a bare PID does the same"),
	OPTION("comm", 0, on_comm, "NAME", "Watch every process of this name"),
	OPTION("cgroup", 0, on_cgroup, "PATH", "Watch this control group"),
	SWITCH("all", on_all, "Watch every process"),
	SWITCH("no-children", on_without, "Leave descendants out"),
	OPTION("user", 0, on_user, "NAME", "Run COMMAND as this user"),
	{},
};

const GOptionEntry collect_options[] = {
	OPTION("duration", 'd', on_duration, "DURATION", "Stop after this long"),
	OPTION("calls", 'e', on_calls, "NAME,...", "Count only these system calls or classes"),
	OPTION("slow", 0, on_slow, "DURATION", "List calls this long (10ms); 0 lists every call"),
	OPTION("interval", 0, on_interval, "DURATION", "Keep totals this often (1s)"),
	OPTION("memory", 0, on_memory, "SIZE", "Cap the watch's kernel memory (64M)"),
	SWITCH("no-stacks", on_without, "Do not walk stacks"),
	SWITCH("no-files", on_without, "Do not name files"),
	SWITCH("no-cpu", on_without, "Do not sample the CPU"),
	SWITCH("no-faults", on_without, "Do not time page faults"),
	SWITCH("no-devices", on_without, "Do not time block requests"),
	{},
};

bool target_finish(struct invocation *invocation, GError **error)
{
	const struct watch_request *request = &invocation->request;

	for (char **operand = invocation->operands; *operand; operand++)
		if (!on_pids("PID", *operand, invocation, error))
			return false;
	if (request->command && !*request->command)
		return fail_usage(error, "nothing follows --; put the command to run after it");
	if (!request->pids->len && !request->comm && !request->cgroup && !request->all &&
	    !request->command)
		return fail_usage(
			error,
			"nothing to watch; give a PID, --comm NAME, --cgroup PATH, --all or -- COMMAND");
	if (request->user && !request->command)
		return fail_usage(error, "--user says who runs COMMAND; add -- COMMAND or drop it");
	return true;
}
