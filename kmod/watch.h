/* SPDX-License-Identifier: GPL-2.0-only */
/* One watch: its settings, its memory and what it knows of its targets. */
#ifndef IOLAT_KMOD_WATCH_H
#define IOLAT_KMOD_WATCH_H

#include <linux/hashtable.h>
#include <linux/mutex.h>

#include "clock.h"
#include "epoch.h"
#include "heap.h"
#include "worker.h"

struct iolat_binaries;
struct iolat_device;
struct iolat_drain;
struct iolat_flights;
struct iolat_site;
struct iolat_summary;

/* What the entry probe does before it reads the clock. */
enum iolat_entry_work {
	IOLAT_ENTRY_NONE,
	IOLAT_ENTRY_FILE, /* name the file of fd_offset */
	IOLAT_ENTRY_ROLE,
};

/* A struct iolat_call_spec as the probes use it. */
struct iolat_call {
	s64 bytes_mask;
	u16 plain_key; /* its rows' when it succeeds, or with exit_work, no row's */
	u16 index;
	u8 recent_row;
	u16 fd_offset; /* in struct pt_regs */
	u8 entry_work;
	bool exit_work; /* there is more to do at its exit than to count it */
	u8 role;
	bool names_file;
	u8 fd_arg, path_arg, size_arg, offset_arg, request_arg;
	u8 counted_kinds, idle_kinds;
} __aligned(32);

enum iolat_watch_state {
	IOLAT_WATCH_PREPARING,
	IOLAT_WATCH_RUNNING,
	IOLAT_WATCH_ENDED, /* its last interval is sealed */
};

struct iolat_watch {
	/* Probes read these at every call. Only a drain writes them. */
	struct iolat_epoch *live;
	u32 flags;
	u64 slow_ns, stretch_ns;
	u64 seed;
	struct iolat_call *calls;
	u64 start;
	struct pid_namespace *pid_ns;
	const void *mount_ns; /* only ever compared */
	struct iolat_item *folded_stack, *folded_files[IOLAT_FILE_KINDS];

	/* What is watched besides PIDs and their descendants. */
	bool all;
	char comm[IOLAT_COMM_SIZE];
	struct cgroup *cgroup;
	struct pid *owner;

	struct iolat_binaries *binaries;
	struct iolat_flights *flights;
	struct iolat_site *sites[256];
	struct iolat_device *devices[64];
	struct iolat_epoch epochs[2];

	struct iolat_pool pool ____cacheline_aligned;
	struct iolat_heap heap;
	raw_spinlock_t rows_lock;
	atomic_t site_count, device_count;
	atomic64_t lost[IOLAT_LOSSES];

	/* Added to under iolat_threads_lock. Only the holder of @mutex takes from the lists. */
	struct list_head threads, processes;
	DECLARE_HASHTABLE(processes_by_signal, 10);
	struct list_head buried; /* threads to free after an RCU grace period */
	u32 live_threads, dead_threads;
	u64 last_serial;
	bool closing;
	atomic_t uninspected; /* some process was taken with no parent to learn from */
	atomic_t unnoticed;   /* some task was taken while it may have run on another CPU */

	atomic_t news;
	struct iolat_worker worker;
	struct mutex growth_mutex; /* the pools grow even while a drain holds @mutex */
	struct socket *socket;
	u32 port;

	struct mutex mutex; /* all that may sleep */
	enum iolat_watch_state state;
	struct iolat_drain *drain;
	struct iolat_summary *summary;
	char (*call_names)[IOLAT_NAME_SIZE];
	u32 id;
	char label[IOLAT_LABEL_SIZE];
	struct list_head link;
};

/* The running watches. Probes read the list under RCU. */
extern struct list_head iolat_watches;
extern struct mutex iolat_watches_mutex;

#define iolat_for_each_watch(watch) list_for_each_entry_rcu(watch, &iolat_watches, link, true)

struct iolat_watch *iolat_watch_create(struct iolat_create *request, struct file *device);
void iolat_watch_destroy(struct iolat_watch *watch);

/* Safe in any context. */
void iolat_watch_announce(struct iolat_watch *watch, u32 news);

u32 iolat_watch_take_news(struct iolat_watch *watch);
struct iolat_status iolat_watch_status(struct iolat_watch *watch);

/* Makes sure that half of each pool is free, as far as the limits allow. */
int iolat_watch_top_up(struct iolat_watch *watch);

static __always_inline struct iolat_epoch *iolat_live(struct iolat_watch *watch)
{
	return READ_ONCE(watch->live);
}

/* Whether tasks that are no descendants of its own may still join it. */
static inline bool iolat_has_selector(const struct iolat_watch *watch)
{
	return READ_ONCE(watch->all) || watch->comm[0] || READ_ONCE(watch->cgroup);
}

static inline void iolat_lose(struct iolat_watch *watch, enum iolat_loss loss)
{
	atomic64_inc(&watch->lost[loss]);
}

static inline u64 iolat_since_start(const struct iolat_watch *watch, u64 instant)
{
	return iolat_elapsed(watch->start, instant);
}

#endif
