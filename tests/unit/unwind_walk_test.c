// SPDX-License-Identifier: GPL-2.0-only
/* The walker against libgcc's, on this program's own stack, wherever a timer interrupts it. */
#include <alloca.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "binaries.h"
#include "iolat_unwind.h"

static constexpr int SAMPLES = 3000;

struct mapping {
	struct range range;
	uint64_t offset;
	GBytes *table;
};

struct iolat_source {
	uint64_t frame_pointer;
	uint64_t link;
};

static GArray *mappings;
static volatile int samples, disagreements;
static volatile uint64_t disagreed_at;

[[gnu::no_sanitize_address]] static bool iolat_source_memory(struct iolat_source *source,
							     __u64 address, __u64 *value)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	*value = *(const __u64 *)address;
	return true;
}

static bool iolat_source_register(struct iolat_source *source, __u32 number, __u64 *value)
{
	*value = number == IOLAT_ARM64_X30 ? source->link : source->frame_pointer;
	return number == IOLAT_ARM64_X30 || number == iolat_frame_pointer_rule()->base_register;
}

static __u64 iolat_source_code_address(__u64 address)
{
	return address & ((1ULL << 48) - 1);
}

static struct binary *add_vdso(struct symbols *symbols, struct range range)
{
	int fd = memfd_create("vdso", MFD_CLOEXEC);

	assert_true(write(fd, (void *)range.start, range.end - range.start) > 0);
	return symbols_add_binary(symbols, fd, "[vdso]", getpid());
}

static void load_tables(struct symbols *symbols)
{
	g_autofree char *text = shell_output(
		"awk '$2 ~ /x/ && $6 ~ /^(.vdso|[/])/ { print $1, $3, $6 }' /proc/%d/maps",
		getpid());
	g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);

	mappings = g_array_new(false, false, sizeof(struct mapping));
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit_set(*line, "- ", 4);
		struct mapping mapping = {
			.range.start = g_ascii_strtoull(fields[0], nullptr, 16),
			.range.end = g_ascii_strtoull(fields[1], nullptr, 16),
			.offset = g_ascii_strtoull(fields[2], nullptr, 16),
		};
		struct binary *binary = fields[3][0] == '/' ? add_file(symbols, fields[3]) :
							      add_vdso(symbols, mapping.range);

		mapping.table = symbols_unwind_table(symbols, binary);
		g_array_append_val(mappings, mapping);
	}
}

static const struct iolat_rule *rule_for(uint64_t ip)
{
	const struct mapping *mapping = ranges_find(mappings, ip);

	if (!mapping)
		return iolat_no_rule();
	return iolat_table_find(g_bytes_get_data(mapping->table, nullptr),
				ip - mapping->range.start + mapping->offset);
}

/* Compares the frames from this function's caller on, which is the signal handler. */
[[gnu::noinline]] static bool walks_agree(void)
{
	void *expected[IOLAT_MAX_FRAMES];
	int count = backtrace(expected, IOLAT_MAX_FRAMES), frame = 0;
	struct iolat_cursor cursor;
	enum iolat_step step;
	ucontext_t now;

	while (frame < count && expected[frame] != __builtin_return_address(0))
		frame++;
	getcontext(&now);
#ifdef __aarch64__
	struct iolat_source source = { now.uc_mcontext.regs[29], now.uc_mcontext.regs[30] };

	iolat_cursor_init(&cursor, now.uc_mcontext.pc, now.uc_mcontext.sp, false);
#else
	const greg_t *registers = now.uc_mcontext.gregs;
	struct iolat_source source = { registers[REG_RBP] };

	iolat_cursor_init(&cursor, registers[REG_RIP], registers[REG_RSP], false);
#endif
	while ((step = iolat_step(&cursor, rule_for(cursor.ip), &source)) == IOLAT_STEP_CALLER) {
		if (frame == count || cursor.ip + !cursor.interrupted != (uintptr_t)expected[frame])
			break;
		frame++;
	}
	if (step == IOLAT_STEP_OUTERMOST && frame == count)
		return true;
	disagreed_at = cursor.ip;
	return false;
}

static void on_timer(int signal)
{
	disagreements += !walks_agree();
	samples++;
}

static int compare_as_text(const void *first, const void *second)
{
	char a[32];
	char *b = alloca(32 + samples % 64);

	snprintf(a, sizeof(a), "%f", *(const double *)first);
	snprintf(b, 32, "%e", *(const double *)second);
	return strcmp(a, b);
}

static void keep_busy(void)
{
	double numbers[16];

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		numbers[i] = (double)g_get_monotonic_time() + g_random_double();
	qsort(numbers, G_N_ELEMENTS(numbers), sizeof(*numbers), compare_as_text);
}

/* GCC describes the first and last instructions of such a frame wrongly, so they go unsampled. */
[[gnu::noinline]] static void run_realigned(void)
{
	alignas(128) sigset_t timer;
	sigset_t *previous = alloca(sizeof(*previous) + samples % 64);

	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	samples = 0;
	pthread_sigmask(SIG_UNBLOCK, &timer, previous);
	while (samples < SAMPLES)
		keep_busy();
	pthread_sigmask(SIG_BLOCK, &timer, previous);
}

static void *sample_self(void *handler_flags)
{
	static char other_stack[1 << 18];
	struct sigaction action = { .sa_handler = on_timer,
				    .sa_flags = GPOINTER_TO_INT(handler_flags) };
	stack_t previous;

	sigaltstack(&(stack_t){ other_stack, .ss_size = sizeof(other_stack) }, &previous);
	sigaction(SIGALRM, &action, nullptr);
	run_realigned();
	sigaltstack(&previous, nullptr);
	return nullptr;
}

static void stacks_match_libgcc(void **state)
{
	sigset_t timer;
	void *warm_up;

	backtrace(&warm_up, 1);
	load_tables(*state);
	keep_busy();
	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &timer, nullptr);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 150 }, { 0, 150 } }, nullptr);
	sample_self(nullptr);
	g_thread_join(g_thread_new("sampled", sample_self, GINT_TO_POINTER(SA_ONSTACK)));
	setitimer(ITIMER_REAL, &(struct itimerval){}, nullptr);
	if (disagreements)
		fail_msg("%d walks differ, the last at %s", disagreements,
			 *backtrace_symbols(&(void *){ (void *)disagreed_at }, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = { symbols_test(stacks_match_libgcc) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
