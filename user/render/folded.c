// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks: a line for each path in the call tree, with its own time in nanoseconds. */
#include <inttypes.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "query/paths.h"
#include "query/profile.h"
#include "render/render.h"

struct writer {
	FILE *out;
	GString *path;
	struct dictionary *labels;
};

/*
 * Readers split a line at semicolons, and skip it if it starts with #. They take a number before
 * the weight for a second weight, and trim the spaces around a name.
 */
static char *make_label(const struct tree_node *node)
{
	g_autofree char *call = node->kind == NODE_CALL ? call_label(node->name) : nullptr;
	g_autofree char *safe = text_for_terminal(call ?: node->name);
	GString *label = g_string_new(*safe ? "" : "[unknown]");

	for (const char *c = safe; *c; c++) {
		bool misread = *c == ';' || (c == safe && strchr("# ", *c)) ||
			       (*c == ' ' && !c[1 + strspn(c + 1, "0123456789.")]);

		g_string_append_printf(label, misread ? "\\x%02x" : "%c", *c);
	}
	if (node->kind == NODE_KERNEL)
		g_string_append(label, "_[k]");
	return g_string_free(label, false);
}

static const char *label_of(struct writer *writer, const struct tree_node *node)
{
	uintptr_t key[] = { (uintptr_t)node->name, node->kind };
	char **label = dictionary_at(writer->labels, key, sizeof(key));

	if (!*label)
		*label = arena_adopt(&writer->labels->arena, make_label(node));
	return *label;
}

static void put_children(struct writer *writer, const struct tree_node *parent)
{
	GString *path = writer->path;
	size_t length = path->len;

	for (auto node = parent->first_child; node; node = node->next_sibling) {
		g_string_append(path, label_of(writer, node));
		if (node->self_ns)
			fprintf(writer->out, "%s %" PRIu64 "\n", path->str, node->self_ns);
		g_string_append_c(path, ';');
		put_children(writer, node);
		g_string_truncate(path, length);
	}
}

bool render_folded(FILE *out, struct query *query, GError **error)
{
	unsigned int direction = query_view(query)->bottom_up ? TREE_BOTTOM_UP : 0;
	g_autoptr(GString) path = g_string_new(nullptr);
	g_autoptr(Dictionary) labels = dictionary_new(sizeof(char *));

	put_children(&(struct writer){ out, path, labels },
		     query_tree(query, TREE_DEFAULT | TREE_IDLE | direction));
	return true;
}
