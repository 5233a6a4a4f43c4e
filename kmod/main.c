// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "device.h"
#include "history.h"
#include "netlink.h"
#include "proc.h"

static int __init iolat_init(void)
{
	int error = iolat_netlink_init();

	if (error)
		return error;
	error = iolat_proc_init();
	if (error)
		goto no_proc;
	error = iolat_device_init();
	if (!error)
		return 0;
	iolat_proc_exit();
no_proc:
	iolat_netlink_exit();
	return error;
}

/* Every watch holds the module through its open device, so none is left by now. */
static void __exit iolat_exit(void)
{
	iolat_device_exit();
	iolat_proc_exit();
	iolat_netlink_exit();
	iolat_history_clear();
}

module_init(iolat_init);
module_exit(iolat_exit);

MODULE_DESCRIPTION("Latency of system calls by caller, file and cause");
MODULE_LICENSE("GPL");
