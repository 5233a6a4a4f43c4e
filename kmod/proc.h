/* SPDX-License-Identifier: GPL-2.0-only */
/* /proc/iolat. */
#ifndef IOLAT_KMOD_PROC_H
#define IOLAT_KMOD_PROC_H

int iolat_proc_init(void);
void iolat_proc_exit(void);

#endif
