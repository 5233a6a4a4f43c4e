/* SPDX-License-Identifier: GPL-2.0-only */
/* The summaries of the last finished watches. All of this needs iolat_watches_mutex. */
#ifndef IOLAT_KMOD_HISTORY_H
#define IOLAT_KMOD_HISTORY_H

#include "summary.h"

struct iolat_finished {
	struct list_head link;
	struct iolat_status status;
	struct iolat_summary *summary;
};

/* Oldest first. */
extern struct list_head iolat_history;

/* Takes over @summary. */
void iolat_history_add(const struct iolat_status *status, struct iolat_summary *summary);
void iolat_history_clear(void);

#endif
