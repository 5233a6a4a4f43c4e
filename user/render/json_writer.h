/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes JSON as it goes, so that a million rows never stand in memory as a tree. A key is a plain
 * word that needs no escaping, or null inside an array. Each member of the outer two levels gets a
 * line of its own.
 */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

struct json_writer {
	FILE *out; /* null to keep everything in @text */
	GString *text;
	int depth;
	bool has_member;
};

struct json_writer json_begin(FILE *out);
void json_end(struct json_writer *json);

void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);

/* Any bytes, or null. */
void json_text(struct json_writer *json, const char *key, const char *raw);
void json_count(struct json_writer *json, const char *key, uint64_t value);
void json_signed(struct json_writer *json, const char *key, int64_t value);
void json_fraction(struct json_writer *json, const char *key, double value);
void json_flag(struct json_writer *json, const char *key, bool value);
/* @value is JSON already. */
void json_verbatim(struct json_writer *json, const char *key, const char *value);
