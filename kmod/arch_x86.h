/* SPDX-License-Identifier: GPL-2.0-only */
/* x86-64. Include arch.h. */
#ifndef IOLAT_KMOD_ARCH_X86_H
#define IOLAT_KMOD_ARCH_X86_H

#include <asm/tsc.h>
#include <asm/vdso.h>

#define IOLAT_ARCH_REGISTERS 16
#define IOLAT_ARCH_WALKS_32BIT true

#define IOLAT_AT(name) offsetof(struct pt_regs, name)

static __always_inline u64 iolat_arch_counter(void)
{
	return rdtsc();
}

/* Zero if the counter cannot be trusted across CPUs. */
static inline u32 iolat_arch_counter_khz(void)
{
	return check_tsc_unstable() ? 0 : tsc_khz;
}

/* Whether the current call's index is its number. */
static __always_inline bool iolat_arch_is_native_call(unsigned long number)
{
	return number < IOLAT_ABI_CALLS && !(current_thread_info()->status & TS_COMPAT);
}

/* The ABI goes with the call, not with the task. */
static __always_inline unsigned int iolat_arch_call(struct task_struct *task, unsigned int number)
{
	if (unlikely(task->thread_info.status & TS_COMPAT))
		return iolat_call_index(IOLAT_ABI_32BIT, number);
	if (number & __X32_SYSCALL_BIT)
		return iolat_call_index(IOLAT_ABI_X32, number & ~__X32_SYSCALL_BIT);
	return iolat_call_index(IOLAT_ABI_NATIVE, number);
}

/* Where struct pt_regs has an argument, counted from 0, at a call's entry and at its exit. */
static inline unsigned int iolat_arch_argument_offset(enum iolat_abi abi, unsigned int argument)
{
	static const u8 offsets[][6] = {
		{ IOLAT_AT(di), IOLAT_AT(si), IOLAT_AT(dx), IOLAT_AT(r10), IOLAT_AT(r8),
		  IOLAT_AT(r9) },
		{ IOLAT_AT(bx), IOLAT_AT(cx), IOLAT_AT(dx), IOLAT_AT(si), IOLAT_AT(di),
		  IOLAT_AT(bp) },
	};

	return offsets[abi == IOLAT_ABI_32BIT][argument];
}

/* By DWARF number, below IOLAT_ARCH_REGISTERS. */
static inline unsigned int iolat_arch_register_offset(unsigned int number)
{
	static const u8 offsets[IOLAT_ARCH_REGISTERS] = {
		IOLAT_AT(ax),  IOLAT_AT(dx),  IOLAT_AT(cx),  IOLAT_AT(bx),
		IOLAT_AT(si),  IOLAT_AT(di),  IOLAT_AT(bp),  IOLAT_AT(sp),
		IOLAT_AT(r8),  IOLAT_AT(r9),  IOLAT_AT(r10), IOLAT_AT(r11),
		IOLAT_AT(r12), IOLAT_AT(r13), IOLAT_AT(r14), IOLAT_AT(r15),
	};

	return offsets[number];
}

static inline bool iolat_arch_is_32bit(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

static inline u64 iolat_arch_code_address(u64 address)
{
	return address;
}

static inline u64 iolat_arch_data_address(u64 address)
{
	return address;
}

static inline unsigned long iolat_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

/* The image of the vDSO if @vma maps it, or else NULL. */
static inline const void *iolat_arch_vdso(struct vm_area_struct *vma, size_t *size)
{
	const mm_context_t *context = &vma->vm_mm->context;

	if (!context->vdso_image || vma->vm_start != (unsigned long)context->vdso)
		return NULL;
	*size = context->vdso_image->size;
	return context->vdso_image->data;
}

#endif
