// SPDX-License-Identifier: GPL-2.0-only
#include "render/json_writer.h"

#include "base/text.h"

constexpr size_t BUFFER_BYTES = 64 << 10;
constexpr int LINED_DEPTH = 2;

struct json_writer json_begin(FILE *out)
{
	return (struct json_writer){ out, g_string_new(nullptr) };
}

static void flush(struct json_writer *json)
{
	fwrite(json->text->str, 1, json->text->len, json->out);
	g_string_truncate(json->text, 0);
}

void json_end(struct json_writer *json)
{
	g_string_append_c(json->text, '\n');
	flush(json);
	g_string_free(json->text, true);
}

static bool needs_escape(gunichar c)
{
	return c < ' ' || c == '"' || c == '\\' || (c >= 0x7f && c < 0xa0);
}

static void append_string(GString *text, const char *raw)
{
	const char *end = raw;

	while ((guchar)*end < 0x7f && !needs_escape((guchar)*end))
		end++;
	g_string_append_c(text, '"');
	g_string_append_len(text, raw, end - raw);

	g_autofree char *rest = *end ? text_utf8(end) : nullptr;

	for (const char *p = rest; p && *p; p = g_utf8_next_char(p)) {
		gunichar c = g_utf8_get_char(p);

		if (needs_escape(c))
			g_string_append_printf(text, c == '"' || c == '\\' ? "\\%c" : "\\u%04x", c);
		else
			g_string_append_unichar(text, c);
	}
	g_string_append_c(text, '"');
}

static void start_member(struct json_writer *json, const char *key)
{
	if (json->out && json->text->len > BUFFER_BYTES)
		flush(json);
	if (json->has_member)
		g_string_append_c(json->text, ',');
	if (json->out && json->depth && json->depth <= LINED_DEPTH)
		g_string_append_len(json->text, "\n    ", 1 + 2 * json->depth);
	else if (json->has_member)
		g_string_append_c(json->text, ' ');
	if (key) {
		append_string(json->text, key);
		g_string_append_c(json->text, ':');
		g_string_append_c(json->text, ' ');
	}
	json->has_member = true;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
	start_member(json, key);
	g_string_append_c(json->text, bracket);
	json->depth++;
	json->has_member = false;
}

void json_close(struct json_writer *json, char bracket)
{
	json->depth--;
	if (json->out && json->has_member && json->depth < LINED_DEPTH)
		g_string_append_len(json->text, "\n  ", 1 + 2 * json->depth);
	g_string_append_c(json->text, bracket);
	json->has_member = true;
}

void json_verbatim(struct json_writer *json, const char *key, const char *value)
{
	start_member(json, key);
	g_string_append(json->text, value);
}

void json_text(struct json_writer *json, const char *key, const char *raw)
{
	json_verbatim(json, key, raw ? "" : "null");
	if (raw)
		append_string(json->text, raw);
}

static void write_number(struct json_writer *json, const char *key, uint64_t size, bool negative)
{
	char digits[24], *start = digits + sizeof(digits);

	*--start = 0;
	do
		*--start = (char)('0' + size % 10);
	while (size /= 10);
	if (negative)
		*--start = '-';
	json_verbatim(json, key, start);
}

void json_count(struct json_writer *json, const char *key, uint64_t value)
{
	write_number(json, key, value, false);
}

void json_signed(struct json_writer *json, const char *key, int64_t value)
{
	write_number(json, key, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

void json_fraction(struct json_writer *json, const char *key, double value)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];

	json_verbatim(json, key, g_ascii_formatd(digits, sizeof(digits), "%.6g", value));
}

void json_flag(struct json_writer *json, const char *key, bool value)
{
	json_verbatim(json, key, value ? "true" : "false");
}
