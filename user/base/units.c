// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"

struct unit {
	const char *spellings; /* each between spaces */
	uint64_t factor;
};

static const struct unit time_units[] = {
	{ " ns nsec nanosecond nanoseconds ", 1 },
	{ " us µs μs usec microsecond microseconds ", NS_PER_US },
	{ " ms msec millisecond milliseconds ", NS_PER_MS },
	{ "  s sec secs second seconds ", NS_PER_S },
	{ " m min mins minute minutes ", 60 * NS_PER_S },
	{ " h hr hrs hour hours ", 3600 * NS_PER_S },
	{ " d day days ", 86400 * NS_PER_S },
	{},
};

static const struct unit size_units[] = {
	{ "  b byte bytes ", 1 },     { " k kb kib ", 1ULL << 10 }, { " m mb mib ", 1ULL << 20 },
	{ " g gb gib ", 1ULL << 30 }, { " t tb tib ", 1ULL << 40 }, {},
};

/* Two spaces in a row among a unit's spellings make it the unit of a bare number. */
static uint64_t find_factor(const struct unit *units, const char *word, size_t length)
{
	g_autofree char *lower = g_ascii_strdown(word, (gssize)length);
	g_autofree char *padded = g_strconcat(" ", lower, " ", nullptr);

	for (; units->spellings; units++)
		if (strstr(units->spellings, padded))
			return units->factor;
	return 0;
}

/* Adds up terms such as "1m 30s". Only a lone term may go without a unit. */
static bool parse_quantity(const char *text, const struct unit *units, uint64_t *result)
{
	static const char numeric[] = "0123456789.";
	double sum = 0;
	int terms = 0;

	for (text += strspn(text, " \t"); *text; text += strspn(text, " \t"), terms++) {
		size_t length = strspn(text, numeric);
		g_autofree char *digits = g_strndup(text, length);
		char *end;
		double number = g_ascii_strtod(digits, &end);

		if (!length || *end)
			return false;
		text += length + strspn(text + length, " \t");
		length = strcspn(text, "0123456789. \t");

		uint64_t factor = find_factor(units, text, length);

		if (!factor || (!length && (terms || *text)))
			return false;
		sum += number * (double)factor;
		text += length;
	}
	if (!terms || sum >= 0x1p62)
		return false;
	/* Zero has meanings of its own, so nothing rounds down to it. */
	*result = sum > 0 && sum < 1 ? 1 : (uint64_t)llround(sum);
	return true;
}

bool parse_duration(const char *text, uint64_t *ns, GError **error)
{
	return parse_quantity(text, time_units, ns) ||
	       fail_usage(error, "'%s' is not a duration; write it like 250us, 10ms, 1.5s or 2m",
			  text);
}

bool parse_size(const char *text, uint64_t *bytes, GError **error)
{
	return parse_quantity(text, size_units, bytes) ||
	       fail_usage(error, "'%s' is not a size; write it like 512K, 64M or 1G", text);
}

static struct figure format_number(double number, int decimals, const char *gap, const char *unit)
{
	struct figure figure;

	g_snprintf(figure.text, sizeof(figure.text), "%.*f%s%s", decimals, number, gap, unit);
	return figure;
}

static struct figure format_time(uint64_t ns, const char *gap)
{
	double value = (double)ns;

	if (ns < NS_PER_US)
		return format_number(value, 0, gap, ns ? "ns" : "s");
	if (value < 999.5e3)
		return format_number(value / 1e3, value < 9.95e3, gap, "us");
	if (value < 999.5e6)
		return format_number(value / 1e6, value < 9.95e6, gap, "ms");
	if (value < 9999.5e9)
		return format_number(value / 1e9, (value < 9.995e9) + (value < 99.95e9), gap, "s");
	return format_number(value / 3600e9, value < 99.95 * 3600e9, gap, "h");
}

struct figure format_duration(uint64_t ns)
{
	return format_time(ns, "");
}

struct figure format_duration_spaced(uint64_t ns)
{
	return format_time(ns, " ");
}

struct figure format_instant(uint64_t ns)
{
	return format_number((double)ns / 1e9, 3, " ", "s");
}

struct figure format_size(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= 1023.5; unit++)
		value /= 1024;
	return format_number(value, unit && value < 9.95, " ", units[unit]);
}

struct figure format_count(uint64_t count)
{
	struct figure figure = {};
	char digits[24], *out = figure.text;
	int length = g_snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return figure;
}
