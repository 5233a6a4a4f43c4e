// SPDX-License-Identifier: GPL-2.0-only
#include "capture/calls.h"

#include <seccomp.h>
#include <stdlib.h>

#include "base/error.h"

constexpr int X32_BIT = 0x40000000;

#ifdef __aarch64__
static const uint32_t architectures[IOLAT_ABIS] = { SCMP_ARCH_AARCH64, SCMP_ARCH_ARM };
#else
static const uint32_t architectures[IOLAT_ABIS] = { SCMP_ARCH_X86_64, SCMP_ARCH_X86,
						    SCMP_ARCH_X32 };
#endif

/* libseccomp gives these no number on i386, where they began as parts of socketcall and ipc. */
static const char *const i386_sockets[] = {
	"socket",     "socketpair", "bind",	   "connect",	  "listen", "accept4",
	"getsockopt", "setsockopt", "getsockname", "getpeername", "sendto", "sendmsg",
	"recvfrom",   "recvmsg",    "shutdown",	   nullptr,
};
constexpr int FIRST_I386_SOCKET_CALL = 359;

static const char *listed(const char *const *names, int index)
{
	return index >= 0 && index < (int)g_strv_length((char **)names) ? names[index] : nullptr;
}

static void name_syscall(char *name, enum iolat_abi abi, int number)
{
	uint32_t architecture = architectures[abi];
	const char *known = listed(recent_calls, number - FIRST_RECENT_CALL);
	char *resolved = nullptr;

	if (!known && architecture == SCMP_ARCH_X86)
		known = listed(i386_sockets, number - FIRST_I386_SOCKET_CALL);
	if (!known && architecture)
		known = resolved = seccomp_syscall_resolve_num_arch(
			architecture, abi == IOLAT_ABI_X32 ? number | X32_BIT : number);
	if (number == IOLAT_ABI_CALLS - 1)
		known = "invalid_syscall";
	if (known)
		g_strlcpy(name, known, IOLAT_NAME_SIZE);
	else
		g_snprintf(name, IOLAT_NAME_SIZE, "syscall_%#x", (unsigned int)number);
	free(resolved);
}

static void name_call(char *name, int index)
{
	const char *operation = listed(uring_operations, index - IOLAT_FIRST_URING_CALL);

	if (index < IOLAT_FIRST_URING_CALL)
		name_syscall(name, index / IOLAT_ABI_CALLS, index % IOLAT_ABI_CALLS);
	else if (index == IOLAT_MAJOR_FAULT)
		g_strlcpy(name, "major_fault", IOLAT_NAME_SIZE);
	else if (operation)
		g_snprintf(name, IOLAT_NAME_SIZE, "io_uring:%s", operation);
	else
		g_snprintf(name, IOLAT_NAME_SIZE, "io_uring:%d", index - IOLAT_FIRST_URING_CALL);
}

enum call_class call_class_of(const struct call_traits *traits, enum iolat_file_kind kind)
{
	bool moves_data = traits->class == CLASS_READ || traits->class == CLASS_WRITE;

	if (kind == IOLAT_FILE_SOCKET && (moves_data || traits->class == CLASS_OTHER))
		return CLASS_NETWORK;
	return kind == IOLAT_FILE_STREAM && moves_data ? CLASS_WAIT : traits->class;
}

enum activity call_activity_of(uint16_t index)
{
	if (index < IOLAT_FIRST_URING_CALL)
		return ACTIVITY_SYSCALL;
	if (index == IOLAT_NO_CALL)
		return ACTIVITY_STRETCH;
	return index == IOLAT_MAJOR_FAULT ? ACTIVITY_FAULT : ACTIVITY_ASYNC;
}

static GHashTable *traits_by_name(void)
{
	GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);

	for (auto traits = call_traits; traits->names; traits++) {
		g_autofree char **names = g_strsplit(traits->names, " ", 0);

		for (char **name = names; *name; name++)
			g_hash_table_insert(table, *name, (void *)traits);
	}
	return table;
}

/* "read" and "write" name both a call and a class, and choose both. */
static bool is_chosen(char *const *chosen, const char *name, enum call_class class)
{
	return !chosen || g_strv_contains((const char *const *)chosen, name) ||
	       g_strv_contains((const char *const *)chosen, class_names[class]) ||
	       (g_str_has_prefix(name, "io_uring:") &&
		g_strv_contains((const char *const *)chosen, "io_uring"));
}

static void describe(struct iolat_call_spec *spec, const struct call_traits *traits, int index,
		     char *const *chosen)
{
	bool is_32bit = index / IOLAT_ABI_CALLS == IOLAT_ABI_32BIT;

	spec->role = traits->role;
	spec->fd_arg = traits->fd;
	spec->path_arg = traits->path;
	spec->request_arg = traits->request;
	spec->returns_bytes = traits->bytes;
	/* A 32-bit ABI splits an offset over two arguments, which moves all that come after. */
	spec->offset_arg = is_32bit ? 0 : traits->offset;
	spec->size_arg =
		is_32bit && traits->offset && traits->offset < traits->size ? 0 : traits->size;
	/* There, the old mmap takes its arguments from memory. */
	if (is_32bit && !strcmp(spec->name, "mmap")) {
		spec->role = IOLAT_ROLE_REMAP;
		spec->fd_arg = spec->size_arg = 0;
	}
	for (int kind = 0; kind < IOLAT_FILE_KINDS; kind++) {
		enum call_class class = call_class_of(traits, kind);

		spec->counted_kinds |= is_chosen(chosen, spec->name, class) << kind;
		spec->idle_kinds |= (class == CLASS_WAIT) << kind;
	}
}

static bool is_known(const struct calls *calls, const char *name)
{
	for (int class = 0; class < CLASS_COUNT; class++) {
		if (!strcmp(name, class_names[class]))
			return true;
	}
	for (int index = 0; index < IOLAT_CALLS; index++) {
		if (!strcmp(name, calls->specs[index].name))
			return true;
	}
	return !strcmp(name, "io_uring");
}

struct calls *calls_new(char *const *chosen, GError **error)
{
	static const struct call_traits unknown = { .class = CLASS_OTHER };
	g_autofree struct calls *calls = g_new0(struct calls, 1);
	g_autoptr(GHashTable) by_name = traits_by_name();

	for (int index = 0; index < IOLAT_CALLS; index++) {
		struct iolat_call_spec *spec = &calls->specs[index];

		name_call(spec->name, index);
		calls->traits[index] = g_hash_table_lookup(by_name, spec->name) ?: &unknown;
		describe(spec, calls->traits[index], index, chosen);
	}
	for (; chosen && *chosen; chosen++) {
		if (is_known(calls, *chosen))
			continue;
		fail_usage(error,
			   "there is no system call or class '%s'; name a call as strace does, or "
			   "one of read, write, flush, metadata, network, memory, process, wait "
			   "and other",
			   *chosen);
		return nullptr;
	}
	return g_steal_pointer(&calls);
}
