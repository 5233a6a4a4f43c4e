// SPDX-License-Identifier: GPL-2.0-only
#include "serve/family.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "query/rows.h"

constexpr size_t MAX_LABEL_BYTES = 200;

static uint64_t bound_ns(size_t index)
{
	static const uint64_t first_decade[] = { 1000, 2500, 5000 };
	uint64_t ns = first_decade[index % G_N_ELEMENTS(first_decade)];

	for (size_t decade = index / G_N_ELEMENTS(first_decade); decade; decade--)
		ns *= 10;
	return ns;
}

void histogram_add(struct histogram *histogram, const struct latencies *latencies)
{
	for (size_t i = 0; i < BOUNDS; i++)
		histogram->up_to[i] +=
			latencies->count - bands_of(latencies, 0, bound_ns(i) + 1).slow;
	histogram->count += latencies->count;
	histogram->total_ns += latencies->total_ns;
}

/* Of a long value both ends are kept: a path differs at its end, and a function at its start. */
static char *shorten(const char *value)
{
	size_t length = strlen(value), half = MAX_LABEL_BYTES / 2;

	if (length <= MAX_LABEL_BYTES)
		return g_strdup(value);
	return g_strdup_printf("%.*s…%s", (int)half, value, value + length - half);
}

void labels_add(GString *labels, const char *name, const char *value)
{
	if (!value || !*value)
		return;

	g_autofree char *shortened = shorten(value);
	g_autofree char *safe = text_for_terminal(shortened);

	g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
	for (const char *c = safe; *c; c++) {
		if (*c == '"' || *c == '\\')
			g_string_append_c(labels, '\\');
		g_string_append_c(labels, *c);
	}
	g_string_append_c(labels, '"');
}

void *totals_under(struct dictionary *sets, const GString *labels, size_t limit)
{
	if (sets->count >= limit && !dictionary_find(sets, labels->str, labels->len))
		return nullptr;
	return dictionary_at(sets, labels->str, labels->len);
}

/* Exact, and with no zeros at the end: the text of a bound is its identity. */
static struct figure seconds(uint64_t ns)
{
	struct figure figure;
	int length = snprintf(figure.text, sizeof(figure.text), "%" PRIu64 ".%09" PRIu64,
			      ns / NS_PER_S, ns % NS_PER_S);

	while (figure.text[length - 1] == '0')
		length--;
	figure.text[length - (figure.text[length - 1] == '.')] = '\0';
	return figure;
}

struct series {
	const char *name, *suffix, *labels;
	const char *extra_label,
		*extra_value; /* one more label, which needs no escaping, or null */
	bool in_seconds;
};

static void put_series(FILE *out, struct series series, uint64_t value)
{
	fputs(series.name, out);
	fputs(series.suffix, out);
	if (series.extra_label)
		fprintf(out, "{%s%s%s=\"%s\"}", series.labels, *series.labels ? "," : "",
			series.extra_label, series.extra_value);
	else if (*series.labels)
		fprintf(out, "{%s}", series.labels);
	if (series.in_seconds)
		fprintf(out, " %s\n", seconds(value).text);
	else
		fprintf(out, " %" PRIu64 "\n", value);
}

static void put_histogram(FILE *out, const char *name, const char *labels,
			  const struct histogram *histogram)
{
	for (size_t i = 0; i < BOUNDS; i++)
		put_series(
			out,
			(struct series){ name, "_bucket", labels, "le", seconds(bound_ns(i)).text },
			histogram->up_to[i]);
	put_series(out, (struct series){ name, "_bucket", labels, "le", "+Inf" }, histogram->count);
	put_series(out, (struct series){ name, "_sum", labels, .in_seconds = true },
		   histogram->total_ns);
	put_series(out, (struct series){ name, "_count", labels }, histogram->count);
}

static void put_set(FILE *out, const struct family *family, const char *labels, const void *field)
{
	struct series series = { family->name, "", labels, family->part_label,
				 .in_seconds = strstr(family->name, "_seconds") };
	const uint64_t *values = field;

	if (family->type == HISTOGRAM)
		put_histogram(out, family->name, labels, field);
	else if (!family->part_label)
		put_series(out, series, *values);
	for (size_t i = 0; i < family->part_count; i++) {
		series.extra_value = family->part_names[i];
		if (values[i] || !family->sparse)
			put_series(out, series, values[i]);
	}
}

void families_write(FILE *out, const struct family *families, const struct dictionary *sets)
{
	static const char *const type_names[] = { "counter", "gauge", "histogram" };

	for (const struct family *family = families; family->name; family++) {
		fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help,
			family->name, type_names[family->type]);
		for (uint32_t id = 1; id <= sets->count; id++)
			put_set(out, family, dictionary_key(sets, id),
				(const char *)dictionary_payload(sets, id) + family->offset);
	}
}
