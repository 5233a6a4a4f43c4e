// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/runtime.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

#include "symbols/binary_names.h"

static bool contains_any(const char *text, const char *const *parts)
{
	for (; *parts; parts++) {
		if (strstr(text, *parts))
			return true;
	}
	return false;
}

static bool is_runtime_source(const char *path)
{
	static const char *const folders[] = {
		"/include/c++/",      "/libstdc++-v3/",	     "/library/std/src/",
		"/library/core/src/", "/library/alloc/src/", nullptr,
	};

	/* glibc's checking wrappers, such as that of read, are inlined from headers in bits/. */
	return contains_any(path, folders) || g_str_has_prefix(path, "/rustc/") ||
	       (strstr(path, "/include/") && strstr(path, "/bits/"));
}

static bool is_in_standard_namespace(const char *name)
{
	static const char *const prefixes[] = {
		"std::",	"__gnu_cxx::",	   "__cxxabiv1::", "__cxa_",  "_Unwind_",
		"operator new", "operator delete", "__rustc::",	   "__rust_", nullptr,
	};

	return starts_with_any(name, prefixes);
}

static bool is_in_rust_library(const char *path)
{
	static const char *const crates[] = { "std::", "core::", "alloc::", nullptr };

	return starts_with_any(path, crates);
}

/* <Type>::method or <Type as Trait>::method, where neither is the program's own. */
static bool is_standard_rust_method(const char *name)
{
	const char *type = name + strspn(name, "<&[(*"), *trait = strstr(name, " as ");

	if (g_str_has_prefix(type, "mut ") || g_str_has_prefix(type, "dyn "))
		type += strlen("mut ");
	bool is_primitive_or_generic = type[strcspn(type, ": >")] != ':';

	return (is_primitive_or_generic || is_in_rust_library(type)) &&
	       (!trait || is_in_rust_library(trait + strlen(" as ")));
}

bool is_runtime_function(const char *function, const char *source_file)
{
	const char *thunk_target = strstr(function, " thunk to ");

	if (thunk_target)
		function = thunk_target + strlen(" thunk to ");
	if (is_in_standard_namespace(function))
		return true;
	if (source_file)
		return is_runtime_source(source_file);
	return function[0] == '<' ? is_standard_rust_method(function) :
				    is_in_rust_library(function);
}

/* glibc on this machine stands in for whichever C library was linked. */
static bool is_c_library_name(const char *name)
{
	static const char *const internal[] = { "__", "_IO_", "_dl_", "_nl_", "_int_", nullptr };
	static void *libc;

	if (!libc)
		libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
	return starts_with_any(name, internal) || (libc && dlsym(libc, name));
}

static bool has_c_library_alias(struct object *object, const struct symbol *symbol)
{
	size_t count;
	const struct symbol *aliases = symbol_aliases(object, symbol, &count);

	for (size_t i = 0; i < count; i++) {
		if (!aliases[i].file && is_c_library_name(aliases[i].name))
			return true;
	}
	return false;
}

/* Distributions strip their static libraries of source names, so the linker gives the object's. */
static bool is_c_library_local(struct object *object, const struct symbol *symbol)
{
	constexpr size_t furthest = 64;
	const GArray *symbols = object_symbols(object);
	size_t index = symbol - (const struct symbol *)symbols->data;

	if (!g_str_has_suffix(symbol->file, ".o"))
		return false;
	for (size_t i = index + 1; i < MIN(symbols->len, index + furthest); i++) {
		const struct symbol *next = &g_array_index(symbols, struct symbol, i);

		if (!next->file)
			return has_c_library_alias(object, next);
	}
	return false;
}

/* The few functions of libstdc++ that make system calls from outside its namespaces. */
static bool is_libstdcxx_local(const struct symbol *symbol)
{
	static const char *const files[] = { "basic_file.", "fs_ops.", "fs_dir.", nullptr };

	return !strcmp(symbol->name, "execute_native_thread_routine") ||
	       (symbol->file && g_str_has_prefix(symbol->name, "_Z") &&
		starts_with_any(symbol->file, files));
}

bool is_linked_from_runtime(struct object *object, const struct symbol *symbol,
			    const char *source_file)
{
	static const char *const c_library_sources[] = { "glibc", "musl", "sysdeps/", nullptr };

	if (!strcmp(symbol->name, "_start") || is_libstdcxx_local(symbol))
		return true;
	if (!object_holds_c_library(object))
		return false;
	/* A program may have a function of its own with a C library's name. */
	if (source_file && !contains_any(source_file, c_library_sources))
		return false;
	return has_c_library_alias(object, symbol) ||
	       (symbol->file && is_c_library_local(object, symbol));
}

bool is_go_standard(const char *function)
{
	static const char *const roots[] = {
		"archive",  "bufio",	"bytes",   "cmp",     "compress", "container", "context",
		"crypto",   "database", "debug",   "embed",   "encoding", "errors",    "expvar",
		"flag",	    "fmt",	"go",	   "hash",    "html",	  "image",     "index",
		"internal", "io",	"iter",	   "log",     "maps",	  "math",      "mime",
		"net",	    "os",	"path",	   "plugin",  "reflect",  "regexp",    "runtime",
		"slices",   "sort",	"strconv", "strings", "structs",  "sync",      "syscall",
		"testing",  "text",	"time",	   "unicode", "unique",	  "vendor",    "weak",
		nullptr,
	};
	size_t length = strcspn(function, "./");
	g_autofree char *root = g_strndup(function, length);
	/* In go.uber.org/zap.New the first word is part of a host's name. */
	bool is_host = function[length] == '.' && function[strcspn(function, "/[(")] == '/';

	/* Only the runtime's assembly has names with no package. */
	return !function[length] || (!is_host && g_strv_contains(roots, root));
}
