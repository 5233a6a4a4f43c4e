/* SPDX-License-Identifier: GPL-2.0-only */
/* The tool's record of each binary. Only the files of this folder include it. */
#pragma once

#include "symbols/files.h"
#include "symbols/helper.h"
#include "symbols/symbols.h"

constexpr char SYSTEM_DEBUG_DIRECTORY[] = "/usr/lib/debug";

enum binary_kind : uint8_t {
	BINARY_MAPPED,
	BINARY_JIT,
	BINARY_RECORDED, /* known only by its build ID, and by link-time addresses */
};

/* Each time that a binary takes the worker down, less of it is read. */
enum binary_trust : uint8_t {
	TRUST_ALL,
	TRUST_SYMBOLS,
	TRUST_NOTHING,
};

/* How far the worker that now runs has got with a binary. */
enum binary_stage : uint8_t {
	STAGE_UNLOADED,
	STAGE_LOADED,	  /* with any debug file that this machine has */
	STAGE_DOWNLOADED, /* and the servers were asked if need be */
};

struct binary {
	uint32_t id;
	enum binary_kind kind;
	enum binary_trust trust;
	enum binary_stage stage;
	bool has_dwarf;
	bool needs_no_download; /* the servers lack its debug file, or have no better one */
	char *path;
	char *build_id;	 /* or null */
	char *debuglink; /* or null */
	char **needed_libraries;
	struct root *root; /* or null */
	GList recency;	   /* its link among the loaded ones */

	/* The file is held by at most one of these. */
	int fd;
	void *parked;

	/* For JIT code. */
	char *perf_map_path;
	uid_t owner;

	GHashTable *names; /* from struct query to a GArray of struct frame */
	GStringChunk *strings;
};

struct symbols {
	struct helper worker;
	unsigned int worker_failures;
	int timeout_ms;
	off_t largest_file; /* that this worker was given */
	bool servers_reachable;
	uint32_t last_id;
	GHashTable *binaries;  /* by ID */
	GHashTable *libraries; /* the newest binary for each library_key() */
	GHashTable *recorded;  /* by build ID and path */
	GQueue loaded;	       /* the most recently used first */
	size_t descriptors;
	GPtrArray *roots;
	struct root *own_root;
	GPtrArray *debug_directories;

	size_t cached_names;
	GArray *stack;
};

/* symbols.c */
struct binary *binary_new(struct symbols *symbols, enum binary_kind kind, const char *path);
struct binary *binary_by_id(const struct symbols *symbols, uint32_t id);
/* The binary that @user gets for one of its needed libraries, or null. */
struct binary *binary_of_library(const struct symbols *symbols, const struct binary *user,
				 const char *name);
/* A new descriptor of its file, or -1. */
int binary_open(struct symbols *symbols, struct binary *binary);

/* loading.c */
/* Closes the request's descriptor. If the worker fails, returns null and nothing is loaded. */
GBytes *ask_worker(struct symbols *symbols, struct message request);
/* Sends a request about @binary with its path, and closes @fd. */
GBytes *ask_about(struct symbols *symbols, enum request_type type, const struct binary *binary,
		  int fd);
void binary_load(struct symbols *symbols, struct binary *binary, enum binary_stage stage);
void binary_unload(struct symbols *symbols, struct binary *binary);
/* Unloads the least recently used binaries, if there are too many. */
void trim_loaded(struct symbols *symbols);

/* debug_files.c */
/* Build IDs go into paths, and come from the worker or from a recording. @text may be null. */
bool is_build_id(const char *text);

/* Takes over a descriptor, and returns whether it is the file that was sought. */
typedef bool debug_file_taker(struct symbols *symbols, struct binary *binary, int fd);
struct debug_file_search {
	const char *build_id;	     /* or null */
	const char *debuglink;	     /* or null */
	const char *supplement_path; /* or null */
	debug_file_taker *take;
};

bool find_local_debug_file(struct symbols *symbols, struct binary *binary,
			   const struct debug_file_search *search);
bool find_remote_debug_file(struct symbols *symbols, struct binary *binary,
			    const struct debug_file_search *search);

/* naming.c */
void binary_forget_names(struct symbols *symbols, struct binary *binary);
