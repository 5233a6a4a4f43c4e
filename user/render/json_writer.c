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

/* GString's own functions cost more than the few bytes that each call here adds. */
static char *reserve(GString *text, size_t room)
{
	size_t length = text->len;

	if (length + room >= text->allocated_len)
		g_string_truncate(g_string_set_size(text, length + room), length);
	return text->str + length;
}

static void end_at(GString *text, char *end)
{
	*end = 0;
	text->len = (size_t)(end - text->str);
}

static void append_escaped(GString *text, const char *raw)
{
	g_autofree char *valid = text_utf8(raw);

	for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
		gunichar c = g_utf8_get_char(p);

		if (c == '"' || c == '\\')
			g_string_append_printf(text, "\\%c", c);
		else if (g_unichar_iscntrl(c))
			g_string_append_printf(text, "\\u%04x", c);
		else
			g_string_append_unichar(text, c);
	}
}

static void append_string(GString *text, const char *raw)
{
	char *out = reserve(text, strlen(raw) + 1);

	*out++ = '"';
	while (*raw >= ' ' && *raw <= '~' && *raw != '"' && *raw != '\\')
		*out++ = *raw++;
	end_at(text, out);
	if (*raw)
		append_escaped(text, raw);
	g_string_append_c(text, '"');
}

/* Returns where the value goes, with @room for it. */
static char *start_member(struct json_writer *json, const char *key, size_t room)
{
	if (json->out && json->text->len > BUFFER_BYTES)
		flush(json);

	size_t key_length = key ? strlen(key) : 0;
	char *out = reserve(json->text, sizeof(",\n    \"\": ") + key_length + room);

	if (json->has_member)
		*out++ = ',';
	if (json->out && json->depth && json->depth <= LINED_DEPTH)
		out = mempcpy(out, "\n    ", 1 + 2 * (size_t)json->depth);
	else if (json->has_member)
		*out++ = ' ';
	if (key) {
		*out++ = '"';
		out = mempcpy(mempcpy(out, key, key_length), "\": ", 3);
	}
	json->has_member = true;
	return out;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
	end_at(json->text, mempcpy(start_member(json, key, 1), &bracket, 1));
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
	size_t length = strlen(value);

	end_at(json->text, mempcpy(start_member(json, key, length), value, length));
}

void json_text(struct json_writer *json, const char *key, const char *raw)
{
	json_verbatim(json, key, raw ? "" : "null");
	if (raw)
		append_string(json->text, raw);
}

static void write_number(struct json_writer *json, const char *key, uint64_t size, bool negative)
{
	char digits[24], *end = digits + sizeof(digits), *start = end;

	do
		*--start = (char)('0' + size % 10);
	while (size /= 10);
	if (negative)
		*--start = '-';
	end_at(json->text,
	       mempcpy(start_member(json, key, sizeof(digits)), start, (size_t)(end - start)));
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
