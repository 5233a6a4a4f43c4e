/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a recording into other contents, which gain only the catalog entries that it uses. */
#pragma once

#include "store/contents.h"

/* Any member may be null. */
struct copy_edits {
	/* May change a record, still in the source's terms, or return false to leave it out. */
	bool (*edit_record)(enum table_id table, void *record, void *data);
	void *data;
	bool add_up; /* the records of an interval whose keys the edits have made equal */
	/* By the source's frame: null, or the frames (ref, in the source too) that replace it. */
	GArray *const *frames;
};

struct part *copy_part(struct contents *to, const struct contents *from, const struct part *part,
		       struct copy_edits edits);
