// SPDX-License-Identifier: GPL-2.0-only
/* Hot functions and the call trees. */
#include "query/profile.h"
#include "query/verdict.h"
#include "render/text_sections.h"

void text_hot_functions(struct text_page *page, GHashTable *unnamed)
{
	struct hot_list hot = query_hot_functions(page->query);
	enum verdict_kind verdict = query_verdict(page->query)->kind;
	size_t limit =
		text_limit(page, verdict == VERDICT_CPU || verdict == VERDICT_STARVED ? 6 : 4);
	g_autoptr(TextTable) table = text_table_new();

	text_figure_columns(table, "SELF % TOTAL");
	text_column(table, "HOT FUNCTION", TEXT_NAME);
	text_column(table, "MODULE", TEXT_PATH);
	for_each_item(function, hot) {
		if (!limit-- || !function->self_ns)
			break;
		text_duration_cell(table, function->self_ns);
		text_share_cell(table, function->self_ns, query_busy_ns(page->query));
		text_duration_cell(table, function->total_ns);
		text_cell(table, function->frame->function);
		text_cell(table, function->frame->module);
		note_unnamed(unnamed, function->frame);
	}
	text_table_print(table, page);
}

struct tree_listing {
	struct text_table *table;
	uint64_t whole_ns, least_ns;
};

/* A chain with no branch keeps its indent, so that deep stacks stay on the page. */
static void list_nodes(const struct tree_listing *listing, const struct tree_node *first,
		       int indent)
{
	bool branches =
		first && first->next_sibling && first->next_sibling->total_ns >= listing->least_ns;

	for (auto node = first; node && node->total_ns >= listing->least_ns;
	     node = node->next_sibling) {
		text_duration_cell(listing->table, node->total_ns);
		text_share_cell(listing->table, node->total_ns, listing->whole_ns);
		text_cell(listing->table, node->self_ns ? format_duration(node->self_ns).text : "");
		text_cell(listing->table, node->calls ? format_count(node->calls).text : "");
		text_cellf(listing->table, "%*s%s%s%s", MIN(indent, 40), "", branches ? "+ " : "",
			   node->name,
			   node->kind == NODE_CALL   ? " [call]" :
			   node->kind == NODE_KERNEL ? " [kernel]" :
						       "");
		list_nodes(listing, node->first_child, indent + 2 * branches);
	}
}

void text_tree(struct text_page *page, bool bottom_up)
{
	const struct tree_node *root =
		query_tree(page->query, TREE_DEFAULT | (bottom_up ? TREE_BOTTOM_UP : 0));
	g_autoptr(TextTable) table = text_table_new();
	struct tree_listing listing = { table, root->total_ns,
					root->total_ns / text_limit(page, 100) };

	text_figure_columns(table, "TOTAL % SELF CALLS");
	text_column(table, bottom_up ? "BOTTOM-UP" : "TOP-DOWN", TEXT_FILLER);
	list_nodes(&listing, root->first_child, 0);
	text_table_print(table, page);
}
