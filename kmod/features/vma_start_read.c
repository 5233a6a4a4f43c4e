// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

bool feature(struct vm_area_struct *vma)
{
	return vma_start_read(vma) && vma->detached;
}
