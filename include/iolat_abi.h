/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The protocol between the module and iolatctl.
 *
 * Everything needs CAP_SYS_ADMIN in the first user namespace. A watch belongs to one open
 * /dev/iolat, and ends when that is closed. Its owner goes through these steps:
 *
 *   1. VERSION. The majors must be equal, and the module's minor at least the tool's.
 *   2. CREATE, with a generic netlink socket that the watch holds from then on.
 *   3. TARGET with IOLAT_TARGET_PREPARE, so that tables are there before the first call; TARGET.
 *   4. NEXT_BINARY and TABLE, whenever a binary wants its unwind table.
 *   5. Each interval, a drain: SEAL, step 4, READ, IOLAT_CMD_EVENTS over netlink, RELEASE.
 *
 * The module sends IOLAT_CMD_ATTENTION to that socket alone when there is news. The message may be
 * lost, so it says nothing that NEWS does not.
 *
 * Times are nanoseconds, and instants count from the first TARGET that is not a preparation. PIDs
 * are those of the creator's PID namespace. Unknown flags and values past a limit give EINVAL, and
 * a step out of order gives EBADFD. iolat_records.h describes what a drain yields.
 */
#ifndef IOLAT_ABI_H
#define IOLAT_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* The major rises when an existing request or record changes, the minor when one is added. */
#define IOLAT_ABI_MAJOR 1
#define IOLAT_ABI_MINOR 0

#define IOLAT_MAX_WATCHES 32
#define IOLAT_MAX_THREADS 262144 /* in one watch, at one time */
#define IOLAT_MAX_BINARIES 16383 /* in one watch, at one time */
#define IOLAT_MAX_TABLE_BYTES (256U << 20)
#define IOLAT_MAX_TABLES_BYTES (1U << 30) /* all of one watch's */
#define IOLAT_MIN_MEMORY (256ULL << 10)
#define IOLAT_MAX_MEMORY (16ULL << 30)
#define IOLAT_MAX_SLOW_NS (1ULL << 56)

/* The mean CPU time between two samples. */
#define IOLAT_SAMPLE_PERIOD_NS 5000000

#define IOLAT_COMM_SIZE 16
#define IOLAT_NAME_SIZE 32
#define IOLAT_PATH_SIZE 4096
#define IOLAT_LABEL_SIZE 128

struct iolat_version {
	__u32 major, minor;
};

/* A call's index is IOLAT_ABI_CALLS * ABI + number. An ABI's last index takes invalid numbers. */
enum iolat_abi {
	IOLAT_ABI_NATIVE,
	IOLAT_ABI_32BIT,
	IOLAT_ABI_X32,
	IOLAT_ABIS
};

#define IOLAT_ABI_CALLS 640
#define IOLAT_FIRST_URING_CALL (IOLAT_ABIS * IOLAT_ABI_CALLS) /* plus the opcode */
#define IOLAT_URING_CALLS 127
#define IOLAT_MAJOR_FAULT (IOLAT_FIRST_URING_CALL + IOLAT_URING_CALLS)
#define IOLAT_CALLS (IOLAT_MAJOR_FAULT + 1)
#define IOLAT_NO_CALL 0xffff

enum iolat_file_kind {
	IOLAT_FILE_NONE,
	IOLAT_FILE_STORED, /* a regular file, a directory, a block device, or any path */
	IOLAT_FILE_SOCKET,
	IOLAT_FILE_STREAM, /* a pipe, a terminal, an eventfd and the like */
	IOLAT_FILE_DEVICE, /* another character device */
	IOLAT_FILE_KINDS,
};

/* What a call does, as far as the module must know. */
enum iolat_role {
	IOLAT_ROLE_PLAIN,
	IOLAT_ROLE_OPEN, /* returns a descriptor for the file that it is counted under */
	IOLAT_ROLE_CLOSE,
	IOLAT_ROLE_CONNECT, /* changes its socket's name */
	IOLAT_ROLE_CHDIR,
	IOLAT_ROLE_CHROOT,   /* changes the names of open files */
	IOLAT_ROLE_MESSAGES, /* returns how many of its struct mmsghdr were moved */
	IOLAT_ROLE_EXEC,
	IOLAT_ROLE_SIGRETURN,
	IOLAT_ROLE_MMAP,
	IOLAT_ROLE_MUNMAP,
	IOLAT_ROLE_MPROTECT,
	IOLAT_ROLE_MREMAP,
	IOLAT_ROLE_REMAP, /* may change any mapping */
	IOLAT_ROLES,
};

/* Arguments count from 1 to 6, and 0 is none. */
struct iolat_call_spec {
	char name[IOLAT_NAME_SIZE]; /* one word, for /proc */
	__u8 role;
	__u8 fd_arg; /* with a path, the directory that it starts from */
	__u8 path_arg;
	__u8 size_arg;
	__u8 offset_arg;
	__u8 request_arg;
	__u8 returns_bytes;
	__u8 counted_kinds; /* a bit for each enum iolat_file_kind: the filter */
	__u8 idle_kinds;    /* the same for the class "wait", whose slow calls give way to others */
};

#define IOLAT_COLLECT_STACKS 0x01
#define IOLAT_COLLECT_FILES 0x02
#define IOLAT_COLLECT_CPU 0x04
#define IOLAT_COLLECT_FAULTS 0x08
#define IOLAT_COLLECT_DEVICES 0x10
#define IOLAT_FOLLOW_CHILDREN 0x20
#define IOLAT_COUNTER_IS_CLOCK 0x40 /* the CPU's counter is the kernel's clocksource */
#define IOLAT_CREATE_FLAGS 0x7f

/*
 * EUSERS: too many watches. ENOTSOCK, EPROTOTYPE: no bound generic netlink socket.
 * EMEDIUMTYPE: files cannot be named on this kernel. EOPNOTSUPP: it lacks a tracepoint.
 */
struct iolat_create {
	__u32 flags;
	__s32 socket;
	__u64 memory_bytes;
	__u64 slow_ns;
	__u64 calls;		      /* the address of IOLAT_CALLS struct iolat_call_spec */
	char label[IOLAT_LABEL_SIZE]; /* for LIST */
	__u32 id;		      /* out */
	__u32 reserved;
};

enum iolat_target_kind {
	IOLAT_TARGET_PID,
	IOLAT_TARGET_COMM,
	IOLAT_TARGET_CGROUP,
	IOLAT_TARGET_ALL,
};

/* Watch nothing yet, but want the tables of what would be watched. */
#define IOLAT_TARGET_PREPARE 0x1
/* The PID is held stopped until it is watched. Its time counts from its next call. */
#define IOLAT_TARGET_HELD 0x2

/*
 * A watch takes any number of PIDs, and one name and one cgroup (EEXIST). The creator and its
 * descendants are left out, unless named by PID.
 * ESRCH: no such process. EOPNOTSUPP: a kernel thread. ENOSPC: past IOLAT_MAX_THREADS.
 */
struct iolat_target {
	__u32 kind;
	__u32 flags;
	__s32 pid;
	__s32 cgroup_fd; /* a directory of cgroup v2 */
	char comm[IOLAT_COMM_SIZE];
};

/* ENOENT: no binary is waiting. Each one is handed out once. */
struct iolat_binary_request {
	__u64 buffer; /* in: receives the path, or for a vDSO its image */
	__u32 size;   /* in: the buffer's, out: the bytes written */
	__u32 id;     /* from 1; reused only after IOLAT_RECORD_BINARY_GONE */
	__s32 fd;     /* read-only, or a negative errno */
	__s32 pid;    /* of a process that mapped it */
	__u32 is_vdso;
	__u32 waiting; /* after this one, which has waited longest */
};

/* ENOENT: no such binary. EEXIST: it has a table. ENOEXEC: invalid. E2BIG: past a limit. */
struct iolat_table_upload {
	__u64 table; /* the address of a struct iolat_table */
	__u32 size;
	__u32 binary;
};

#define IOLAT_NEWS_BINARY 0x1 /* a table is wanted */
#define IOLAT_NEWS_DRAIN 0x2  /* memory runs low */
#define IOLAT_NEWS_ENDED 0x4  /* every target has exited */
#define IOLAT_NEWS_STOP 0x8   /* somebody asked for the watch to end */

/* The last interval: later calls are dropped, and every call in progress is described. */
#define IOLAT_SEAL_FINAL 0x1

struct iolat_seal {
	__u32 flags;
	__u32 reserved;
	__u64 start_ns, end_ns; /* out: the interval */
	__u64 read_size;	/* out: a buffer of this size is enough for READ */
};

/* Once for each SEAL. ENOSPC: the buffer is smaller than SEAL asked for. */
struct iolat_read {
	__u64 buffer;
	__u64 size; /* in: the buffer's, out: the bytes written */
};

/* ENOENT: the cgroup is gone. */
struct iolat_cgroup_path {
	__u64 id;
	char path[IOLAT_PATH_SIZE]; /* out */
};

/* Describes the watch with the lowest ID that is at least @id. ENOENT: there is none. */
struct iolat_status {
	__u32 id;
	__s32 owner_pid; /* in the caller's PID namespace, or 0 */
	__u32 running;
	__u32 threads;
	__u64 duration_ns;
	__u64 memory_used, memory_bytes, table_bytes;
	char label[IOLAT_LABEL_SIZE];
};

#define IOLAT_IOC_MAGIC 0xb9
#define IOLAT_IOC_VERSION _IOR(IOLAT_IOC_MAGIC, 0, struct iolat_version)
#define IOLAT_IOC_CREATE _IOWR(IOLAT_IOC_MAGIC, 1, struct iolat_create)
#define IOLAT_IOC_TARGET _IOW(IOLAT_IOC_MAGIC, 2, struct iolat_target)
#define IOLAT_IOC_NEXT_BINARY _IOWR(IOLAT_IOC_MAGIC, 3, struct iolat_binary_request)
#define IOLAT_IOC_TABLE _IOW(IOLAT_IOC_MAGIC, 4, struct iolat_table_upload)
#define IOLAT_IOC_NEWS _IOR(IOLAT_IOC_MAGIC, 5, __u32) /* takes the IOLAT_NEWS_* bits */
#define IOLAT_IOC_SEAL _IOWR(IOLAT_IOC_MAGIC, 6, struct iolat_seal)
#define IOLAT_IOC_READ _IOWR(IOLAT_IOC_MAGIC, 7, struct iolat_read)
#define IOLAT_IOC_RELEASE _IO(IOLAT_IOC_MAGIC, 8)
#define IOLAT_IOC_CGROUP_PATH _IOWR(IOLAT_IOC_MAGIC, 9, struct iolat_cgroup_path)
/* Wants the table of the binary that the caller maps at this address. ENOENT: none, or no code. */
#define IOLAT_IOC_WANT _IOW(IOLAT_IOC_MAGIC, 13, __u64)
/* These three need no watch of the caller's own. */
#define IOLAT_IOC_LIST _IOWR(IOLAT_IOC_MAGIC, 10, struct iolat_status)
#define IOLAT_IOC_STOP _IOW(IOLAT_IOC_MAGIC, 11, __u32) /* by ID; ENOENT: it is not running */
#define IOLAT_IOC_CLEAR _IO(IOLAT_IOC_MAGIC, 12)	/* forgets the finished watches */

#define IOLAT_FAMILY_NAME "iolat"

enum iolat_command {
	IOLAT_CMD_UNSPEC,
	IOLAT_CMD_ATTENTION,
	/*
	 * Between READ and RELEASE, from the watch's own socket (ENOENT from any other). The reply
	 * has the next of the interval's slow events, and none once all were sent.
	 */
	IOLAT_CMD_EVENTS,
};

enum iolat_attribute {
	IOLAT_ATTR_UNSPEC,
	IOLAT_ATTR_EVENTS, /* an array of struct iolat_event */
};

#endif
