// SPDX-License-Identifier: GPL-2.0-only

#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "calls.h"
#include "drain.h"
#include "flights.h"
#include "history.h"
#include "names.h"
#include "netlink.h"
#include "notes.h"
#include "probes.h"
#include "targets.h"

#define FIRST_POOL_SIZE (SZ_4M + num_online_cpus() * SZ_256K)
#define FIRST_HEAP_SIZE (SZ_2M + num_online_cpus() * SZ_64K)
/* With --slow 0 every call is listed, but not every moment between two. */
#define DEFAULT_STRETCH_NS (10 * NSEC_PER_MSEC)
#define SHORTEST_STRETCH_NS (100 * NSEC_PER_USEC)
/* More than this are left only by a tool that has stopped draining. */
#define MOST_DEAD_THREADS 65536
/* Set in the news while the tool has not been told of them. */
#define UNSENT BIT(30)

LIST_HEAD(iolat_watches);
DEFINE_MUTEX(iolat_watches_mutex);
static u32 last_id, watch_count;

void iolat_watch_announce(struct iolat_watch *watch, u32 news)
{
	if ((atomic_read(&watch->news) & news) == news)
		return;
	atomic_or(news | UNSENT, &watch->news);
	iolat_worker_wake(&watch->worker);
}

u32 iolat_watch_take_news(struct iolat_watch *watch)
{
	/* A drain is news until it happens, and is announced only once. */
	u32 news = atomic_fetch_and(IOLAT_NEWS_DRAIN, &watch->news) & ~UNSENT;

	return READ_ONCE(watch->live_threads) ? news & ~IOLAT_NEWS_ENDED : news;
}

int iolat_watch_top_up(struct iolat_watch *watch)
{
	int error;

	if (!iolat_pool_is_low(&watch->pool) && !iolat_pool_is_low(&watch->heap.pool))
		return 0;
	mutex_lock(&watch->growth_mutex);
	error = iolat_pool_top_up(&watch->heap.pool) ?: iolat_pool_top_up(&watch->pool);
	mutex_unlock(&watch->growth_mutex);
	return error;
}

static void serve_probes(struct kthread_work *work)
{
	struct iolat_watch *watch = container_of(work, struct iolat_watch, worker.work);

	if (atomic_fetch_andnot(UNSENT, &watch->news) & UNSENT)
		iolat_netlink_send_attention(watch);
	if (atomic_xchg(&watch->unnoticed, 0))
		iolat_threads_notice();
	iolat_watch_top_up(watch);
	if (READ_ONCE(watch->dead_threads) >= MOST_DEAD_THREADS && mutex_trylock(&watch->mutex)) {
		if (!watch->closing)
			iolat_drop_ended(watch);
		mutex_unlock(&watch->mutex);
	}
}

static int make_stand_ins(struct iolat_watch *watch)
{
	u64 buffer[DIV_ROUND_UP(sizeof(struct iolat_file) + 1, sizeof(u64))] = {};
	struct iolat_key key = { buffer, sizeof(struct iolat_stack), IOLAT_ITEM_STACK };
	struct iolat_file *file = (void *)buffer;

	watch->folded_stack = iolat_item_lasting(watch, &key);
	key = (struct iolat_key){ buffer, sizeof(buffer), IOLAT_ITEM_FILE };
	file->flags = IOLAT_FILE_FOLDED;
	for (; file->kind < IOLAT_FILE_KINDS; file->kind++) {
		watch->folded_files[file->kind] = iolat_item_lasting(watch, &key);
		if (!watch->folded_stack || !watch->folded_files[file->kind])
			return -ENOMEM;
	}
	return 0;
}

static int configure_calls(struct iolat_watch *watch, u64 address)
{
	struct iolat_call_spec *specs;
	int error;

	watch->calls = kvcalloc(IOLAT_CALLS, sizeof(*watch->calls), GFP_KERNEL);
	watch->call_names = kvcalloc(IOLAT_CALLS, sizeof(*watch->call_names), GFP_KERNEL);
	if (!watch->calls || !watch->call_names)
		return -ENOMEM;
	specs = vmemdup_user(u64_to_user_ptr(address), IOLAT_CALLS * sizeof(*specs));
	if (IS_ERR(specs))
		return PTR_ERR(specs);
	error = iolat_calls_configure(watch, specs);
	kvfree(specs);
	return error;
}

static int allocate(struct iolat_watch *watch)
{
	watch->binaries = iolat_binaries_new();
	watch->flights = iolat_flights_new();
	watch->drain = iolat_drain_new(watch);
	watch->summary = iolat_summary_new();
	if (!watch->binaries || !watch->flights || !watch->drain || !watch->summary)
		return -ENOMEM;
	return iolat_epoch_init(&watch->epochs[0], watch)		   ?:
		       iolat_epoch_init(&watch->epochs[1], watch)	   ?:
		       iolat_pool_grow(&watch->pool, FIRST_POOL_SIZE)	   ?:
		       iolat_pool_grow(&watch->heap.pool, FIRST_HEAP_SIZE) ?:
									     make_stand_ins(watch);
}

static void initialize(struct iolat_watch *watch, const struct iolat_create *request)
{
	watch->flags = request->flags;
	watch->slow_ns = request->slow_ns;
	watch->stretch_ns = max_t(u64, request->slow_ns ?: DEFAULT_STRETCH_NS, SHORTEST_STRETCH_NS);
	watch->seed = get_random_u64();
	watch->pid_ns = get_pid_ns(task_active_pid_ns(current));
	watch->mount_ns = current->nsproxy->mnt_ns;
	watch->owner = get_pid(task_tgid(current));
	watch->live = watch->epochs;
	watch->live->serial = IOLAT_EPOCH_CLONE + 1;
	memcpy(watch->label, request->label, sizeof(watch->label) - 1);

	iolat_pool_init(&watch->pool, IOLAT_CHUNK_SIZE, request->memory_bytes);
	iolat_heap_init(&watch->heap);
	raw_spin_lock_init(&watch->rows_lock);
	INIT_LIST_HEAD(&watch->threads);
	INIT_LIST_HEAD(&watch->processes);
	INIT_LIST_HEAD(&watch->buried);
	mutex_init(&watch->growth_mutex);
	mutex_init(&watch->mutex);
}

/* No probe sees the watch any more, and its epochs are empty. */
static void free_watch(struct iolat_watch *watch)
{
	iolat_threads_free(watch);
	iolat_drain_free(watch->drain);
	iolat_flights_free(watch->flights);
	/* Ranges go back to the heap, and let go of their binaries, in RCU callbacks. */
	rcu_barrier();
	iolat_worker_stop(&watch->worker);

	iolat_summary_free(watch->summary);
	iolat_binaries_free(watch->binaries);
	iolat_epoch_destroy(&watch->epochs[0]);
	iolat_epoch_destroy(&watch->epochs[1]);
	iolat_pool_destroy(&watch->pool);
	iolat_pool_destroy(&watch->heap.pool);
	iolat_netlink_detach(watch);
	iolat_targets_release(watch);
	put_pid(watch->owner);
	put_pid_ns(watch->pid_ns);
	kvfree(watch->calls);
	kvfree(watch->call_names);
	kvfree(watch);
}

static int enlist(struct iolat_watch *watch)
{
	int error = -EUSERS;

	mutex_lock(&iolat_watches_mutex);
	if (!watch_count)
		iolat_clock_choose(watch->flags & IOLAT_COUNTER_IS_CLOCK);
	if (watch_count < IOLAT_MAX_WATCHES)
		error = iolat_hooks_get(watch->flags);
	if (!error) {
		watch->id = ++last_id;
		watch_count++;
		list_add_tail_rcu(&watch->link, &iolat_watches);
	}
	mutex_unlock(&iolat_watches_mutex);
	return error;
}

struct iolat_watch *iolat_watch_create(struct iolat_create *request, struct file *device)
{
	struct iolat_watch *watch;
	int error;

	if ((request->flags & ~IOLAT_CREATE_FLAGS) || request->memory_bytes < IOLAT_MIN_MEMORY ||
	    request->memory_bytes > IOLAT_MAX_MEMORY || request->slow_ns > IOLAT_MAX_SLOW_NS)
		return ERR_PTR(-EINVAL);
	if ((request->flags & IOLAT_COLLECT_FILES) && !iolat_paths_usable(&device->f_path))
		return ERR_PTR(-EMEDIUMTYPE);
	watch = kvzalloc(sizeof(*watch), GFP_KERNEL);
	if (!watch)
		return ERR_PTR(-ENOMEM);
	initialize(watch, request);
	error = iolat_netlink_attach(watch, request->socket)		 ?:
			configure_calls(watch, request->calls)		 ?:
			iolat_worker_start(&watch->worker, serve_probes) ?:
			allocate(watch)					 ?:
									   enlist(watch);
	if (error) {
		free_watch(watch);
		return ERR_PTR(error);
	}
	request->id = watch->id;
	return watch;
}

struct iolat_status iolat_watch_status(struct iolat_watch *watch)
{
	enum iolat_watch_state state = READ_ONCE(watch->state);
	u64 end = state == IOLAT_WATCH_RUNNING ? iolat_now() : iolat_live(watch)->start;
	struct iolat_status status = {
		.id = watch->id,
		.owner_pid = pid_vnr(watch->owner),
		.running = true,
		.threads = READ_ONCE(watch->live_threads),
		.duration_ns = iolat_since_start(watch, end),
		.memory_used = READ_ONCE(watch->pool.used),
		.memory_bytes = watch->pool.limit,
		.table_bytes = iolat_binaries_table_bytes(watch),
	};

	memcpy(status.label, watch->label, sizeof(status.label));
	return status;
}

/* What a tool that was killed had not drained still reaches /proc. */
static void finish_summary(struct iolat_watch *watch)
{
	struct iolat_epoch *sealed = iolat_drain_sealed(watch->drain);
	struct iolat_status status = iolat_watch_status(watch);
	struct iolat_process *process;

	if (watch->state == IOLAT_WATCH_PREPARING)
		return;
	if (sealed)
		iolat_summary_add_epoch(watch->summary, sealed);
	if (watch->state == IOLAT_WATCH_RUNNING) {
		list_for_each_entry(process, &watch->processes, link)
			iolat_summary_name_process(watch->summary, process->serial, process->pid,
						   process->comm);
		iolat_summary_add_epoch(watch->summary, watch->live);
	}
	status = (struct iolat_status){ .id = status.id, .duration_ns = status.duration_ns };
	memcpy(status.label, watch->label, sizeof(status.label));
	iolat_history_add(&status, watch->summary);
	watch->summary = NULL;
}

void iolat_watch_destroy(struct iolat_watch *watch)
{
	mutex_lock(&iolat_watches_mutex);
	mutex_lock(&watch->mutex);
	list_del_rcu(&watch->link);
	watch_count--;
	iolat_threads_detach(watch);
	iolat_hooks_put(watch->flags);
	finish_summary(watch);
	mutex_unlock(&watch->mutex);
	mutex_unlock(&iolat_watches_mutex);

	iolat_epoch_empty(&watch->epochs[0]);
	iolat_epoch_empty(&watch->epochs[1]);
	free_watch(watch);
}
