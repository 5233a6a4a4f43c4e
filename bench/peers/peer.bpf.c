// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cheapest eBPF program we know that keeps a process tree's latency histograms: BTF
 * tracepoints, arrays in place of hashes and task storage, per-CPU log-linear buckets, and stack
 * IDs from frame pointers. It spends memory for speed, and does less than iolat's default mode.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "peer.h"

#define SUB_BITS 2
#define STACKS 16384
#define KERNEL_TYPE __attribute__((preserve_access_index))

struct fdtable {
	void **fd;
} KERNEL_TYPE;

struct files_struct {
	struct fdtable *fdt;
} KERNEL_TYPE;

struct task_struct {
	int pid, tgid;
	struct files_struct *files;
} KERNEL_TYPE;

#ifdef TARGET_arm64
struct pt_regs {
	__u64 regs[31];
} KERNEL_TYPE;
#define FIRST_ARGUMENT regs[0]
#define SECOND_ARGUMENT regs[1]
#else
struct pt_regs {
	__u64 di, si;
} KERNEL_TYPE;
#define FIRST_ARGUMENT di
#define SECOND_ARGUMENT si
#endif

struct key {
	__u32 syscall;
	__s32 stack;
	__u64 file;
};

struct path_key {
	struct key key;
	char path[64];
};

const volatile struct settings settings = {};
static const struct histogram empty;

#define MAP(name, kind, entries, key_type, value_type)  \
	struct {                                        \
		__uint(type, BPF_MAP_TYPE_##kind);      \
		__uint(max_entries, entries);           \
		__uint(key_size, sizeof(key_type));     \
		__uint(value_size, sizeof(value_type)); \
	} name SEC(".maps")

/* By thread ID. The loader grows it to pid_max. */
MAP(threads, ARRAY, 1, __u32, struct thread);
MAP(stacks, STACK_TRACE, STACKS, __u32, __u64[127]);
MAP(by_syscall, PERCPU_ARRAY, 512, __u32, struct histogram);
MAP(by_stack, PERCPU_ARRAY, STACKS, __u32, struct histogram);
MAP(by_key, PERCPU_HASH, 4096, struct key, struct histogram);
MAP(by_path, PERCPU_HASH, 4096, struct path_key, struct histogram);

static __always_inline struct thread *thread_of(struct task_struct *task)
{
	int only_tgid = settings.only_tgid;

	if (only_tgid && task->tgid != only_tgid)
		return NULL;

	__u32 tid = task->pid;

	return bpf_map_lookup_elem(&threads, &tid);
}

static __always_inline __u32 bucket_of(__u64 ns)
{
	__u64 rest = ns | 1 << SUB_BITS;
	__u32 log = 0;

#pragma unroll
	for (int step = 32; step; step /= 2)
		if (rest >> step) {
			rest >>= step;
			log += step;
		}
	return ((log - SUB_BITS) << SUB_BITS) + (ns >> (log - SUB_BITS));
}

static __always_inline struct histogram *find_or_add(void *map, void *key)
{
	struct histogram *histogram = bpf_map_lookup_elem(map, key);

	if (histogram)
		return histogram;
	bpf_map_update_elem(map, key, &empty, BPF_NOEXIST);
	return bpf_map_lookup_elem(map, key);
}

static __always_inline struct histogram *histogram_of(void *context, struct task_struct *task,
						      struct thread *thread)
{
	struct key key = { thread->syscall };

	if (!settings.stacks)
		return bpf_map_lookup_elem(&by_syscall, &key.syscall);
	key.stack = bpf_get_stackid(context, &stacks, BPF_F_USER_STACK);
	if (settings.paths) {
		struct path_key path_key = { key };

		bpf_probe_read_user_str(path_key.path, sizeof(path_key.path),
					(void *)thread->argument);
		return find_or_add(&by_path, &path_key);
	}
	if (settings.files) {
		bpf_probe_read_kernel(&key.file, sizeof(key.file),
				      task->files->fdt->fd + (__u32)thread->argument);
		return find_or_add(&by_key, &key);
	}

	/* A stack nearly always leads to one system call. */
	struct histogram *histogram = bpf_map_lookup_elem(&by_stack, &key.stack);

	if (histogram && (histogram->syscall == key.syscall || !histogram->count))
		return histogram;
	return find_or_add(&by_key, &key);
}

SEC("tp_btf/sys_enter")
int on_enter(__u64 *args)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf());
	struct pt_regs *registers = (void *)args[0];

	if (!thread || !thread->watched)
		return 0;
	if (settings.paths)
		thread->argument = registers->SECOND_ARGUMENT;
	if (settings.files)
		thread->argument = registers->FIRST_ARGUMENT;
	if (settings.waits)
		thread->off_cpu = 0;
	thread->syscall = args[1];
	thread->start = bpf_ktime_get_ns();
	return 0;
}

SEC("tp_btf/sys_exit")
int on_exit(__u64 *args)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = thread_of(task);

	if (!thread || !thread->start)
		return 0;

	__u64 ns = bpf_ktime_get_ns() - thread->start;
	__u64 bucket = bucket_of(ns);
	struct histogram *histogram = histogram_of(args, task, thread);

	thread->start = 0;
	if (!histogram)
		return 0;
	if (!histogram->count++) {
		histogram->syscall = thread->syscall;
		histogram->min = ns;
	}
	if (ns < histogram->min)
		histogram->min = ns;
	if (ns > histogram->max)
		histogram->max = ns;
	if (settings.waits)
		histogram->off_cpu += thread->off_cpu;
	histogram->total += ns;
	barrier_var(bucket);
	if (bucket < BUCKETS)
		histogram->bucket[bucket]++;
	return 0;
}

SEC("tp_btf/sched_switch")
int on_switch(__u64 *args)
{
	struct thread *from = thread_of((void *)args[1]), *to = thread_of((void *)args[2]);

	if (from)
		from->switched_out = bpf_ktime_get_ns();
	if (to)
		to->off_cpu += (from ? from->switched_out : bpf_ktime_get_ns()) - to->switched_out;
	return 0;
}

SEC("tp_btf/sched_process_fork")
int on_fork(__u64 *args)
{
	struct thread *parent = thread_of((void *)args[0]), *child = thread_of((void *)args[1]);

	if (parent && child)
		*child = (struct thread){ .watched = parent->watched };
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
