/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a watched thread's memory. Nothing here waits for a page: an absent one is a failure. */
#ifndef IOLAT_KMOD_USER_MEMORY_H
#define IOLAT_KMOD_USER_MEMORY_H

#include <linux/uaccess.h>

#include "arch.h"

/* The caller has page faults disabled. */
static __always_inline bool iolat_peek(u64 address, u64 *value)
{
	const u64 __user *word = u64_to_user_ptr(iolat_arch_data_address(address));

	if (!user_access_begin(word, sizeof(*word)))
		return false;
	unsafe_get_user(*value, word, failed);
	user_access_end();
	return true;
failed:
	user_access_end();
	return false;
}

/* Aligned, so that it lies in one page. */
union iolat_block {
	u64 words[32];
	u32 half_words[64];
};

/* The caller has page faults disabled. */
static inline bool iolat_peek_block(u64 address, union iolat_block *block)
{
	const void __user *from = u64_to_user_ptr(iolat_arch_data_address(address));

	return access_ok(from, sizeof(*block)) &&
	       !__copy_from_user_inatomic(block, from, sizeof(*block));
}

/* The length of the string, or a negative number if it is unreadable or does not fit. */
long iolat_read_string(char *to, u64 address, size_t size);

/* Reads another thread's memory, and may sleep. Returns the bytes read. */
size_t iolat_read_remote(struct mm_struct *mm, void *to, u64 address, size_t size);

#endif
