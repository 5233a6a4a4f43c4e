/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a sealed epoch to the tool's buffer, as iolat_records.h describes. */
#ifndef IOLAT_KMOD_RECORDS_H
#define IOLAT_KMOD_RECORDS_H

#include <linux/xarray.h>

#include "notes.h"

struct iolat_writer {
	struct iolat_watch *watch;
	struct iolat_scratch *scratch;
	struct xarray symbols; /* by address: the IDs of kernel functions that the tool has */
	u32 symbol_count;

	u32 serial, last_id;
	void __user *at, *end;
	int error;
	struct iolat_bucket buckets[IOLAT_BUCKETS];
};

void iolat_writer_init(struct iolat_writer *writer, struct iolat_watch *watch,
		       struct iolat_scratch *scratch);
void iolat_writer_destroy(struct iolat_writer *writer);

/* At least as many bytes as iolat_records_write() then needs. */
u64 iolat_records_size(struct iolat_epoch *epoch, const struct iolat_notes *notes);

/* Also gives the events the IDs of their files and stacks. */
int iolat_records_write(struct iolat_writer *writer, struct iolat_epoch *epoch,
			struct iolat_notes *notes, struct llist_node *events,
			struct iolat_read *read);

#endif
