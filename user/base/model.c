// SPDX-License-Identifier: GPL-2.0-only
#include "base/model.h"

const char *const class_names[CLASS_COUNT] = {
	"read", "write", "flush", "metadata", "network", "memory", "process", "wait", "other",
};

const char *const wait_names[IOLAT_WAITS] = {
	"cpu",	    "disk",  "journal", "inode_lock", "writeback", "lock",   "network", "pipe",
	"terminal", "futex", "poll",	"timer",      "child",	   "memory", "stopped", "other",
};

const char *const wait_words[IOLAT_WAITS] = {
	"a CPU",    "disk",  "journal", "inode lock", "writeback", "file lock", "network", "pipe",
	"terminal", "futex", "events",	"timer",      "a child",   "memory",	"stopped", "sleep",
};

const char *const operation_names[DEVICE_OPERATIONS] = { "read", "write", "flush", "discard" };
