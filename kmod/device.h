/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/iolat. */
#ifndef IOLAT_KMOD_DEVICE_H
#define IOLAT_KMOD_DEVICE_H

int iolat_device_init(void);
void iolat_device_exit(void);

#endif
