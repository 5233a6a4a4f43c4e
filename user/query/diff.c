// SPDX-License-Identifier: GPL-2.0-only
#include "query/diff.h"

#include "query/scan.h"

static void append_function(GString *key, const struct frame *frame)
{
	const char *offset = frame->flags & FRAME_UNNAMED ? strrchr(frame->function, '+') : nullptr;
	/* The compiler's clones, such as parse.isra.0 and "parse [clone .cold]", come and go. */
	static const char *const clones[] = { " [clone",    ".isra", ".part",
					      ".constprop", ".cold", ".lto_priv" };
	size_t length = offset ? (size_t)(offset - frame->function) : strlen(frame->function);

	for (size_t i = 0; i < G_N_ELEMENTS(clones); i++) {
		const char *clone = strstr(frame->function, clones[i]);

		length = clone ? MIN(length, (size_t)(clone - frame->function)) : length;
	}
	g_string_append_len(key, frame->function, (gssize)length);
}

static void append_without_numbers(GString *key, const char *text)
{
	for (; *text; text++)
		if (!g_ascii_isdigit(*text))
			g_string_append_c(key, *text);
}

/* A rebuild moves addresses and lines, and a new run has other PIDs, pipes and ports. */
static void append_loosely(GString *key, enum dimension dimension, const struct value *value,
			   const struct group *group)
{
	const struct stack *stack = value->stack ? value->stack : group->top_stack;
	const char *text = value->text ? value->text : "";

	if (dimension == DIMENSION_PID || dimension == DIMENSION_TID) {
		g_string_append(key, group->top_comm);
	} else if (dimension == DIMENSION_MODULE || (dimension == DIMENSION_SOURCE && *text)) {
		append_without_numbers(key, strrchr(text, '/') ?: text);
		if (dimension == DIMENSION_SOURCE && stack)
			append_function(key, stack->caller);
	} else if (dimension == DIMENSION_FILE) {
		append_without_numbers(key, text);
	} else if (dimension == DIMENSION_FUNCTION && stack) {
		append_function(key, stack->caller);
		if (stack->named_ancestor)
			append_function(key, stack->named_ancestor);
	} else if (dimension == DIMENSION_STACK && stack) {
		for (size_t i = 0; i < stack->count; i++)
			append_function(g_string_append_c(key, '<'), stack->frames[i]);
	} else {
		g_string_append(key, text);
	}
}

/* An address names the same function only within one build. */
static void append_exactly(GString *key, enum dimension dimension, const struct value *value,
			   const struct group *group)
{
	const struct frame *caller = group->top_stack ? group->top_stack->caller : nullptr;

	g_string_append(key, value->text ? value->text : "");
	if (caller && caller->build_id &&
	    (dimension == DIMENSION_SOURCE ||
	     (dimension == DIMENSION_FUNCTION && caller->flags & FRAME_UNNAMED)))
		g_string_append(key, caller->build_id);
	for (size_t i = 0; value->stack && i < value->stack->count; i++) {
		const struct frame *frame = value->stack->frames[i];

		g_string_append(key, frame->function);
		g_string_append_len(key, (const char *)&frame->source_line,
				    sizeof(frame->source_line));
	}
}

typedef void key_maker(GString *key, enum dimension dimension, const struct value *value,
		       const struct group *group);

static void make_key(GString *key, const struct view *view, const struct group *group,
		     key_maker *append)
{
	g_string_truncate(key, 0);
	g_string_append_c(key, (char)group->idle);
	for (size_t i = 0; i < view->by_count; i++) {
		append(key, view->by[i], group->key[i], group);
		g_string_append_c(key, 0);
	}
}

/* Rows with one key pair up in their order, the costliest first. */
static void pair_up(const struct view *view, GArray *changes, struct group_list after, bool *paired,
		    key_maker *append)
{
	g_autoptr(Dictionary) waiting = dictionary_new(sizeof(guint));
	g_autofree guint *next = g_new(guint, changes->len + 1);
	g_autoptr(GString) key = g_string_new(nullptr);

	for (guint number = changes->len; number; number--) {
		const struct change *change = &g_array_index(changes, struct change, number - 1);

		if (change->after)
			continue;
		make_key(key, view, change->before, append);

		guint *first = dictionary_at(waiting, key->str, key->len);

		next[number] = *first;
		*first = number;
	}
	for (size_t i = 0; i < after.count && waiting->count; i++) {
		if (paired[i])
			continue;
		make_key(key, view, &after.items[i], append);

		guint *first = dictionary_at(waiting, key->str, key->len);

		if (*first) {
			g_array_index(changes, struct change, *first - 1).after = &after.items[i];
			*first = next[*first];
			paired[i] = true;
		}
	}
}

int64_t change_in(const struct change *change, enum column column)
{
	return (int64_t)((change->after ? group_figure(change->after, column) : 0) -
			 (change->before ? group_figure(change->before, column) : 0));
}

static int largest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return change_row(a)->idle - change_row(b)->idle ?: compare(b->size, a->size);
}

struct change_list query_changes(struct query *before, struct query *after)
{
	struct query *owner = after ?: before;
	struct group_list old_rows = before ? query_rows(before) : (struct group_list){};
	struct group_list new_rows = after ? query_rows(after) : (struct group_list){};
	g_autofree bool *paired = g_new0(bool, new_rows.count);
	GArray *changes = array_of(struct change);
	struct change_list list;

	for_each_item(group, old_rows)
		g_array_append_vals(changes, &(struct change){ .before = group }, 1);
	pair_up(&owner->view, changes, new_rows, paired, append_exactly);
	pair_up(&owner->view, changes, new_rows, paired, append_loosely);
	for (size_t i = 0; i < new_rows.count; i++)
		if (!paired[i])
			g_array_append_vals(changes,
					    &(struct change){ .after = &new_rows.items[i] }, 1);
	for_each_record(struct change, change, changes) {
		int64_t difference = change_in(change, owner->view.sort);

		change->size = difference < 0 ? -(uint64_t)difference : (uint64_t)difference;
	}
	g_array_sort(changes, largest_first);
	keep_list(owner, list, changes);
	return list;
}

static int largest_shift_first(const void *left, const void *right)
{
	const struct hot_change *a = left, *b = right;

	return compare(less(b->after_ns, b->before_ns) + less(b->before_ns, b->after_ns),
		       less(a->after_ns, a->before_ns) + less(a->before_ns, a->after_ns));
}

struct hot_change_list query_hot_changes(struct query *before, struct query *after)
{
	struct hot_list sides[] = { query_hot_functions(before), query_hot_functions(after) };
	g_autoptr(Dictionary) functions = dictionary_new(0);
	g_autoptr(GString) key = g_string_new(nullptr);
	GArray *changes = array_of(struct hot_change);
	struct hot_change_list list;

	for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
		for_each_item(hot, sides[side]) {
			if (!hot->self_ns)
				break;
			g_string_assign(key, hot->kernel ? "k" : "u");
			append_function(key, hot->frame);

			struct hot_change *change =
				item_at(changes, dictionary_add(functions, key->str, key->len) - 1);

			if (!change->function) {
				change->function = arena_string(&after->arena, key->str + 1);
				change->module = hot->frame->module;
			}
			*(side ? &change->after_ns : &change->before_ns) += hot->self_ns;
		}
	}
	g_array_sort(changes, largest_shift_first);
	keep_list(after, list, changes);
	return list;
}
