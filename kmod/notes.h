/* SPDX-License-Identifier: GPL-2.0-only */
/* What a drain says about threads and processes, taken down at the moment that it seals. */
#ifndef IOLAT_KMOD_NOTES_H
#define IOLAT_KMOD_NOTES_H

#include "events.h"
#include "scratch.h"

struct iolat_note {
	struct list_head link;
	enum iolat_record_type type;
	u32 size; /* of the body */
	/* A record's body, or for a call in progress a struct iolat_pending_event with clones. */
	u64 body[];
};

struct iolat_notes {
	struct list_head list;
	struct iolat_watch *watch;
	struct iolat_scratch *scratch;
	u64 now;
	bool final;
};

/* All need the watch's mutex. Each frees the threads or processes that it is the last to note. */
void iolat_note_threads(struct iolat_notes *notes);
void iolat_note_processes(struct iolat_notes *notes);
void iolat_notes_free(struct iolat_notes *notes);

/* For a tool that has stopped draining: frees all that has ended, and counts it as lost. */
void iolat_drop_ended(struct iolat_watch *watch);

#endif
