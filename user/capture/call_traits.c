// SPDX-License-Identifier: GPL-2.0-only
#include "capture/call_traits.h"

/* A call with two files is counted under the one that its data or its name comes from. */
const struct call_traits call_traits[] = {
	{ "read", CLASS_READ, .fd = 1, .size = 3, .bytes = true },
	{ "pread64", CLASS_READ, .fd = 1, .size = 3, .offset = 4, .bytes = true },
	{ "readv vmsplice", CLASS_READ, .fd = 1, .bytes = true },
	{ "preadv preadv2", CLASS_READ, .fd = 1, .offset = 4, .bytes = true },
	{ "sendfile sendfile64", CLASS_READ, .fd = 2, .size = 4, .bytes = true },
	{ "splice copy_file_range", CLASS_READ, .fd = 1, .size = 5, .bytes = true },
	{ "tee", CLASS_READ, .fd = 1, .size = 3, .bytes = true },
	{ "readahead", CLASS_READ, .fd = 1, .offset = 2, .size = 3 },
	{ "major_fault", CLASS_READ },
	{ "io_uring:read io_uring:readv io_uring:read_fixed io_uring:readv_fixed "
	  "io_uring:read_multishot io_uring:splice io_uring:tee",
	  CLASS_READ, .bytes = true },

	{ "write", CLASS_WRITE, .fd = 1, .size = 3, .bytes = true },
	{ "pwrite64", CLASS_WRITE, .fd = 1, .size = 3, .offset = 4, .bytes = true },
	{ "writev", CLASS_WRITE, .fd = 1, .bytes = true },
	{ "pwritev pwritev2", CLASS_WRITE, .fd = 1, .offset = 4, .bytes = true },
	{ "io_uring:write io_uring:writev io_uring:write_fixed io_uring:writev_fixed", CLASS_WRITE,
	  .bytes = true },

	{ "fsync fdatasync syncfs sync_file_range2 arm_sync_file_range", CLASS_FLUSH, .fd = 1 },
	{ "sync_file_range", CLASS_FLUSH, .fd = 1, .offset = 2, .size = 3 },
	{ "msync", CLASS_FLUSH, .size = 2 },
	{ "sync io_uring:fsync io_uring:sync_file_range", CLASS_FLUSH },

	{ "open creat", CLASS_METADATA, .path = 1, .role = IOLAT_ROLE_OPEN },
	{ "openat openat2", CLASS_METADATA, .fd = 1, .path = 2, .role = IOLAT_ROLE_OPEN },
	{ "open_by_handle_at", CLASS_METADATA, .role = IOLAT_ROLE_OPEN },
	{ "close", CLASS_METADATA, .fd = 1, .role = IOLAT_ROLE_CLOSE },
	{ "chdir", CLASS_METADATA, .path = 1, .role = IOLAT_ROLE_CHDIR },
	{ "chroot pivot_root", CLASS_METADATA, .path = 1, .role = IOLAT_ROLE_CHROOT },
	{ "stat lstat stat64 lstat64 statfs statfs64 access readlink mkdir rmdir mknod unlink "
	  "rename link chmod chown lchown chown32 lchown32 utime utimes truncate truncate64 "
	  "getxattr lgetxattr setxattr lsetxattr listxattr llistxattr removexattr lremovexattr "
	  "umount umount2 swapon swapoff",
	  CLASS_METADATA, .path = 1 },
	{ "symlink mount inotify_add_watch", CLASS_METADATA, .path = 2 },
	{ "newfstatat fstatat64 statx faccessat faccessat2 readlinkat mkdirat mknodat unlinkat "
	  "renameat renameat2 linkat fchmodat fchmodat2 fchownat futimesat utimensat "
	  "utimensat_time64 name_to_handle_at open_tree getxattrat setxattrat listxattrat "
	  "removexattrat file_getattr file_setattr",
	  CLASS_METADATA, .fd = 1, .path = 2 },
	{ "symlinkat", CLASS_METADATA, .fd = 2, .path = 3 },
	{ "fstat fstat64 fstatfs fstatfs64 fchdir fchmod fchown fchown32 ftruncate ftruncate64 "
	  "fgetxattr fsetxattr flistxattr fremovexattr fadvise64 fadvise64_64 arm_fadvise64_64 "
	  "dup dup2 dup3 _llseek cachestat",
	  CLASS_METADATA, .fd = 1 },
	{ "lseek", CLASS_METADATA, .fd = 1, .offset = 2 },
	{ "fallocate", CLASS_METADATA, .fd = 1, .offset = 3, .size = 4 },
	{ "getdents getdents64", CLASS_METADATA, .fd = 1, .size = 3 },
	{ "flock", CLASS_METADATA, .fd = 1, .usual_wait = IOLAT_WAIT_LOCK },
	{ "fcntl fcntl64", CLASS_METADATA, .fd = 1, .request = 2, .usual_wait = IOLAT_WAIT_LOCK },
	{ "getcwd close_range io_uring:openat io_uring:openat2 io_uring:close io_uring:statx "
	  "io_uring:fallocate io_uring:fadvise io_uring:renameat io_uring:unlinkat "
	  "io_uring:mkdirat io_uring:symlinkat io_uring:linkat io_uring:ftruncate "
	  "io_uring:fsetxattr io_uring:setxattr io_uring:fgetxattr io_uring:getxattr",
	  CLASS_METADATA },

	{ "connect bind", CLASS_NETWORK, .fd = 1, .role = IOLAT_ROLE_CONNECT },
	{ "sendto recvfrom send recv", CLASS_NETWORK, .fd = 1, .size = 3, .bytes = true },
	{ "sendmsg recvmsg", CLASS_NETWORK, .fd = 1, .bytes = true },
	{ "sendmmsg recvmmsg recvmmsg_time64", CLASS_NETWORK, .fd = 1,
	  .role = IOLAT_ROLE_MESSAGES },
	{ "listen accept accept4 shutdown getsockname getpeername getsockopt setsockopt",
	  CLASS_NETWORK, .fd = 1 },
	{ "io_uring:send io_uring:recv io_uring:sendmsg io_uring:recvmsg io_uring:send_zc "
	  "io_uring:sendmsg_zc",
	  CLASS_NETWORK, .bytes = true },
	{ "socket socketpair socketcall io_uring:accept io_uring:connect io_uring:shutdown "
	  "io_uring:socket io_uring:bind io_uring:listen",
	  CLASS_NETWORK },

	{ "mmap", CLASS_MEMORY, .fd = 5, .size = 2, .offset = 6, .role = IOLAT_ROLE_MMAP },
	{ "mmap2", CLASS_MEMORY, .fd = 5, .size = 2, .role = IOLAT_ROLE_MMAP },
	{ "munmap", CLASS_MEMORY, .size = 2, .role = IOLAT_ROLE_MUNMAP },
	{ "mprotect pkey_mprotect", CLASS_MEMORY, .size = 2, .role = IOLAT_ROLE_MPROTECT },
	{ "mremap", CLASS_MEMORY, .size = 3, .role = IOLAT_ROLE_MREMAP },
	{ "shmat shmdt remap_file_pages", CLASS_MEMORY, .role = IOLAT_ROLE_REMAP },
	{ "madvise mlock mlock2 munlock mincore mbind mseal", CLASS_MEMORY, .size = 2 },
	{ "brk mlockall munlockall shmget shmctl memfd_create memfd_secret process_madvise "
	  "get_mempolicy set_mempolicy migrate_pages move_pages pkey_alloc pkey_free "
	  "map_shadow_stack io_uring:madvise",
	  CLASS_MEMORY },

	{ "execve", CLASS_PROCESS, .path = 1, .role = IOLAT_ROLE_EXEC },
	{ "execveat", CLASS_PROCESS, .fd = 1, .path = 2, .role = IOLAT_ROLE_EXEC },
	{ "setns", CLASS_PROCESS, .role = IOLAT_ROLE_CHROOT },
	{ "fork vfork clone clone3 exit exit_group kill tkill tgkill pidfd_open pidfd_send_signal "
	  "unshare",
	  CLASS_PROCESS },

	{ "futex futex_time64 futex_waitv futex_wait futex_wake futex_requeue", CLASS_WAIT,
	  .usual_wait = IOLAT_WAIT_FUTEX },
	{ "poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64 epoll_wait "
	  "epoll_pwait epoll_pwait2 io_getevents io_pgetevents io_pgetevents_time64 io_uring_enter",
	  CLASS_WAIT, .usual_wait = IOLAT_WAIT_POLL },
	{ "nanosleep clock_nanosleep clock_nanosleep_time64", CLASS_WAIT,
	  .usual_wait = IOLAT_WAIT_TIMER },
	{ "wait4 waitid waitpid", CLASS_WAIT, .usual_wait = IOLAT_WAIT_CHILD },
	{ "pause sigsuspend rt_sigsuspend rt_sigtimedwait rt_sigtimedwait_time64 restart_syscall "
	  "sched_yield semop semtimedop semtimedop_time64 msgrcv mq_timedreceive "
	  "mq_timedreceive_time64 io_uring:poll_add io_uring:timeout io_uring:link_timeout "
	  "io_uring:waitid io_uring:futex_wait io_uring:futex_waitv io_uring:epoll_wait",
	  CLASS_WAIT },

	{ "ioctl", CLASS_OTHER, .fd = 1, .request = 2 },
	{ "sigreturn rt_sigreturn", CLASS_OTHER, .role = IOLAT_ROLE_SIGRETURN },
	{},
};

const char *const recent_calls[] = {
	"cachestat",	     "fchmodat2",
	"map_shadow_stack",  "futex_wake",
	"futex_wait",	     "futex_requeue",
	"statmount",	     "listmount",
	"lsm_get_self_attr", "lsm_set_self_attr",
	"lsm_list_modules",  "mseal",
	"setxattrat",	     "getxattrat",
	"listxattrat",	     "removexattrat",
	"open_tree_attr",    "file_getattr",
	"file_setattr",	     "listns",
	"rseq_slice_yield",  nullptr,
};

const char *const uring_operations[] = {
	"nop",
	"readv",
	"writev",
	"fsync",
	"read_fixed",
	"write_fixed",
	"poll_add",
	"poll_remove",
	"sync_file_range",
	"sendmsg",
	"recvmsg",
	"timeout",
	"timeout_remove",
	"accept",
	"async_cancel",
	"link_timeout",
	"connect",
	"fallocate",
	"openat",
	"close",
	"files_update",
	"statx",
	"read",
	"write",
	"fadvise",
	"madvise",
	"send",
	"recv",
	"openat2",
	"epoll_ctl",
	"splice",
	"provide_buffers",
	"remove_buffers",
	"tee",
	"shutdown",
	"renameat",
	"unlinkat",
	"mkdirat",
	"symlinkat",
	"linkat",
	"msg_ring",
	"fsetxattr",
	"setxattr",
	"fgetxattr",
	"getxattr",
	"socket",
	"uring_cmd",
	"send_zc",
	"sendmsg_zc",
	"read_multishot",
	"waitid",
	"futex_wait",
	"futex_wake",
	"futex_waitv",
	"fixed_fd_install",
	"ftruncate",
	"bind",
	"listen",
	"recv_zc",
	"epoll_wait",
	"readv_fixed",
	"writev_fixed",
	"pipe",
	"nop128",
	"uring_cmd128",
	nullptr,
};
