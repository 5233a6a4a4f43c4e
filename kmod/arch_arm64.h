/* SPDX-License-Identifier: GPL-2.0-only */
/* arm64. Include arch.h. */
#ifndef IOLAT_KMOD_ARCH_ARM64_H
#define IOLAT_KMOD_ARCH_ARM64_H

#include <asm/arch_timer.h>
#include <asm/pointer_auth.h>

#define IOLAT_ARCH_REGISTERS 31
/* 32-bit Arm binaries unwind by .ARM.exidx, which the table compiler does not read. */
#define IOLAT_ARCH_WALKS_32BIT false

static __always_inline u64 iolat_arch_counter(void)
{
	return __arch_counter_get_cntvct();
}

/* Zero if the counter cannot be trusted across CPUs. Some boards' need a workaround to read. */
static inline u32 iolat_arch_counter_khz(void)
{
	return cpus_have_cap(ARM64_WORKAROUND_858921) ? 0 : arch_timer_get_cntfrq() / 1000;
}

/* Whether the current call's index is its number. */
static __always_inline bool iolat_arch_is_native_call(unsigned long number)
{
	return number < IOLAT_ABI_CALLS && !is_compat_task();
}

static __always_inline unsigned int iolat_arch_call(struct task_struct *task, unsigned int number)
{
	if (unlikely(is_compat_thread(task_thread_info(task))))
		return iolat_call_index(IOLAT_ABI_32BIT, number);
	return iolat_call_index(IOLAT_ABI_NATIVE, number);
}

/* Where struct pt_regs has an argument, counted from 0. The result overwrites x0. */
static inline unsigned int iolat_arch_argument_offset(enum iolat_abi abi, unsigned int argument)
{
	return argument ? argument * sizeof(u64) : offsetof(struct pt_regs, orig_x0);
}

/* By DWARF number, below IOLAT_ARCH_REGISTERS. */
static inline unsigned int iolat_arch_register_offset(unsigned int number)
{
	return number * sizeof(u64);
}

static inline bool iolat_arch_is_32bit(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

static inline u64 iolat_arch_code_address(u64 address)
{
	return ptrauth_strip_user_insn_pac(address);
}

static inline u64 iolat_arch_data_address(u64 address)
{
	return untagged_addr(address);
}

static inline unsigned long iolat_arch_thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

/* The image of the vDSO if @vma maps it, or else NULL. Its pages follow each other. */
static inline const void *iolat_arch_vdso(struct vm_area_struct *vma, size_t *size)
{
	const struct vm_special_mapping *mapping = vma->vm_private_data;

	if (vma->vm_start != (unsigned long)vma->vm_mm->context.vdso || vma->vm_file ||
	    !vma->vm_ops || !mapping || !mapping->pages)
		return NULL;
	*size = vma->vm_end - vma->vm_start;
	return page_address(mapping->pages[0]);
}

#endif
