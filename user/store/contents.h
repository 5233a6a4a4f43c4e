/* SPDX-License-Identifier: GPL-2.0-only */
/* A store's contents in memory: what the writer fills, files keep and queries read. */
#pragma once

#include "base/dictionary.h"
#include "base/frame.h"
#include "store/schema.h"
#include "store/store.h"

/* The totals of one interval. It is counted by reference, and does not change once it has ended. */
struct slice {
	struct interval_record interval;
	GArray *records[INTERVAL_TABLES];
	struct arena packed;
};

/* One recording. */
struct part {
	struct watch_record watch;
	GPtrArray *slices; /* by start */
	GArray *events, *requests, *lost;
	GHashTable *processes; /* struct process_record, by serial */
	GHashTable *progress;  /* struct event_record, by thread serial */
	struct arena packed;
};

/* Counted by reference. The catalog only grows: to shed entries, the store takes a fresh copy. */
typedef struct contents {
	struct dictionary *catalog[DICTIONARIES];
	GPtrArray *parts;
} Contents;

struct store {
	struct contents *contents;
	bool live; /* it belongs to a writer */
};

#define for_each_record(type, record, array)       \
	for (type *record = (type *)(array)->data; \
	     record && record < (type *)(array)->data + (array)->len; record++)

struct contents *contents_new(void);
void contents_unref(struct contents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contents, contents_unref)

struct part *contents_add_part(struct contents *contents);
/* What the catalog and the single events' waits take, used or not. */
size_t contents_bytes(const struct contents *contents);

/* Null gives zero. */
ref contents_add_name(struct contents *contents, const char *name);
ref contents_add_frame(struct contents *contents, const struct frame *frame);
ref contents_add_stack(struct contents *contents, const ref *frames, size_t count, bool complete);
struct frame contents_frame(const struct contents *contents, ref frame);

static inline const char *contents_name(const struct contents *contents, ref name)
{
	return dictionary_key(contents->catalog[FIELD_NAME], name);
}

static inline const struct actor_record *contents_actor(const struct contents *contents, ref actor)
{
	return dictionary_key(contents->catalog[FIELD_ACTOR], actor);
}

static inline const struct stack_record *contents_stack(const struct contents *contents, ref stack,
							size_t *count)
{
	*count = contents->catalog[FIELD_STACK]->entries[stack].size / sizeof(ref) - 1;
	return dictionary_key(contents->catalog[FIELD_STACK], stack);
}

/* Keeps a copy of a record of any table that is kept per recording, intervals apart. */
void part_put(struct contents *contents, struct part *part, enum table_id table,
	      const void *record);
void part_add_lost(struct contents *contents, struct part *part, const char *kind, uint64_t count);

struct slice *slice_new(struct interval_record interval);
void slice_unref(void *slice);
size_t slice_rows(const struct slice *slice);
/* A new slice that spans @count of them, with one record for each key. */
struct slice *slice_merge(struct slice *const *slices, size_t count, uint64_t id);
/* The same for the calls alone, and with no files: usually a small part of their number. */
struct slice *slice_digest(struct slice *const *slices, size_t count);
