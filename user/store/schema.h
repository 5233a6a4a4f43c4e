/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes each record's fields once, for saving, loading, checking and copying it. */
#pragma once

#include "store/records.h"

/* docs/recordings.md describes this version. Any change to what is saved needs a new one. */
constexpr uint32_t FORMAT_VERSION = 1;
constexpr uint32_t APPLICATION_ID = 0x494f4c54; /* IOLT */

enum field_type : uint8_t {
	FIELD_NAME,
	FIELD_FRAME,
	FIELD_STACK,
	FIELD_ACTOR,
	FIELD_COUNT, /* never negative */
	FIELD_BITS,  /* any value */
	FIELD_PACKED,
};

/* The first field types are references, each to the dictionary of that index in the catalog. */
constexpr int DICTIONARIES = FIELD_ACTOR + 1;

struct field {
	const char *name;
	uint16_t offset, size;
	enum field_type type;
	bool required;	/* a reference that cannot be none */
	uint16_t limit; /* if not zero, counts and packed indexes are below it */
};

struct table {
	const char *name;
	const char *first_column; /* a number that the record does not hold, or null */
	size_t record_size;
	size_t key_size; /* records in an interval that start with the same bytes can be added up */
	const struct field *fields; /* the last has no name */
};

enum table_id : uint8_t {
	/* Kept per interval. */
	TABLE_CALLS,
	TABLE_SAMPLES,
	TABLE_SPANS,
	TABLE_DEVICES,
	/* Kept per recording. */
	TABLE_EVENTS,
	TABLE_REQUESTS,
	TABLE_LOST,
	TABLE_PROCESSES,
	TABLE_PROGRESS,
	TABLE_WATCH,
	TABLE_INTERVALS,
	/* The catalog, but for names and stacks, whose sizes vary. */
	TABLE_FRAMES,
	TABLE_ACTORS,
	TABLE_COUNT,
};

constexpr int INTERVAL_TABLES = TABLE_DEVICES + 1;

extern const struct table tables[TABLE_COUNT];

int64_t field_get(const struct field *field, const void *record);
void field_set(const struct field *field, void *record, int64_t value);

static inline const char **field_packed(const struct field *field, const void *record)
{
	return (const char **)((char *)record + field->offset);
}

/* "a, b, c", with the first column if it has one. Allocated. */
char *table_columns(const struct table *table);
/* The statements that create every table. Allocated. */
char *schema_text(void);
