// SPDX-License-Identifier: GPL-2.0-only
#include "capture/binaries.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"
#include "capture/module.h"
#include "iolat_unwind_table.h"
#include "symbols/symbols.h"

constexpr size_t LARGEST_VDSO = 1 << 18;
constexpr guint MOST_KNOWN_STACKS = 200'000;
constexpr gint64 QUIET_US = 500'000;

struct known_process {
	uint64_t serial;
	pid_t pid, pid_in_namespace;
	uid_t uid;
	struct binary *jit;
};

struct binaries {
	int device;
	struct symbols *symbols;
	struct binary *by_id[IOLAT_MAX_BINARIES + 1];
	GHashTable *processes; /* by serial */
	GPtrArray *ended;
	GHashTable *stack_ids; /* by struct iolat_stack */
	uint64_t stack_generation;
	char buffer[LARGEST_VDSO];
};

static size_t size_of(const struct iolat_stack *stack)
{
	return sizeof(*stack) + (stack->depth * sizeof(*stack->frames));
}

static guint hash_stack(const void *stack)
{
	return (guint)XXH3_64bits(stack, size_of(stack));
}

static gboolean stacks_equal(const void *a, const void *b)
{
	return size_of(a) == size_of(b) && !memcmp(a, b, size_of(a));
}

struct binaries *binaries_new(int device, GError **error)
{
	struct symbols *symbols = symbols_new(error);

	if (!symbols)
		return nullptr;

	struct binaries *binaries = g_new0(struct binaries, 1);

	binaries->device = device;
	binaries->symbols = symbols;
	binaries->processes = g_hash_table_new_full(g_int64_hash, g_int64_equal, nullptr, g_free);
	binaries->ended = g_ptr_array_new();
	binaries->stack_ids = g_hash_table_new_full(hash_stack, stacks_equal, g_free, nullptr);
	return binaries;
}

void binaries_free(struct binaries *binaries)
{
	if (!binaries)
		return;
	symbols_free(binaries->symbols);
	g_hash_table_unref(binaries->processes);
	g_ptr_array_unref(binaries->ended);
	g_hash_table_unref(binaries->stack_ids);
	g_free(binaries);
}

/* A file that the module could not open is named like any other that cannot be parsed. */
static int descriptor_of(const struct binaries *binaries,
			 const struct iolat_binary_request *request)
{
	int fd = request->fd >= 0 ? request->fd : memfd_create("image", MFD_CLOEXEC);

	if (!request->is_vdso || pwrite(fd, binaries->buffer, request->size, 0) >= 0)
		return fd;
	close_descriptor(&fd);
	return -1;
}

static bool upload(const struct binaries *binaries, uint32_t id, const void *table, size_t size)
{
	struct iolat_table_upload request = {
		.table = (uintptr_t)table,
		.size = (uint32_t)MIN(size, UINT32_MAX),
		.binary = id,
	};

	return !ioctl(binaries->device, IOLAT_IOC_TABLE, &request);
}

static bool send_table(struct binaries *binaries, const struct iolat_binary_request *request,
		       const char *path, GError **error)
{
	static const uint32_t no_rules[(sizeof(struct iolat_table) / sizeof(uint32_t)) + 1];
	struct binary *binary = symbols_add_binary(
		binaries->symbols, descriptor_of(binaries, request), path, request->pid);
	g_autoptr(GBytes) table = symbols_unwind_table(binaries->symbols, binary);

	binaries->by_id[request->id] = binary;
	/* Past the module's limits, the stacks through this binary are incomplete. */
	return upload(binaries, request->id, g_bytes_get_data(table, nullptr),
		      g_bytes_get_size(table)) ||
	       upload(binaries, request->id, no_rules, sizeof(no_rules)) ||
	       module_failed("take an unwind table", error);
}

bool binaries_send_tables(struct binaries *binaries, bool tell, GError **error)
{
	gint64 quiet_until = g_get_monotonic_time() + QUIET_US;

	/* Only those that wait now: programs may map new ones faster than tables are made. */
	for (unsigned int sent = 0, count = 1; sent < count; sent++) {
		struct iolat_binary_request request = {
			.buffer = (uintptr_t)binaries->buffer,
			.size = sizeof(binaries->buffer),
		};

		if (ioctl(binaries->device, IOLAT_IOC_NEXT_BINARY, &request))
			return errno == ENOENT || module_failed("hand over a binary", error);

		if (!sent)
			count += request.waiting;

		const char *path = request.is_vdso ? "[vdso]" : binaries->buffer;

		if (tell && g_get_monotonic_time() > quiet_until) {
			g_autofree char *shown = text_for_terminal(path);

			fprintf(stderr, "reading unwind tables: %u of %u, %s\n", sent + 1, count,
				shown);
			quiet_until = g_get_monotonic_time() + (2 * QUIET_US);
		}
		if (!send_table(binaries, &request, path, error))
			return false;
	}
	return true;
}

void binaries_forget(struct binaries *binaries, uint32_t id)
{
	if (binaries->by_id[id])
		symbols_remove(binaries->symbols, binaries->by_id[id]);
	binaries->by_id[id] = nullptr;
	g_hash_table_remove_all(binaries->stack_ids);
}

void binaries_note_process(struct binaries *binaries, const struct iolat_process_record *process)
{
	struct known_process *known = g_hash_table_lookup(binaries->processes, &process->serial);

	if (!known) {
		known = g_new0(struct known_process, 1);
		known->serial = process->serial;
		g_hash_table_add(binaries->processes, known);
	}
	known->pid = process->pid;
	known->pid_in_namespace = process->pid_in_namespace;
	known->uid = process->uid;
	if (process->end_ns)
		g_ptr_array_add(binaries->ended, known);
}

void binaries_end_drain(struct binaries *binaries)
{
	while (binaries->ended->len) {
		struct known_process *known =
			g_ptr_array_steal_index_fast(binaries->ended, binaries->ended->len - 1);

		if (known->jit)
			symbols_remove(binaries->symbols, known->jit);
		g_hash_table_remove(binaries->processes, known);
	}
}

static struct binary *jit_of(struct binaries *binaries, uint64_t serial)
{
	struct known_process *known = g_hash_table_lookup(binaries->processes, &serial);

	if (known && !known->jit)
		known->jit = symbols_add_jit(binaries->symbols, known->pid, known->pid_in_namespace,
					     known->uid);
	return known ? known->jit : nullptr;
}

static stack_id name_and_store(struct binaries *binaries, struct store_writer *writer,
			       const struct iolat_stack *stack)
{
	g_autofree struct raw_frame *frames = g_new(struct raw_frame, stack->depth);

	for (uint32_t i = 0; i < stack->depth; i++) {
		uint64_t id = stack->frames[i] >> IOLAT_OFFSET_BITS;

		frames[i].offset = stack->frames[i] & IOLAT_OFFSET_MASK;
		frames[i].binary = id == IOLAT_BINARY_JIT ? jit_of(binaries, stack->jit_process) :
							    binaries->by_id[id];
	}

	const GArray *named = symbols_name_stack(binaries->symbols, frames, stack->depth);

	return store_add_stack(writer, (const struct frame *)named->data, named->len,
			       stack->complete);
}

stack_id binaries_store_stack(struct binaries *binaries, struct store_writer *writer,
			      const struct iolat_stack *stack)
{
	if (!stack->depth)
		return store_add_stack(writer, nullptr, 0, false);
	/* A JIT compiler gives old addresses to new functions. */
	if (stack->jit_process)
		return name_and_store(binaries, writer, stack);
	if (binaries->stack_generation != store_stack_generation(writer) ||
	    g_hash_table_size(binaries->stack_ids) > MOST_KNOWN_STACKS) {
		g_hash_table_remove_all(binaries->stack_ids);
		binaries->stack_generation = store_stack_generation(writer);
	}

	stack_id id = (stack_id)GPOINTER_TO_SIZE(g_hash_table_lookup(binaries->stack_ids, stack));

	if (!id) {
		id = name_and_store(binaries, writer, stack);
		g_hash_table_insert(binaries->stack_ids, g_memdup2(stack, size_of(stack)),
				    GSIZE_TO_POINTER(id));
	}
	return id;
}
