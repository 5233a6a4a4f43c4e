/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers, the cycle counter and the vDSO, for the architecture being built. */
#ifndef IOLAT_KMOD_ARCH_H
#define IOLAT_KMOD_ARCH_H

#include <linux/compat.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#include <asm/syscall.h>

#include "compat.h"
#include "iolat_abi.h"

static __always_inline unsigned int iolat_call_index(enum iolat_abi abi, unsigned int number)
{
	return abi * IOLAT_ABI_CALLS + min(number, IOLAT_ABI_CALLS - 1U);
}

#if defined(CONFIG_X86_64)
#include "arch_x86.h"
#elif defined(CONFIG_ARM64)
#include "arch_arm64.h"
#else
#error "iolat supports x86-64 and arm64"
#endif

#endif
