// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kallsyms.h>
#include <linux/sched.h>

#include "sites.h"

struct clue {
	enum iolat_wait wait;
	const char *prefixes; /* of function names, each followed by a space */
};

/*
 * The first clue that any frame gives decides. in_iowait is no sure guide: journal waits lack it,
 * and idle waits for io_uring have it. It stands in the table as the clue with no prefixes.
 */
static const struct clue clues[] = {
	{ IOLAT_WAIT_STOPPED,
	  "do_signal_stop ptrace_stop do_freezer_trap __refrigerator get_signal " },
	{ IOLAT_WAIT_JOURNAL,
	  "jbd2_ wait_transaction_ add_transaction_credits start_this_handle ext4_fc_ xlog_ "
	  "xfs_log_ wait_current_trans wait_for_commit btrfs_commit_transaction btrfs_sync_log " },
	{ IOLAT_WAIT_WRITEBACK, "balance_dirty_pages " },
	{ IOLAT_WAIT_POLL, "io_cqring_wait read_events do_io_getevents " },
	{ IOLAT_WAIT_DISK, NULL },
	{ IOLAT_WAIT_LOCK,
	  "locks_lock_ flock_lock_ posix_lock_ fcntl_setlk do_lock_file_wait __break_lease "
	  "__do_sys_flock " },
	{ IOLAT_WAIT_DISK,
	  "submit_bio_wait blk_ __blkdev_ __iomap_dio_rw wb_wait_for_completion xfs_buf_ "
	  "inode_dio_wait p9_client_ rpc_wait_ nfs_wait_ request_wait_answer fuse_simple_request "
	  "__fuse_simple_request " },
	{ IOLAT_WAIT_PIPE, "pipe_ anon_pipe_ fifo_open wait_for_partner ipipe_prep opipe_prep " },
	{ IOLAT_WAIT_TERMINAL, "n_tty_ tty_ " },
	{ IOLAT_WAIT_FUTEX, "futex_ __futex_ " },
	{ IOLAT_WAIT_TIMER, "do_nanosleep hrtimer_nanosleep timerfd_read " },
	{ IOLAT_WAIT_CHILD, "do_wait kernel_wait wait_for_vfork_done " },
	{ IOLAT_WAIT_POLL, "ep_poll do_epoll_wait do_poll do_sys_poll do_select eventfd_read " },
	{ IOLAT_WAIT_NETWORK,
	  "sk_ __sk_ sock_ tcp_ unix_ inet_ __inet_ __skb_ netlink_ __lock_sock " },
	{ IOLAT_WAIT_MEMORY,
	  "try_to_free_ try_to_compact_ mem_cgroup_handle_ vm_mmap_pgoff __vm_munmap do_mprotect_ "
	  "do_madvise lock_mm_and_find_vma do_user_addr_fault do_page_fault dup_mmap " },
	{ IOLAT_WAIT_INODE_LOCK,
	  "rwsem_down_ rwbase_ __rwbase_ d_alloc_parallel __fdget_pos fdget_pos " },
	{ IOLAT_WAIT_CHILD, "kernel_clone " },
	{ IOLAT_WAIT_POLL, "__do_sys_io_uring_enter io_wq_worker io_sq_thread " },
};

static bool starts_with_any(const char *name, const char *prefixes)
{
	while (*prefixes) {
		size_t length = strchr(prefixes, ' ') - prefixes;

		if (!strncmp(name, prefixes, length))
			return true;
		prefixes += length + 1;
	}
	return false;
}

enum iolat_wait iolat_wait_of(const unsigned long *addresses, unsigned int depth,
			      unsigned int state, bool in_iowait)
{
	size_t best = ARRAY_SIZE(clues);
	char name[KSYM_SYMBOL_LEN];
	bool in_uring = false;

	for (unsigned int i = 0; i < depth; i++) {
		sprint_symbol_no_offset(name, addresses[i]);
		for (size_t clue = 0; clue < best; clue++) {
			if (clues[clue].prefixes && starts_with_any(name, clues[clue].prefixes))
				best = clue;
		}
		in_uring |= starts_with_any(name, "__do_sys_io_uring_enter ");
	}
	/* Where io_cqring_wait() is inlined, only its interruptible sleep tells it from I/O. */
	if (in_uring && (state & TASK_INTERRUPTIBLE))
		in_iowait = false;
	for (size_t clue = 0; clue < best && in_iowait; clue++) {
		if (!clues[clue].prefixes)
			best = clue;
	}
	return best < ARRAY_SIZE(clues) ? clues[best].wait : IOLAT_WAIT_OTHER;
}

u32 iolat_entry_frames(const unsigned long *addresses, unsigned int depth)
{
	char name[KSYM_SYMBOL_LEN];
	u32 count = 0;

	for (; count < depth; count++) {
		sprint_symbol_no_offset(name, addresses[depth - 1 - count]);
		if (!starts_with_any(name, "entry_ do_syscall_ do_fast_syscall_ __do_fast_syscall_ "
					   "do_int80_ do_SYSENTER_ asm_int80_ el0 do_el0_svc "
					   "invoke_syscall "))
			break;
	}
	return count;
}
