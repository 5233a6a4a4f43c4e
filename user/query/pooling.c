// SPDX-License-Identifier: GPL-2.0-only
#include "query/gathering.h"

/* A file with less than this share of its caller's time is pooled. */
constexpr uint64_t OWN_ROW_DIVISOR = 10;

/* The rows that differ only in their file. */
struct caller {
	uint64_t total_ns;
	size_t files, small_files;
	struct gathering *pool;
};

void query_pool_files(struct query *query)
{
	query->pool_files = view_groups_by(&query->view, DIMENSION_FILE);
}

static size_t file_position(const struct view *view)
{
	return (size_t)((const enum dimension *)memchr(view->by, DIMENSION_FILE, view->by_count) -
			view->by);
}

static struct caller **find_callers(const struct view *view, const struct dictionary *gatherings,
				    struct dictionary *callers)
{
	struct caller **found = g_new(struct caller *, gatherings->count + 1);
	size_t file = file_position(view), size = view->by_count * sizeof(void *);
	const void *key[DIMENSION_COUNT] = {};

	for (uint32_t id = 1; id <= gatherings->count; id++) {
		const void *const *values = dictionary_key(gatherings, id);
		bool same = id > 1;

		for (size_t i = 0; i < view->by_count; i++) {
			same &= i == file || key[i] == values[i];
			key[i] = i == file ? nullptr : values[i];
		}
		found[id] = same ? found[id - 1] : dictionary_at(callers, key, size);
		found[id]->total_ns +=
			((struct gathering *)dictionary_payload(gatherings, id))->total_ns;
		found[id]->files++;
	}
	return found;
}

static bool is_small(const struct gathering *gathering, const struct caller *caller)
{
	return gathering->total_ns < caller->total_ns / OWN_ROW_DIVISOR;
}

static struct gathering *new_pool(struct query *query, struct dictionary *gatherings, uint32_t like,
				  const struct caller *caller)
{
	struct value *name = arena_new(&query->arena, struct value, 1);
	size_t size = gatherings->entries[like].size;
	const void *key[DIMENSION_COUNT];

	name->text = arena_adopt(&query->arena, g_strconcat(format_count(caller->small_files).text,
							    " files", nullptr));
	memcpy(key, dictionary_key(gatherings, like), size);
	key[file_position(&query->view)] = name;
	return dictionary_at(gatherings, key, size);
}

void pool_files(struct query *query, struct dictionary *gatherings)
{
	g_autoptr(Dictionary) callers = dictionary_new(sizeof(struct caller));
	g_autofree struct caller **found = find_callers(&query->view, gatherings, callers);
	uint32_t count = gatherings->count;

	for (uint32_t id = 1; id <= count; id++)
		found[id]->small_files += is_small(dictionary_payload(gatherings, id), found[id]);
	for (uint32_t id = 1; id <= count; id++) {
		struct gathering *gathering = dictionary_payload(gatherings, id);
		struct caller *caller = found[id];

		if (caller->small_files < 3 || !is_small(gathering, caller))
			continue;
		if (!caller->pool)
			caller->pool = new_pool(query, gatherings, id, caller);
		while (gathering->members) {
			struct member *member = gathering->members;

			gathering->members = member->next;
			gathering_add(caller->pool, member);
		}
	}
}
