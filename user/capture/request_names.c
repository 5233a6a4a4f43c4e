// SPDX-License-Identifier: GPL-2.0-only
#include <asm/termbits.h>
#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/kvm.h>
#include <linux/loop.h>
#include <linux/nvme_ioctl.h>
#include <linux/random.h>
#include <linux/sockios.h>
#include <scsi/sg.h>
#include <sys/ioctl.h>

#include "capture/calls.h"

struct request {
	uint32_t number;
	const char *name;
};

#define NAMED(request) { request, #request }

static const struct request ioctls[] = {
	NAMED(TCGETS),
	NAMED(TCSETS),
	NAMED(TCSETSW),
	NAMED(TCSETSF),
	NAMED(TCGETS2),
	NAMED(TCSETS2),
	NAMED(TCSETSW2),
	NAMED(TCSETSF2),
	NAMED(TCSBRK),
	NAMED(TCFLSH),
	NAMED(TCXONC),
	NAMED(TIOCGWINSZ),
	NAMED(TIOCSWINSZ),
	NAMED(TIOCGPGRP),
	NAMED(TIOCSPGRP),
	NAMED(TIOCSCTTY),
	NAMED(TIOCNOTTY),
	NAMED(TIOCOUTQ),
	NAMED(TIOCGPTN),
	NAMED(TIOCSPTLCK),
	NAMED(TIOCGPTPEER),
	NAMED(TIOCMGET),
	NAMED(TIOCMSET),
	NAMED(FIONREAD),
	NAMED(FIONBIO),
	NAMED(FIOCLEX),
	NAMED(FIONCLEX),
	NAMED(FIOASYNC),
	NAMED(FICLONE),
	NAMED(FICLONERANGE),
	NAMED(FIDEDUPERANGE),
	NAMED(FIFREEZE),
	NAMED(FITHAW),
	NAMED(FITRIM),
	NAMED(FIBMAP),
	NAMED(FIGETBSZ),
	NAMED(FS_IOC_FIEMAP),
	NAMED(FS_IOC_GETFLAGS),
	NAMED(FS_IOC_SETFLAGS),
	NAMED(FS_IOC_GETVERSION),
	NAMED(FS_IOC_FSGETXATTR),
	NAMED(FS_IOC_FSSETXATTR),
	NAMED(BLKGETSIZE),
	NAMED(BLKGETSIZE64),
	NAMED(BLKSSZGET),
	NAMED(BLKPBSZGET),
	NAMED(BLKBSZGET),
	NAMED(BLKFLSBUF),
	NAMED(BLKRRPART),
	NAMED(BLKROGET),
	NAMED(BLKDISCARD),
	NAMED(BLKSECDISCARD),
	NAMED(BLKZEROOUT),
	NAMED(SG_IO),
	NAMED(NVME_IOCTL_ADMIN_CMD),
	NAMED(NVME_IOCTL_IO_CMD),
	NAMED(LOOP_SET_FD),
	NAMED(LOOP_CLR_FD),
	NAMED(LOOP_CONFIGURE),
	NAMED(LOOP_CTL_GET_FREE),
	NAMED(RNDGETENTCNT),
	NAMED(KVM_RUN),
	NAMED(SIOCGIFCONF),
	NAMED(SIOCGIFFLAGS),
	NAMED(SIOCSIFFLAGS),
	NAMED(SIOCGIFADDR),
	NAMED(SIOCGIFHWADDR),
	NAMED(SIOCGIFINDEX),
	NAMED(SIOCGIFNAME),
	NAMED(SIOCGIFMTU),
	NAMED(SIOCETHTOOL),
	{},
};

static const struct request fcntls[] = {
	NAMED(F_DUPFD),
	NAMED(F_DUPFD_CLOEXEC),
	NAMED(F_GETFD),
	NAMED(F_SETFD),
	NAMED(F_GETFL),
	NAMED(F_SETFL),
	NAMED(F_GETLK),
	NAMED(F_SETLK),
	NAMED(F_SETLKW),
	NAMED(F_OFD_GETLK),
	NAMED(F_OFD_SETLK),
	NAMED(F_OFD_SETLKW),
	NAMED(F_GETOWN),
	NAMED(F_SETOWN),
	NAMED(F_GETOWN_EX),
	NAMED(F_SETOWN_EX),
	NAMED(F_GETSIG),
	NAMED(F_SETSIG),
	NAMED(F_GETLEASE),
	NAMED(F_SETLEASE),
	NAMED(F_NOTIFY),
	NAMED(F_GETPIPE_SZ),
	NAMED(F_SETPIPE_SZ),
	NAMED(F_ADD_SEALS),
	NAMED(F_GET_SEALS),
	NAMED(F_GET_RW_HINT),
	NAMED(F_SET_RW_HINT),
	/* A 32-bit program's. */
	{ 12, "F_GETLK64" },
	{ 13, "F_SETLK64" },
	{ 14, "F_SETLKW64" },
	{},
};

struct request_name call_request_name(const struct call_traits *traits, uint32_t request)
{
	const struct request *known = strcmp(traits->names, "ioctl") ? fcntls : ioctls;
	struct request_name name;

	while (known->name && known->number != request)
		known++;
	if (known->name)
		g_strlcpy(name.text, known->name, sizeof(name.text));
	else
		g_snprintf(name.text, sizeof(name.text), "0x%x", request);
	return name;
}
