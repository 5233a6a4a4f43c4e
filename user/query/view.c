// SPDX-License-Identifier: GPL-2.0-only
#include "query/view.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

const char *const dimension_names[DIMENSION_COUNT] = {
	"host",	 "pid",	     "tid",    "comm",	 "cgroup", "syscall", "class",	"request",
	"error", "function", "source", "module", "stack",  "file",    "device", "interval",
};

const char *const column_names[COLUMN_COUNT] = {
	"total_ns",    "count",	     "errors",	 "bytes",      "avg_ns",  "min_ns",
	"max_ns",      "p50_ns",     "p90_ns",	 "p99_ns",     "p999_ns", "cpu_ns",
	"runqueue_ns", "io_wait_ns", "sleep_ns", "slow_count",
};

/* The text report's headings, and other words that people reach for. */
static const char *const synonyms[][2] = {
	{ "call", "syscall" },	 { "caller", "function" }, { "path", "file" },
	{ "process", "pid" },	 { "thread", "tid" },	   { "errno", "error" },
	{ "calls", "count" },	 { "time", "total" },	   { "share", "total" },
	{ "%", "total" },	 { "average", "avg" },	   { "mean", "avg" },
	{ "median", "p50" },	 { "p99.9", "p999" },	   { "minimum", "min" },
	{ "maximum", "max" },	 { "slow", "slow_count" }, { "err", "errors" },
	{ "iowait", "io_wait" }, { "io-wait", "io_wait" },
};

/* The index of @word in @names, where a suffix of _ns is optional, or -1. */
static int find_name(const char *const *names, int count, const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
		if (g_str_equal(word, synonyms[i][0]))
			word = synonyms[i][1];

	size_t length = strlen(word);

	for (int i = 0; i < count; i++)
		if (g_str_has_prefix(names[i], word) &&
		    (!names[i][length] || g_str_equal(names[i] + length, "_ns")))
			return i;
	return -1;
}

static bool refuse_name(const char *kind, const char *const *names, int count, const char *word,
			GError **error)
{
	g_autoptr(GString) known = g_string_new(nullptr);

	for (int i = 0; i < count; i++)
		g_string_append_printf(known, "%s%s", i ? ", " : "", names[i]);
	g_string_replace(known, "_ns", "", 0);
	return fail_usage(error, "there is no %s '%s'; choose from %s", kind, word, known->str);
}

static bool parse_dimension(const char *word, enum dimension *dimension, GError **error)
{
	int found = find_name(dimension_names, DIMENSION_COUNT, word);

	*dimension = (enum dimension)MAX(found, 0);
	return found >= 0 ||
	       refuse_name("dimension", dimension_names, DIMENSION_COUNT, word, error);
}

const enum dimension usual_grouping[] = { DIMENSION_FUNCTION, DIMENSION_SYSCALL, DIMENSION_FILE };

bool view_groups_by(const struct view *view, enum dimension dimension)
{
	return view->by_count ? memchr(view->by, dimension, view->by_count) :
				memchr(usual_grouping, dimension, sizeof(usual_grouping));
}

bool view_parse_by(struct view *view, const char *text, GError **error)
{
	g_auto(GStrv) words = text_split_names(text);
	enum dimension dimension;

	if (!*words)
		return parse_dimension("", &dimension, error);
	for (char **word = words; *word; word++) {
		if (!parse_dimension(*word, &dimension, error))
			return false;
		if (!memchr(view->by, dimension, view->by_count))
			view->by[view->by_count++] = dimension;
	}
	return true;
}

bool view_parse_where(struct view *view, const char *text, GError **error)
{
	const char *equals = strchr(text, '=');

	if (!equals)
		return fail_usage(error, "'%s' is not a filter; write it like file='*.db'", text);

	struct filter filter = { .negated = equals > text && equals[-1] == '!' };
	g_autofree char *name = g_ascii_strdown(text, equals - text - filter.negated);
	bool spaced = g_str_has_suffix(name, " ");

	if (!parse_dimension(g_strstrip(name), &filter.dimension, error))
		return false;
	filter.glob = g_strdup(equals + 1);
	/* A file's name may start or end with a space, so only "file = x" is trimmed. */
	if (spaced || filter.dimension != DIMENSION_FILE)
		g_strstrip(filter.glob);
	view->where = g_renew(struct filter, view->where, view->where_count + 1);
	view->where[view->where_count++] = filter;
	return true;
}

bool view_parse_sort(struct view *view, const char *text, GError **error)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));
	int column = find_name(column_names, COLUMN_COUNT, word);
	int dimension = find_name(dimension_names, DIMENSION_COUNT, word);

	if (column < 0 && dimension < 0)
		return refuse_name("column", column_names, COLUMN_COUNT, word, error);
	view->sort = (enum column)MAX(column, 0);
	view->sort_by_name = column < 0;
	view->sort_dimension = (enum dimension)MAX(dimension, 0);
	return true;
}

bool view_parse_bands(struct view *view, const char *text, GError **error)
{
	g_auto(GStrv) limits = g_strsplit(text, ",", -1);

	if (g_strv_length(limits) != 2)
		return fail_usage(error, "'%s' is not two limits; write it like 1ms,10ms", text);
	if (!parse_duration(limits[0], &view->fast_ns, error) ||
	    !parse_duration(limits[1], &view->slow_ns, error))
		return false;
	if (view->fast_ns > view->slow_ns || !view->slow_ns)
		return fail_usage(error, "the limits '%s' do not rise; write them like 1ms,10ms",
				  text);
	return true;
}

void view_clear(struct view *view)
{
	for (size_t i = 0; i < view->where_count; i++)
		g_free(view->where[i].glob);
	g_free(view->where);
	g_free(view->source_dir);
	*view = (struct view){};
}
