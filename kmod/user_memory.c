// SPDX-License-Identifier: GPL-2.0-only

#include <linux/highmem.h>

#include "user_memory.h"

long iolat_read_string(char *to, u64 address, size_t size)
{
	long length;

	/* Not strncpy_from_user_nofault(), which modules cannot call. */
	pagefault_disable();
	length = strncpy_from_user(to, u64_to_user_ptr(address), size);
	pagefault_enable();
	return length < (long)size ? length : -ENAMETOOLONG;
}

static bool get_page_of(struct mm_struct *mm, u64 address, struct page **page)
{
	bool resident;

	/* A thread that is stuck with the lock held must not hold up the tool. */
	if (!mmap_read_trylock(mm))
		return false;
	resident = iolat_get_resident_page(mm, address, page);
	mmap_read_unlock(mm);
	return resident;
}

size_t iolat_read_remote(struct mm_struct *mm, void *to, u64 address, size_t size)
{
	struct page *page;
	size_t done = 0;

	address = iolat_arch_data_address(address);
	while (done < size && get_page_of(mm, address + done, &page)) {
		size_t offset = offset_in_page(address + done);
		size_t part = min(size - done, PAGE_SIZE - offset);

		memcpy_from_page(to + done, page, offset, part);
		put_page(page);
		done += part;
	}
	return done;
}
