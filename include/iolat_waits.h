/* SPDX-License-Identifier: GPL-2.0-only */
/* What a thread that is off its CPU waits for. */
#ifndef IOLAT_WAITS_H
#define IOLAT_WAITS_H

enum iolat_wait {
	/* Runnable, but not running: runqueue_ns. */
	IOLAT_WAIT_CPU,

	/* Blocked on storage: io_wait_ns. */
	IOLAT_WAIT_DISK,
	IOLAT_WAIT_JOURNAL,
	IOLAT_WAIT_INODE_LOCK,
	IOLAT_WAIT_WRITEBACK, /* held back for making pages dirty faster than they are written */

	/* Every other wait: sleep_ns. */
	IOLAT_WAIT_LOCK, /* flock, fcntl locks and leases */
	IOLAT_WAIT_NETWORK,
	IOLAT_WAIT_PIPE,
	IOLAT_WAIT_TERMINAL,
	IOLAT_WAIT_FUTEX,
	IOLAT_WAIT_POLL,
	IOLAT_WAIT_TIMER,
	IOLAT_WAIT_CHILD,
	IOLAT_WAIT_MEMORY, /* reclaim, compaction or the address space's lock */
	IOLAT_WAIT_STOPPED,
	IOLAT_WAIT_OTHER,

	IOLAT_WAITS,
	IOLAT_FIRST_IO_WAIT = IOLAT_WAIT_DISK,
	IOLAT_FIRST_SLEEP = IOLAT_WAIT_LOCK,
};

#endif
