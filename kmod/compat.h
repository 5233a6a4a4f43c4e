/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between kernels. The IOLAT_HAVE_* macros come from features/. */
#ifndef IOLAT_KMOD_COMPAT_H
#define IOLAT_KMOD_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/mount.h>

#ifndef IOLAT_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef IOLAT_HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#define file_user_inode(file) d_inode((file)->f_path.dentry)
#endif

#ifndef IOLAT_HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

static inline bool iolat_get_resident_page(struct mm_struct *mm, unsigned long address,
					   struct page **page)
{
#ifdef IOLAT_HAVE_GUP_WITHOUT_VMAS
	return get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL) == 1;
#else
	return get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL, NULL) == 1;
#endif
}

/* Takes the lock of the one mapping at an address, where mappings have one. It never waits. */
#if defined(IOLAT_HAVE_LOCK_VMA_UNDER_RCU)
#define iolat_vma_try_lock lock_vma_under_rcu
#define iolat_vma_unlock vma_end_read
#elif defined(IOLAT_HAVE_VMA_START_READ)
static inline struct vm_area_struct *iolat_vma_try_lock(struct mm_struct *mm, u64 address)
{
	struct vm_area_struct *vma, *locked = NULL;

	rcu_read_lock();
	vma = vma_lookup(mm, address);
	if (vma && vma_start_read(vma)) {
		/* It may have been removed or resized before it was locked. */
		if (!vma->detached && range_in_vma(vma, address, address + 1))
			locked = vma;
		else
			vma_end_read(vma);
	}
	rcu_read_unlock();
	return locked;
}

#define iolat_vma_unlock vma_end_read
#else
static inline struct vm_area_struct *iolat_vma_try_lock(struct mm_struct *mm, u64 address)
{
	return NULL;
}

static inline void iolat_vma_unlock(struct vm_area_struct *vma)
{
}
#endif

#ifdef IOLAT_HAVE_CLONE_FLAGS_U64
#define IOLAT_CLONE_FLAGS u64
#else
#define IOLAT_CLONE_FLAGS unsigned long
#endif

#ifdef IOLAT_HAVE_EXIT_GROUP_DEAD
#define IOLAT_EXIT_ARGUMENTS struct task_struct *task, bool group_dead
#else
#define IOLAT_EXIT_ARGUMENTS struct task_struct *task
#endif

#ifdef IOLAT_HAVE_URING_SUBMIT_REQ
#define IOLAT_URING_SUBMIT io_uring_submit_req
#define IOLAT_URING_SUBMIT_ARGUMENTS struct io_kiocb *request
#else
#define IOLAT_URING_SUBMIT io_uring_submit_sqe
#define IOLAT_URING_SUBMIT_ARGUMENTS struct io_kiocb *request, bool nonblocking
#endif

#ifdef IOLAT_HAVE_URING_COMPLETE_CQE
#define IOLAT_URING_COMPLETION struct io_ring_ctx *ring, void *address, struct io_uring_cqe *cqe
#define IOLAT_URING_RESULT (cqe->res)
#else
#define IOLAT_URING_COMPLETION \
	void *ring, void *address, u64 user_data, int result, unsigned int flags, u64 x1, u64 x2
#define IOLAT_URING_RESULT result
#endif

#ifdef IOLAT_HAVE_FAULTABLE_TRACEPOINTS
#define IOLAT_PREEMPTIBLE_SYSCALL_PROBES true
#else
#define IOLAT_PREEMPTIBLE_SYSCALL_PROBES false
#endif

#ifndef IOLAT_HAVE_STRIP_USER_INSN_PAC
#define ptrauth_strip_user_insn_pac ptrauth_strip_insn_pac
#endif

/*
 * The head of struct mount, which is private to fs/. The exported ways to cross a mount point take
 * locks that sleep on PREEMPT_RT. iolat_paths_usable() checks this layout before anything uses it.
 */
struct iolat_mount {
	struct hlist_node hash;
	struct iolat_mount *parent;
	struct dentry *mountpoint;
	struct vfsmount mount;
};

#endif
