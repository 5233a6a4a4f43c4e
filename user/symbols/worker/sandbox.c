// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <grp.h>
#include <linux/capability.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capset, &header, none);
}

bool drop_privileges(uid_t uid, gid_t gid)
{
	if (!geteuid() &&
	    (setgroups(0, nullptr) || setresgid(gid, gid, gid) || setresuid(uid, uid, uid)))
		return false;
	return drop_capabilities() && !prctl(PR_SET_DUMPABLE, 0L) &&
	       !prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
}

static bool limit_memory(void)
{
#ifdef __SANITIZE_ADDRESS__
	return true; /* its shadow memory alone is far over any limit */
#else
	constexpr rlim_t max_bytes = 4UL << 30;
	struct rlimit limit;

	if (getrlimit(RLIMIT_DATA, &limit))
		return false;
	limit.rlim_max = limit.rlim_cur = MIN(limit.rlim_cur, max_bytes);
	return !setrlimit(RLIMIT_DATA, &limit);
#endif
}

static bool filter_system_calls(void)
{
	static const int allowed[] = {
		SCMP_SYS(read),		 SCMP_SYS(pread64),	 SCMP_SYS(write),
		SCMP_SYS(lseek),	 SCMP_SYS(close),	 SCMP_SYS(fstat),
		SCMP_SYS(newfstatat),	 SCMP_SYS(recvmsg),	 SCMP_SYS(sendmsg),
		SCMP_SYS(brk),		 SCMP_SYS(mmap),	 SCMP_SYS(mremap),
		SCMP_SYS(munmap),	 SCMP_SYS(mprotect),	 SCMP_SYS(madvise),
		SCMP_SYS(futex),	 SCMP_SYS(getrandom),	 SCMP_SYS(setitimer),
		SCMP_SYS(alarm),	 SCMP_SYS(rt_sigreturn), SCMP_SYS(rt_sigprocmask),
		SCMP_SYS(clock_gettime), SCMP_SYS(exit_group),	 SCMP_SYS(restart_syscall),
		SCMP_SYS(rt_sigaction),
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EACCES));
	int error = filter ? 0 : -ENOMEM;

	for (size_t i = 0; !error && i < G_N_ELEMENTS(allowed); i++)
		error = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
	/* libelf asks whether a descriptor is open. */
	error = error ?:
			seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1,
					 SCMP_A1(SCMP_CMP_EQ, F_GETFD));
	error = error ?: seccomp_load(filter);
	seccomp_release(filter);
	return !error;
}

/* Either wall is enough: some containers have no second user, and some kernels no seccomp. */
bool enter_sandbox(void)
{
	if (!limit_memory())
		return false;
	bool is_unprivileged = drop_privileges(NOBODY, NOBODY);

	return (drop_capabilities() && filter_system_calls()) || is_unprivileged;
}
