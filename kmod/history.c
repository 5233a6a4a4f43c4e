// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "history.h"

#define MOST_WATCHES 8
#define MOST_HISTORY_BYTES SZ_8M

LIST_HEAD(iolat_history);

static void forget(struct iolat_finished *finished)
{
	list_del(&finished->link);
	iolat_summary_free(finished->summary);
	kfree(finished);
}

void iolat_history_add(const struct iolat_status *status, struct iolat_summary *summary)
{
	struct iolat_finished *finished = kmalloc(sizeof(*finished), GFP_KERNEL), *earlier;
	size_t room = MOST_HISTORY_BYTES, count = 0;

	if (!finished) {
		iolat_summary_free(summary);
		return;
	}
	finished->status = *status;
	finished->summary = summary;
	list_add_tail(&finished->link, &iolat_history);

	/* The newest keep the most detail. */
	list_for_each_entry_safe_reverse(finished, earlier, &iolat_history, link) {
		if (++count > MOST_WATCHES) {
			forget(finished);
			continue;
		}
		if (count == 1 || iolat_summary_bytes(finished->summary) > room)
			iolat_summary_shrink(finished->summary, room);
		room -= min(room, iolat_summary_bytes(finished->summary));
	}
}

void iolat_history_clear(void)
{
	struct iolat_finished *finished, *next;

	list_for_each_entry_safe(finished, next, &iolat_history, link)
		forget(finished);
}
