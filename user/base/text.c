// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"

static bool is_harmless(gunichar c)
{
	GUnicodeType type = g_unichar_type(c);

	return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
	       type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_utf8(const char *raw)
{
	GString *text = g_string_new(nullptr);
	const char *end;

	for (; !g_utf8_validate(raw, -1, &end); raw = end + 1) {
		g_string_append_len(text, raw, end - raw);
		g_string_append_printf(text, "\\x%02x", (guchar)*end);
	}
	return g_string_free(g_string_append(text, raw), false);
}

char *text_for_terminal(const char *raw)
{
	g_autofree char *valid = text_utf8(raw);
	GString *text = g_string_new(nullptr);

	for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
		gunichar c = g_utf8_get_char(p);

		if (is_harmless(c))
			g_string_append_unichar(text, c);
		else if (c == '\n' || c == '\t')
			g_string_append(text, c == '\n' ? "\\n" : "\\t");
		else
			g_string_append_printf(text, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
	}
	return g_string_free(text, false);
}

static size_t width_at(const char *p)
{
	gunichar c = g_utf8_get_char(p);

	if (c < 0x80)
		return 1;
	return g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
}

size_t text_width(const char *safe)
{
	size_t width = 0;

	for (; *safe; safe = g_utf8_next_char(safe))
		width += width_at(safe);
	return width;
}

char *text_fit(const char *safe, size_t width, enum cut cut)
{
	size_t whole = text_width(safe);
	const char *p = safe;

	if (whole <= width || !width)
		return g_strdup(width ? safe : "");
	if (cut == CUT_START) {
		for (; whole >= width; p = g_utf8_next_char(p))
			whole -= width_at(p);
		return g_strconcat("…", p, nullptr);
	}
	for (size_t used = 0; used + width_at(p) < width; p = g_utf8_next_char(p))
		used += width_at(p);
	return g_strdup_printf("%.*s…", (int)(p - safe), safe);
}

char **text_split_names(const char *list)
{
	g_autofree char *lower = g_ascii_strdown(list, -1);
	g_auto(GStrv) parts = g_strsplit_set(lower, ", \t\n", -1);
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (char **part = parts; *part; part++)
		if (**part)
			g_strv_builder_add(names, *part);
	return g_strv_builder_end(names);
}
