// SPDX-License-Identifier: GPL-2.0-only
/* Must compile everywhere, or a broken compiler would look like a kernel with no features. */
#include <linux/module.h>

MODULE_LICENSE("GPL");
