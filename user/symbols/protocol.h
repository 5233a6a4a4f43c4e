/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the tool and its helpers say to each other. Every request gets one reply, which is empty if
 * there is nothing to tell. Replies are GVariants, which are safe to read whatever bytes they hold.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr int HELPER_SOCKET_FD = 3;
/* A memory file in which the worker keeps the ID of the binary that it is reading. */
constexpr int PROGRESS_FD = 4;
constexpr int WORKER_TIMEOUT_SECONDS = 30;
constexpr int MAX_WORKER_TIMEOUTS = 5; /* for the largest files */
constexpr int DOWNLOAD_TIMEOUT_SECONDS = 120;
constexpr uint32_t MAX_PAYLOAD_BYTES = 256 << 20;

enum request_type : uint32_t {
	REQUEST_GREETING,
	REQUEST_TABLE,		   /* a descriptor and its path; gives a struct iolat_table */
	REQUEST_LOAD_BINARY,	   /* a descriptor and its path; gives a description */
	REQUEST_LOAD_DEBUG_FILE,   /* the same, but queries will hold link-time addresses */
	REQUEST_LOAD_PERF_MAP,	   /* a descriptor */
	REQUEST_ATTACH_DEBUG_FILE, /* a descriptor; gives a new description if it is the right one
				    */
	REQUEST_ATTACH_SUPPLEMENT,
	REQUEST_UNLOAD,
	REQUEST_NAMES, /* an array of struct query; gives answers */
};

/* Asks for the functions at an offset or, with a callee, for the tail calls between the two. */
struct query {
	uint32_t binary;
	uint32_t callee_binary;
	uint64_t offset;
	uint64_t callee_offset;
};

/* Has DWARF; build ID; debuglink; the supplement's build ID and path; needed libraries. */
#define DESCRIPTION_TYPE "(bayayayayaay)"
#define DESCRIPTION_FORMAT "(b^ay^ay^ay^ay^aay)"

/* One frame each, in order: the query's index; binary; address; line; flags; function; file. */
#define ANSWERS_TYPE "a(uutuyayay)"
#define ANSWER_BUILD_FORMAT "(uutuy^ay^ay)"
#define ANSWER_READ_FORMAT "(uutuy^&ay^&ay)"

struct message_header {
	enum request_type type;
	uint32_t binary;
	uint32_t root; /* the same for binaries that can link to each other */
	uint32_t size;
	uint32_t without_dwarf; /* when loading: read only the symbol tables */
};

struct message {
	struct message_header header;
	void *payload;
	int fd; /* or -1 */
};

/* A deadline is on GLib's monotonic clock, and holds only for a socket that does not block. */
constexpr int64_t NO_DEADLINE = 0;

[[nodiscard]] bool message_send(int socket, const struct message *message, int64_t deadline);
/* @message starts empty. */
[[nodiscard]] bool message_receive(int socket, struct message *message, int64_t deadline);
/* Frees what message_receive() filled in. */
void message_clear(struct message *message);
