// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/names.h"

#include <string.h>

/* libiberty.h would otherwise declare basename() its own way. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/binary_names.h"
#include "symbols/worker/debug_info.h"
#include "symbols/worker/eh_frame.h"
#include "symbols/worker/go_table.h"
#include "symbols/worker/runtime.h"
#include "symbols/worker/symbol_table.h"

static void clear_frame(void *data)
{
	struct found_frame *frame = data;

	g_free(frame->function);
	g_free(frame->source_file);
}

GArray *found_frames_new(void)
{
	GArray *frames = g_array_new(false, false, sizeof(struct found_frame));

	g_array_set_clear_func(frames, clear_frame);
	return frames;
}

/* Drops a symbol's version, and what the compiler adds to the parts and copies of a function. */
static void cut_suffixes(char *name)
{
	static const char *const suffixes[] = { "@",	       ".cold",	      ".part.",
						".isra.",      ".constprop.", ".lto_priv.",
						".localalias", ".llvm.",      ".__uniq." };

	for (size_t i = 0; *name && i < G_N_ELEMENTS(suffixes); i++) {
		char *suffix = strstr(name + 1, suffixes[i]);

		if (suffix)
			*suffix = '\0';
	}
}

/* As gdb shows it in a backtrace: with no parameters and no return type. */
static char *readable_name(const char *symbol)
{
	constexpr char glibc_internal[] = "__GI_";
	g_autofree char *name = g_strdup(
		symbol + (g_str_has_prefix(symbol, glibc_internal) ? strlen(glibc_internal) : 0));
	/* The demangler drops suffixes itself, and Rust's older scheme has dots inside names. */
	char *demangled = cplus_demangle(name, DMGL_AUTO);

	if (demangled)
		return demangled;
	cut_suffixes(name);
	return cplus_demangle(name, DMGL_AUTO) ?: g_steal_pointer(&name);
}

static void name_by_start(struct object *object, uint64_t address, struct found_frame *frame)
{
	const struct range *function = ranges_find(eh_frame_functions(object), address);
	uint64_t start = function ? function->start : address;

	frame->function = unnamed_function(object->path, start);
	frame->flags |= FRAME_UNNAMED;
	/* _start comes from the C library. */
	if (start == object->header.e_entry && object_segment_of_type(object, PT_INTERP))
		frame->flags |= FRAME_RUNTIME;
}

/* A signal handler returns to the first byte of its trampoline, not to the end of a call. */
static const struct symbol *trampoline_after(struct object *object, uint64_t address)
{
	const struct symbol *symbol = symbol_at(object, address + 1);

	if (symbol && (g_str_has_prefix(symbol->name, "__restore") ||
		       g_str_has_suffix(symbol->name, "_sigreturn")))
		return symbol;
	return nullptr;
}

static void name_native(struct object *object, uint64_t address, GArray *frames)
{
	const struct symbol *symbol =
		symbol_at(object, address) ?: trampoline_after(object, address);
	size_t first = frames->len;

	debug_name_address(object, address, frames);
	if (frames->len == first)
		g_array_append_vals(frames, &(struct found_frame){}, 1);
	const char *source = g_array_index(frames, struct found_frame, frames->len - 1).source_file;
	bool is_linked_in = symbol && is_linked_from_runtime(object, symbol, source);

	for (size_t i = first; i < frames->len; i++) {
		struct found_frame *frame = &g_array_index(frames, struct found_frame, i);
		const struct symbol *own_symbol = frame->flags & FRAME_INLINED ? nullptr : symbol;
		g_autofree char *debug_name = g_steal_pointer(&frame->function);

		if (!own_symbol && !debug_name) {
			name_by_start(object, address, frame);
			continue;
		}
		frame->function = readable_name(own_symbol ? own_symbol->name : debug_name);
		if (is_linked_in || is_runtime_function(frame->function, frame->source_file))
			frame->flags |= FRAME_RUNTIME;
	}
}

void name_address(struct object *object, uint64_t address, GArray *frames)
{
	const struct go_table *go = object_go_table(object);
	struct go_function go_function;
	bool is_go = go && go_function_at(go, address, &go_function);
	size_t first = frames->len;

	if (is_go)
		go_name_address(go, &go_function, address, frames);
	else
		name_native(object, address, frames);
	for (size_t i = first; i < frames->len; i++) {
		struct found_frame *frame = &g_array_index(frames, struct found_frame, i);

		frame->object = object;
		frame->address = address;
		if (is_runtime_binary(object->path) || (is_go && is_go_standard(frame->function)))
			frame->flags |= FRAME_RUNTIME;
	}
}
