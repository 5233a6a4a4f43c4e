/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IOLAT_KMOD_FAULTS_H
#define IOLAT_KMOD_FAULTS_H

struct iolat_thread;

/* With interrupts off, whenever this CPU's iolat_running changes to @first. */
void iolat_faults_follow(struct iolat_thread *first);

#endif
