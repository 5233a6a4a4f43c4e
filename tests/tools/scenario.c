// SPDX-License-Identifier: GPL-2.0-only
#include "scenario.h"

#include <math.h>

#include "base/units.h"

/* Stacks list their frames innermost first. A leading - marks the C library, and ? no symbol. */
static const struct site {
	const char *stack, *kernel_stack;
	struct call call;
	double per_second, median_us;
	uint64_t bytes;
	enum iolat_wait wait;
	double waiting;
} sites[] = {
	{ "-fdatasync sync_journal commit run_query serve main",
	  "schedule jbd2_log_wait_commit ext4_sync_file __x64_sys_fdatasync",
	  { 0, CLASS_FLUSH, "fdatasync", .file = "/var/lib/shop/shop.db-journal",
	    .device = "vda1" },
	  30,
	  7000,
	  0,
	  IOLAT_WAIT_JOURNAL,
	  0.9 },
	{ "-fdatasync sync_pages commit run_query serve main",
	  "io_schedule folio_wait_writeback ext4_sync_file __x64_sys_fdatasync",
	  { 0, CLASS_FLUSH, "fdatasync", .file = "/var/lib/shop/shop.db", .device = "vda1" },
	  30,
	  2500,
	  0,
	  IOLAT_WAIT_DISK,
	  0.9 },
	{ "-pwrite64 write_journal commit run_query serve main",
	  "copy_from_user ext4_buffered_write_iter __x64_sys_pwrite64",
	  { 0, CLASS_WRITE, "pwrite64", .file = "/var/lib/shop/shop.db-journal", .device = "vda1" },
	  60,
	  60,
	  4096,
	  IOLAT_WAIT_CPU,
	  0.05 },
	{ "-pread64 read_page seek_row run_query serve main",
	  "copy_to_user filemap_read __x64_sys_pread64",
	  { 0, CLASS_READ, "pread64", .file = "/var/lib/shop/shop.db", .device = "vda1" },
	  300,
	  200,
	  4096,
	  IOLAT_WAIT_DISK,
	  0.7 },
	{ "-read read_setting reload serve main",
	  "copy_to_user filemap_read __x64_sys_read",
	  { 0, CLASS_READ, "read", .file = "/etc/shop/shop.conf", .device = "vda1" },
	  2000,
	  4,
	  1,
	  IOLAT_WAIT_CPU,
	  0 },
	{ "-open64 ? find_plugin reload serve main",
	  "link_path_walk __x64_sys_openat",
	  { 0, CLASS_METADATA, "openat", .error = "ENOENT", .file = "/usr/lib/shop/audit.so" },
	  200,
	  45,
	  0,
	  IOLAT_WAIT_CPU,
	  0 },
	{ "-fcntl lock_table run_query serve main",
	  "schedule fcntl_setlk __x64_sys_fcntl",
	  { 0, CLASS_METADATA, "fcntl", "F_SETLKW", .file = "/var/lib/shop/shop.db",
	    .device = "vda1" },
	  10,
	  1500,
	  0,
	  IOLAT_WAIT_LOCK,
	  0.98 },
	{ "-send reply serve main",
	  "tcp_sendmsg __x64_sys_sendto",
	  { 0, CLASS_NETWORK, "sendto", .file = "tcp:192.0.2.7:5432" },
	  100,
	  50,
	  900,
	  IOLAT_WAIT_NETWORK,
	  0.2 },
	{ "scan_index seek_row run_query serve main",
	  "io_schedule filemap_fault handle_mm_fault",
	  { ACTIVITY_FAULT, CLASS_READ, "major_fault", .file = "/var/lib/shop/shop.idx",
	    .device = "vda1" },
	  5,
	  900,
	  0,
	  IOLAT_WAIT_DISK,
	  0.95 },
	{ "-syscall submit_log serve main",
	  "io_submit_sqes",
	  { ACTIVITY_ASYNC, CLASS_WRITE, "io_uring:write", .file = "/var/log/shop.log",
	    .device = "vda1" },
	  20,
	  400,
	  512,
	  IOLAT_WAIT_DISK,
	  1 },
	{ "-epoll_wait next_request serve main",
	  "schedule ep_poll __x64_sys_epoll_wait",
	  { 0, CLASS_WAIT, "epoll_wait", .file = "anon_inode:[eventpoll]" },
	  20,
	  5000,
	  0,
	  IOLAT_WAIT_POLL,
	  0.99 },
};

static const char *const computing[] = { "compare_rows sort_rows run_query serve main",
					 "checksum write_journal commit run_query serve main",
					 "-memcpy parse run_query serve main" };

static const char *const hostile_names[] = {
	"<script>alert(1)</script>", "new\nline",    "\033[31mred\033]0;title\a",
	"quote\"back\\slash'",	     "=cmd|calc!A1", "bad\xff\xc0utf8",
	"semi;colon, comma",	     "%s%n%d",	     "\xe2\x80\xaertl\xc2\x9b",
	"日本語\t</title>",
};

constexpr uint64_t SLOW_NS = 10 * NS_PER_MS;

struct play {
	const struct scenario *scenario;
	struct store_writer *writer;
	GRand *random;
	GStringChunk *strings;
	GHashTable *stacks;
	uint64_t generation, start_ns;
	struct thread_span span;
};

/* With hostile names on, spoils @name, the same way each time. */
static const char *spoil(struct play *play, const char *name)
{
	if (!name || !play->scenario->hostile)
		return name;

	g_autofree char *spoiled = g_strconcat(
		name, hostile_names[g_str_hash(name) % G_N_ELEMENTS(hostile_names)], nullptr);

	return g_string_chunk_insert_const(play->strings, spoiled);
}

static struct frame make_frame(struct play *play, const char *name, bool kernel)
{
	uint32_t build = (uint32_t)play->scenario->build, hash = g_str_hash(name);
	struct frame frame = { spoil(play, name), spoil(play, "/usr/bin/shopd"),
			       .offset = 0x1000 + hash % 0x80000 + build * 0x40 };

	if (kernel)
		return (struct frame){ frame.function, "[kernel]", .flags = FRAME_KERNEL };
	if (*name == '-')
		return (struct frame){ name + 1, "/usr/lib/libc.so.6", .offset = frame.offset,
				       .flags = FRAME_RUNTIME };
	if (*name == '?') {
		g_autofree char *label = g_strdup_printf("libplug.so+0x%x", 0x2a10 + build * 0x40);

		return (struct frame){ g_string_chunk_insert_const(play->strings, label),
				       "/usr/lib/libplug.so", .offset = frame.offset,
				       .flags = FRAME_UNNAMED };
	}
	frame.build_id = build ? "b1d2" : "b1d1";
	frame.source_file = spoil(play, hash % 2 ? "/src/shop/pager.c" : "/src/shop/query.c");
	frame.source_line = 1 + hash % 400 + build * 3;
	return frame;
}

static stack_id add_stack(struct play *play, const char *names, bool kernel)
{
	stack_id id = (stack_id)GPOINTER_TO_SIZE(g_hash_table_lookup(play->stacks, names));

	if (id)
		return id;

	g_auto(GStrv) words = g_strsplit(names, " ", -1);
	struct frame frames[32];
	size_t count = 0;

	for (; words[count]; count++)
		frames[count] = make_frame(play, words[count], kernel);
	id = store_add_stack(play->writer, frames, count, true);
	g_hash_table_insert(play->stacks, g_strdup(names), GSIZE_TO_POINTER(id));
	return id;
}

static uint64_t draw(struct play *play, double median_us)
{
	double normal = sqrt(-2 * log(1 - g_rand_double(play->random))) *
			cos(2 * G_PI * g_rand_double(play->random));

	return 1 + (uint64_t)(median_us * 1000 * exp(0.7 * normal));
}

static void add_slow_call(struct play *play, const struct site *site, const struct call_row *row,
			  uint64_t ns)
{
	struct event event = {
		row->actor,
		row->call,
		play->start_ns + scale(less(NS_PER_S, ns), ns % 1000, 1000),
		ns,
		.result = row->call.error ? -2 : (int64_t)site->bytes,
		.size = site->bytes ? (int64_t)site->bytes : -1,
		.offset = -1,
		.blocked_in = add_stack(play, site->kernel_stack, true),
		.blocked_ns = (uint64_t)((double)ns * site->waiting),
		.woken_by = { 77, site->wait == IOLAT_WAIT_JOURNAL ? spoil(play, "jbd2/vda1-8") :
								     nullptr },
	};

	event.wait_ns[site->wait] = event.blocked_ns;
	store_add_slow_event(play->writer, &event);
	if (site->wait == IOLAT_WAIT_DISK)
		store_add_device_event(play->writer,
				       &(struct device_event){ "vda1", "vda", DEVICE_WRITE,
							       event.start_ns, event.blocked_ns,
							       4096, ns % 65536, true });
}

static void add_traffic(struct play *play, const struct call_row *row)
{
	struct device_row traffic = { "vda1",
				      "vda",
				      (enum device_operation)row->call.class,
				      row->latencies,
				      row->latencies.bytes / 4 * 3,
				      (uint32_t)g_rand_int_range(play->random, 1, 9) };

	store_add_device_row(play->writer, &traffic);
}

/* Returns the time that the calls took. */
static uint64_t add_row(struct play *play, const struct site *site, const char *stack,
			const char *file, uint64_t count)
{
	struct iolat_bucket buckets[IOLAT_BUCKETS];
	struct call_row row = { play->span.actor,
				site->call,
				site->call.error ? count : 0,
				{ count, count * site->bytes, .min_ns = UINT64_MAX,
				  .buckets = buckets } };
	struct latencies *sum = &row.latencies;
	uint32_t counts[IOLAT_BUCKETS] = {};
	double factor = site->call.class == CLASS_FLUSH ? play->scenario->flush_factor : 1;

	row.call.stack = add_stack(play, stack, false);
	row.call.file = spoil(play, file);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t ns = draw(play, site->median_us * factor);

		counts[iolat_bucket_of(ns)]++;
		sum->total_ns += ns;
		sum->min_ns = MIN(sum->min_ns, ns);
		sum->max_ns = MAX(sum->max_ns, ns);
		row.slow_count += ns >= SLOW_NS;
		if (ns >= SLOW_NS)
			add_slow_call(play, site, &row, ns);
	}
	for (uint32_t i = iolat_bucket_of(sum->min_ns); i <= iolat_bucket_of(sum->max_ns); i++)
		if (counts[i])
			buckets[sum->bucket_count++] = (struct iolat_bucket){ i, counts[i] };
	row.wait_ns[site->wait] = (uint64_t)((double)sum->total_ns * site->waiting);
	store_add_calls(play->writer, &row);
	if (site->wait == IOLAT_WAIT_DISK && stack == site->stack)
		add_traffic(play, &row);
	return sum->total_ns;
}

static void add_sample(struct play *play, const char *stack, const struct site *call, uint64_t ns)
{
	struct sample_row sample = { play->span.actor, add_stack(play, stack, false),
				     .cpu_ns = ns };

	if (call) {
		const char *running = call->kernel_stack;

		while (strstr(running, "schedule") && strchr(running, ' '))
			running = strchr(running, ' ') + 1;
		sample.kernel_stack = add_stack(play, running, true);
		sample.syscall = call->call.syscall;
	}
	play->span.cpu_ns += ns;
	if (ns)
		store_add_samples(play->writer, &sample);
}

static struct actor worker(struct play *play, int index)
{
	return (struct actor){
		2 + (uint64_t)index / 4, 2 + (uint64_t)index,
		1001 + index / 4 * 4,	 1001 + index,
		spoil(play, "shopd"),	 spoil(play, "/system.slice/shopd.service")
	};
}

static void add_stretch(struct play *play)
{
	struct event stretch = {
		play->span.actor,
		{ ACTIVITY_STRETCH, CLASS_OTHER, .stack = add_stack(play, computing[0], false) },
		play->start_ns + NS_PER_S / 2,
		SLOW_NS + draw(play, 9000),
		.size = -1,
		.offset = -1,
		.preempted_by = { 88, spoil(play, "backup") },
	};

	stretch.wait_ns[IOLAT_WAIT_CPU] = play->span.runqueue_ns = stretch.duration_ns / 10 * 9;
	store_add_slow_event(play->writer, &stretch);
}

static void play_worker(struct play *play, int index)
{
	struct thread_span *span = &play->span;

	*span = (struct thread_span){ worker(play, index), play->start_ns, NS_PER_S };
	for (const struct site *site = sites; site < sites + G_N_ELEMENTS(sites); site++) {
		uint64_t count = 1 + (uint64_t)(site->per_second *
						g_rand_double_range(play->random, 0.4, 1.2));
		uint64_t ns = add_row(play, site, site->stack, site->call.file, count);

		span->context_switches += site->waiting > 0.5 ? count : 0;
		if (site->call.activity == ACTIVITY_FAULT)
			span->fault_ns += ns;
		if (site->call.activity == ACTIVITY_SYSCALL) {
			span->syscall_ns += ns;
			add_sample(play, site->stack, site,
				   (uint64_t)((double)ns * (1 - site->waiting)));
		}
	}
	for (size_t i = 0; i < G_N_ELEMENTS(computing); i++) {
		uint64_t ns = draw(play, 40000.0 / (double)(1 + i)) % (NS_PER_S / 10);

		add_sample(play, computing[i], nullptr, ns);
		span->user_ns += ns;
	}
	if (g_rand_int_range(play->random, 0, 8) == 0)
		add_stretch(play);

	uint64_t used_ns = span->user_ns + span->syscall_ns + span->fault_ns + span->runqueue_ns;

	span->wall_ns = MAX(span->wall_ns, used_ns);
	span->other_ns = span->wall_ns - used_ns;
	store_add_thread_span(play->writer, span);
}

static void add_further_rows(struct play *play, int64_t first, int64_t end)
{
	const struct site *site = &sites[3];

	for (int64_t row = first; row < end; row++) {
		int n = (int)(row % play->scenario->stacks);
		char stack[256], file[64];

		g_snprintf(
			stack, sizeof(stack),
			"-pread64 load_%d step_%d plan_%d stage_%d pass_%d dispatch execute run_query serve main",
			n, n / 4, n / 16, n / 64, n / 256);
		g_snprintf(file, sizeof(file), "/var/lib/shop/parts/%d/part-%d.dat",
			   (int)(row % 97), (int)row);
		play->span.actor = worker(play, (int)(row % play->scenario->threads));
		add_row(play, site, stack, file, 1 + (uint64_t)row % 5);
	}
}

static void add_processes(struct play *play)
{
	struct actor parent = { 1, 1, 1000, 1000, spoil(play, "shopd") };
	struct event waiting = {
		parent,
		{ 0, CLASS_WAIT, "wait4",
		  .stack = add_stack(play, "-wait4 supervise main", false) },
		.began_before_watch = true,
		.size = -1,
		.offset = -1,
		.blocked_in = add_stack(play, "schedule do_wait kernel_wait4", true),
	};

	store_add_process(play->writer, &(struct process){ 1, 0, 1000, parent.comm,
							   spoil(play, "shopd --workers") });
	store_set_progress(play->writer, &waiting, IOLAT_WAIT_CHILD);
	for (int i = 0; i < play->scenario->threads; i += 4) {
		struct actor child = worker(play, i);

		store_add_process(play->writer, &(struct process){ child.process_serial, 1,
								   child.pid, child.comm });
	}
}

bool scenario_play(const struct scenario *scenario, struct store_writer *writer, second_done *done,
		   GError **error)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)scenario->seed);
	g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
	g_autoptr(GHashTable) stacks =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	struct play play = { scenario, writer, random, strings, stacks };
	int64_t rows = scenario->rows;

	for (int second = 0; second < scenario->seconds; second++) {
		if (play.generation != store_stack_generation(writer))
			g_hash_table_remove_all(stacks);
		play.generation = store_stack_generation(writer);
		play.start_ns = (uint64_t)second * NS_PER_S;
		store_begin_interval(writer, play.start_ns, play.start_ns + NS_PER_S);
		if (!second)
			add_processes(&play);
		for (int i = 0; i < scenario->threads; i++)
			play_worker(&play, i);
		add_further_rows(&play, rows * second / scenario->seconds,
				 rows * (second + 1) / scenario->seconds);
		add_further_rows(&play, rows, rows + scenario->steady_rows);
		if (!store_end_interval(writer, error))
			return false;
		done(second + 1);
	}
	return true;
}
