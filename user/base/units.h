/* SPDX-License-Identifier: GPL-2.0-only */
/* Durations, sizes and counts, as people type and read them. */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr uint64_t NS_PER_US = 1000;
constexpr uint64_t NS_PER_MS = 1000 * NS_PER_US;
constexpr uint64_t NS_PER_S = 1000 * NS_PER_MS;

/* "250us", "1.5 S", "1m30s". A bare number is seconds. A failure is a usage error. */
[[nodiscard]] bool parse_duration(const char *text, uint64_t *ns, GError **error);
/* "64M", "1.5 GiB", in powers of 1,024. A bare number is bytes. */
[[nodiscard]] bool parse_size(const char *text, uint64_t *bytes, GError **error);

/* Returned by value, so that printf("%s", format_count(n).text) needs no buffer. */
struct figure {
	char text[32];
};

struct figure format_duration(uint64_t ns);	   /* for columns: 8.7ms, 622ms, 1.25s */
struct figure format_duration_spaced(uint64_t ns); /* for sentences: 8.7 ms */
struct figure format_instant(uint64_t ns);	   /* 1.204 s */
struct figure format_size(uint64_t bytes);	   /* 512 B, 4.0 KiB */
struct figure format_count(uint64_t count);	   /* 3,120 */

/* @part as a percentage of @whole, which may be zero. */
static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* @a less @b, but never below zero. */
static inline uint64_t less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* @value times @part over @whole, with no overflow on the way. */
static inline uint64_t scale(uint64_t value, uint64_t part, uint64_t whole)
{
	return whole ? (uint64_t)((unsigned __int128)value * part / whole) : 0;
}

/* For sorting: -1, 0 or 1. */
static inline int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}
