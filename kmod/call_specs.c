// SPDX-License-Identifier: GPL-2.0-only

#include <linux/ctype.h>

#include "calls.h"

#define ARGUMENTS 6
#define ALL_KINDS (BIT(IOLAT_FILE_KINDS) - 1)

static bool is_word(const char *name)
{
	size_t length = strnlen(name, IOLAT_NAME_SIZE);

	for (size_t i = 0; i < length; i++) {
		if (!isascii(name[i]) || !isgraph(name[i]))
			return false;
	}
	return length && length < IOLAT_NAME_SIZE;
}

static bool is_valid(const struct iolat_call_spec *spec)
{
	return is_word(spec->name) && spec->role < IOLAT_ROLES &&
	       max3(spec->fd_arg, spec->path_arg, spec->size_arg) <= ARGUMENTS &&
	       max(spec->offset_arg, spec->request_arg) <= ARGUMENTS &&
	       (spec->counted_kinds | spec->idle_kinds) <= ALL_KINDS;
}

static enum iolat_entry_work entry_work_of(const struct iolat_call *call)
{
	bool names_fd = call->fd_arg && !call->path_arg && call->role != IOLAT_ROLE_CONNECT;

	if (call->role == IOLAT_ROLE_EXEC || call->role == IOLAT_ROLE_SIGRETURN ||
	    (names_fd && (call->role == IOLAT_ROLE_CLOSE || call->role == IOLAT_ROLE_MMAP)))
		return IOLAT_ENTRY_ROLE;
	return names_fd ? IOLAT_ENTRY_FILE : IOLAT_ENTRY_NONE;
}

static void configure(struct iolat_call *call, const struct iolat_call_spec *spec, u16 index,
		      u32 flags)
{
	bool files = (flags & IOLAT_COLLECT_FILES) && spec->counted_kinds;

	*call = (struct iolat_call){
		.bytes_mask = spec->returns_bytes ? -1 : 0,
		.index = index,
		.role = spec->role,
		.names_file = files,
		.fd_arg = files ? spec->fd_arg : 0,
		.path_arg = files ? spec->path_arg : 0,
		.size_arg = spec->size_arg,
		.offset_arg = spec->offset_arg,
		.request_arg = spec->request_arg,
		.counted_kinds = spec->counted_kinds,
		.idle_kinds = spec->idle_kinds,
	};
	if (call->fd_arg)
		call->fd_offset =
			iolat_arch_argument_offset(index / IOLAT_ABI_CALLS, call->fd_arg - 1);
	call->entry_work = entry_work_of(call);
	call->exit_work = (call->role != IOLAT_ROLE_PLAIN && call->role != IOLAT_ROLE_CLOSE) ||
			  call->path_arg || call->request_arg || call->counted_kinds != ALL_KINDS;
	call->plain_key = call->exit_work ? IOLAT_NO_CALL : index;
	call->recent_row = index % IOLAT_RECENT_ROWS;
}

int iolat_calls_configure(struct iolat_watch *watch, const struct iolat_call_spec *specs)
{
	for (u16 index = 0; index < IOLAT_CALLS; index++) {
		if (!is_valid(&specs[index]))
			return -EINVAL;
		configure(&watch->calls[index], &specs[index], index, watch->flags);
		memcpy(watch->call_names[index], specs[index].name, IOLAT_NAME_SIZE);
	}
	return 0;
}
