// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>

unsigned long feature(unsigned long address)
{
	return ptrauth_strip_user_insn_pac(address);
}
