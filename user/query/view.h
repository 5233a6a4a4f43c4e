/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user asked to see: the VIEW options. A zeroed view is the default one. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum dimension : uint8_t {
	DIMENSION_HOST,
	DIMENSION_PID,
	DIMENSION_TID,
	DIMENSION_COMM,
	DIMENSION_CGROUP,
	DIMENSION_SYSCALL,
	DIMENSION_CLASS,
	DIMENSION_REQUEST,
	DIMENSION_ERROR,
	DIMENSION_FUNCTION,
	DIMENSION_SOURCE,
	DIMENSION_MODULE,
	DIMENSION_STACK,
	DIMENSION_FILE,
	DIMENSION_DEVICE,
	DIMENSION_INTERVAL,
	DIMENSION_COUNT,
};

extern const char *const dimension_names[DIMENSION_COUNT];
extern const enum dimension usual_grouping[3];

/* The figures of a row, in the order and under the names that JSON gives them. */
enum column : uint8_t {
	COLUMN_TOTAL,
	COLUMN_CALLS,
	COLUMN_ERRORS,
	COLUMN_BYTES,
	COLUMN_AVERAGE,
	COLUMN_MIN,
	COLUMN_MAX,
	COLUMN_P50,
	COLUMN_P90,
	COLUMN_P99,
	COLUMN_P999,
	COLUMN_CPU,
	COLUMN_RUNQUEUE,
	COLUMN_IO_WAIT,
	COLUMN_SLEEP,
	COLUMN_SLOW,
	COLUMN_COUNT,
};

extern const char *const column_names[COLUMN_COUNT];

struct filter {
	enum dimension dimension;
	bool negated;
	char *glob;
};

struct view {
	enum dimension by[DIMENSION_COUNT];
	size_t by_count; /* zero: function, syscall, file */
	bool by_default; /* in query_view(): that is where by came from */

	/* Filters on one dimension are alternatives. All dimensions and all negations must hold. */
	struct filter *where;
	size_t where_count;
	uint64_t from_ns, to_ns; /* to_ns zero: the end */

	enum column sort;  /* largest first... */
	bool sort_by_name; /* ...or by sort_dimension, in alphabetical order */
	enum dimension sort_dimension;
	bool reversed;
	size_t top; /* zero: every row, though text shows only its first few */

	bool histogram;
	bool top_down, bottom_up;  /* the call trees, in text and JSON */
	uint64_t fast_ns, slow_ns; /* the bands' limits; slow_ns zero: from the watch's --slow */
	char *source_dir;
};

/* Each takes an option's text as typed. A failure is a usage error. */
[[nodiscard]] bool view_parse_by(struct view *view, const char *text, GError **error);
[[nodiscard]] bool view_parse_where(struct view *view, const char *text, GError **error);
[[nodiscard]] bool view_parse_sort(struct view *view, const char *text, GError **error);
[[nodiscard]] bool view_parse_bands(struct view *view, const char *text, GError **error);

bool view_groups_by(const struct view *view, enum dimension dimension);
void view_clear(struct view *view);
