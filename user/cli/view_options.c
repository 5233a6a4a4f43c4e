// SPDX-License-Identifier: GPL-2.0-only
/* The option group VIEW, and -o. */
#include "base/error.h"
#include "base/units.h"
#include "cli/option_groups.h"

ON_OPTION(on_by)
{
	return view_parse_by(&to->view, value, error);
}

ON_OPTION(on_where)
{
	return view_parse_where(&to->view, value, error);
}

ON_OPTION(on_from)
{
	return parse_duration(value, &to->view.from_ns, error);
}

ON_OPTION(on_to)
{
	return parse_duration(value, &to->view.to_ns, error) &&
	       (to->view.to_ns || fail_usage(error, "--to 0 leaves no time; give a later end"));
}

ON_OPTION(on_sort)
{
	return view_parse_sort(&to->view, value, error);
}

ON_OPTION(on_top)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));
	guint64 top = 0;

	if (!g_str_equal(word, "all") &&
	    !g_ascii_string_to_unsigned(word, 10, 0, G_MAXSIZE, &top, nullptr))
		return fail_usage(error, "'%s' is not a number of rows; give one, or 'all'", value);
	to->view.top = top ? top : G_MAXSIZE;
	return true;
}

ON_OPTION(on_section)
{
	to->view.histogram |= g_str_has_suffix(option, "histogram");
	to->view.top_down |= g_str_has_suffix(option, "top-down");
	to->view.bottom_up |= g_str_has_suffix(option, "bottom-up");
	return true;
}

ON_OPTION(on_bands)
{
	return view_parse_bands(&to->view, value, error);
}

ON_OPTION(on_source)
{
	if (!g_file_test(value, G_FILE_TEST_IS_DIR))
		return fail_usage(error, "%s is not a folder; give --source the source tree",
				  value);
	g_free(to->view.source_dir);
	to->view.source_dir = g_strdup(value);
	return true;
}

ON_OPTION(on_format)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));
	g_autoptr(GString) known = g_string_new(nullptr);

	for (to->format = formats; to->format->name; to->format++) {
		if (g_str_equal(word, to->format->name))
			return true;
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", to->format->name);
	}
	return fail_usage(error, "there is no format '%s'; choose from %s", value, known->str);
}

ON_OPTION(on_output)
{
	g_free(to->output);
	to->output = g_strdup(value);
	return *value || fail_usage(error, "%s is empty; give it a file's name", option);
}

const GOptionEntry view_options[] = {
	OPTION("by", 0, on_by, "DIMENSION,...", "Group by these (function,syscall,file)"),
	OPTION("where", 0, on_where, "DIMENSION=GLOB", "Keep what matches; != drops it"),
	OPTION("from", 0, on_from, "T", "Start this long into the watch"),
	OPTION("to", 0, on_to, "T", "End this long into the watch"),
	OPTION("sort", 0, on_sort, "COLUMN", "Order by total, count, avg, p99, max, bytes..."),
	OPTION("top", 0, on_top, "N", "Show this many rows, or 'all'"),
	SWITCH("histogram", on_section, "Draw the latencies"),
	OPTION("bands", 0, on_bands, "FAST,SLOW", "Move the limits of the bands (1ms,10ms)"),
	SWITCH("top-down", on_section, "Show the call tree from main inward"),
	SWITCH("bottom-up", on_section, "Show the call tree from the hot spots outward"),
	OPTION("source", 0, on_source, "DIR", "Quote source lines from under this folder"),
	OPTION("format", 0, on_format, "FORMAT",
	       "text, json, csv, folded, pprof, callgrind, trace or html"),
	{},
};

const GOptionEntry output_options[] = {
	OPTION("output", 'o', on_output, "FILE", "Write to this file"),
	{},
};

static const struct format *format_for_name(const char *path)
{
	g_autofree char *lower = g_ascii_strdown(path ? path : "", -1);
	const struct format *best = formats;
	size_t longest = 0;

	for (const struct format *format = formats; format->name; format++) {
		if (format->suffix && g_str_has_suffix(lower, format->suffix) &&
		    strlen(format->suffix) > longest) {
			best = format;
			longest = strlen(format->suffix);
		}
	}
	return best;
}

bool view_finish(struct invocation *invocation, GError **error)
{
	const struct view *view = &invocation->view;

	if (!invocation->format)
		invocation->format = format_for_name(invocation->output);
	if (view->sort_by_name && !view_groups_by(view, view->sort_dimension))
		return fail_usage(error, "the rows have no %s to sort by; add it to --by",
				  dimension_names[view->sort_dimension]);
	if (view->to_ns && view->from_ns >= view->to_ns)
		return fail_usage(error, "--from is not before --to; give an earlier start");
	return true;
}
