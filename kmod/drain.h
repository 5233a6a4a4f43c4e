/* SPDX-License-Identifier: GPL-2.0-only */
/* Handing an interval to the tool. All but the first two need the watch's mutex. */
#ifndef IOLAT_KMOD_DRAIN_H
#define IOLAT_KMOD_DRAIN_H

#include "watch.h"

struct iolat_drain *iolat_drain_new(struct iolat_watch *watch);
void iolat_drain_free(struct iolat_drain *drain);

int iolat_drain_seal(struct iolat_drain *drain, struct iolat_seal *seal);
int iolat_drain_read(struct iolat_drain *drain, struct iolat_read *read);
/* The next slow event, NULL after the last, or an error if the interval has not been read. */
const struct iolat_event *iolat_drain_next_event(struct iolat_drain *drain);
int iolat_drain_release(struct iolat_drain *drain);

/* The epoch that is sealed and not yet released, or NULL. */
struct iolat_epoch *iolat_drain_sealed(struct iolat_drain *drain);

#endif
