// SPDX-License-Identifier: GPL-2.0-only

#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "history.h"
#include "proc.h"

struct proc_file {
	const char *name;
	const char *header;
	void (*show)(struct seq_file *out, u32 watch, struct iolat_summary *summary);
	u8 text_per_byte; /* roughly, of a summary's memory */
};

/* A watched process chooses these, so all but printable ASCII becomes \ooo. So does a space. */
static void show_word(struct seq_file *out, const char *text)
{
	if (!*text)
		seq_putc(out, '-');
	while (*text) {
		const char *plain = text;

		while (*text > ' ' && *text <= '~' && *text != '\\')
			text++;
		seq_write(out, plain, text - plain);
		if (*text)
			seq_printf(out, "\\%03o", (u8)*text++);
	}
}

static u64 percentile(const struct iolat_line *line, u32 permille)
{
	return iolat_percentile(line->buckets, line->bucket_count, permille, line->latencies.min_ns,
				line->latencies.max_ns);
}

static void show_line(struct seq_file *out, u32 watch, const struct iolat_summary_process *process,
		      const struct iolat_line *line)
{
	seq_printf(out, "%u %d %s %llu %llu %llu %llu %llu %llu %llu %llu ", watch, process->pid,
		   line->name, line->latencies.count, line->errors, line->latencies.total_ns,
		   line->latencies.min_ns, percentile(line, 500), percentile(line, 990),
		   line->latencies.max_ns, line->top ? line->top->stack_id : 0);
	show_word(out, process->comm);
	seq_putc(out, '\n');
}

static void show_buckets(struct seq_file *out, u32 watch,
			 const struct iolat_summary_process *process, const struct iolat_line *line)
{
	for (u32 i = 0; i < line->bucket_count; i++)
		if (line->buckets[i].count)
			seq_printf(out, "%u %d %s %llu %llu %llu\n", watch, process->pid,
				   line->name, iolat_bucket_lowest(line->buckets[i].index),
				   iolat_bucket_highest(line->buckets[i].index),
				   line->buckets[i].count);
}

static void show_lines(struct seq_file *out, u32 watch, struct iolat_summary *summary,
		       void (*show_one)(struct seq_file *out, u32 watch,
					const struct iolat_summary_process *process,
					const struct iolat_line *line))
{
	struct iolat_summary_process *process;
	struct iolat_line *line;

	iolat_for_each_node(process, &summary->processes) {
		iolat_for_each_node(line, &process->lines) {
			if (line->latencies.count)
				show_one(out, watch, process, line);
		}
		cond_resched();
	}
}

static void show_summary(struct seq_file *out, u32 watch, struct iolat_summary *summary)
{
	show_lines(out, watch, summary, show_line);
}

static void show_histograms(struct seq_file *out, u32 watch, struct iolat_summary *summary)
{
	show_lines(out, watch, summary, show_buckets);
}

static void show_stacks(struct seq_file *out, u32 watch, struct iolat_summary *summary)
{
	struct iolat_summary_stack *stack;

	iolat_for_each_node(stack, &summary->stacks->root) {
		if (!stack->users)
			continue;
		seq_printf(out, "%u %llu %d", watch, stack->id, stack->complete);
		for (u32 i = 0; i < stack->depth; i++) {
			const struct iolat_summary_frame *frame = &stack->frames[i];

			seq_putc(out, ' ');
			show_word(out, frame->binary ? frame->binary->path :
				       frame->offset ? "[jit]" :
						       "[unknown]");
			seq_printf(out, "+0x%llx", frame->offset);
		}
		seq_putc(out, '\n');
		cond_resched();
	}
}

static const struct proc_file files[] = {
	{ "summary",
	  "watch pid syscall count errors total_ns min_ns p50_ns p99_ns max_ns top_stack comm\n",
	  show_summary, 1 },
	{ "histograms", "watch pid syscall lowest_ns highest_ns count\n", show_histograms, 1 },
	{ "stacks", "watch stack complete frames\n", show_stacks, 3 },
};

static int show_running(struct seq_file *out, const struct proc_file *file,
			struct iolat_watch *watch)
{
	struct iolat_summary *view;

	if (mutex_lock_killable(&watch->mutex))
		return -EINTR;
	view = iolat_summary_view(watch);
	if (view)
		file->show(out, watch->id, view);
	iolat_summary_free(view);
	mutex_unlock(&watch->mutex);
	return view ? 0 : -ENOMEM;
}

/* All of a file is made at its first read, so it is one moment's however slowly it is read. */
static int show(struct seq_file *out, void *unused)
{
	const struct proc_file *file = out->private;
	struct iolat_finished *finished;
	struct iolat_watch *watch;
	int error = 0;

	if (mutex_lock_killable(&iolat_watches_mutex))
		return -EINTR;
	seq_puts(out, file->header);
	list_for_each_entry(finished, &iolat_history, link) {
		if (!seq_has_overflowed(out))
			file->show(out, finished->status.id, finished->summary);
	}
	iolat_for_each_watch(watch) {
		if (!error && !seq_has_overflowed(out))
			error = show_running(out, file, watch);
	}
	mutex_unlock(&iolat_watches_mutex);
	return error;
}

/* A guess, since a buffer that proves too small doubles and all is made again. */
static size_t likely_size(void)
{
	struct iolat_finished *finished;
	struct iolat_watch *watch;
	size_t size = SZ_64K;

	mutex_lock(&iolat_watches_mutex);
	list_for_each_entry(finished, &iolat_history, link)
		size += iolat_summary_bytes(finished->summary);
	iolat_for_each_watch(watch)
		size += iolat_summary_bytes(watch->summary);
	mutex_unlock(&iolat_watches_mutex);
	return size;
}

static int open_file(struct inode *inode, struct file *file)
{
	struct proc_file *kind = pde_data(inode);

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return single_open_size(file, show, kind, likely_size() * kind->text_per_byte);
}

/* A descriptor that is passed on or inherited gives no rights. */
static ssize_t read_file(struct kiocb *request, struct iov_iter *to)
{
	return capable(CAP_SYS_ADMIN) ? seq_read_iter(request, to) : -EPERM;
}

static const struct proc_ops proc_operations = {
	.proc_open = open_file,
	.proc_read_iter = read_file,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static struct proc_dir_entry *directory;

int __init iolat_proc_init(void)
{
	directory = proc_mkdir("iolat", NULL);
	if (!directory)
		return -ENOMEM;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!proc_create_data(files[i].name, 0400, directory, &proc_operations,
				      (void *)&files[i])) {
			iolat_proc_exit();
			return -ENOMEM;
		}
	}
	return 0;
}

void iolat_proc_exit(void)
{
	proc_remove(directory);
}
