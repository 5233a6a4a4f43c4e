/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of unwinding and naming share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "symbols/symbols.h"
#include "symbols/worker/object.h"

/* The path of a program that tests/programs builds. It lasts for ever. */
const char *test_program(const char *name);
/* Runs a shell command, which must succeed, and returns its output. */
[[gnu::format(printf, 1, 2)]] char *shell_output(const char *format, ...);
#define shell(...) g_free(shell_output(__VA_ARGS__))
struct object *open_object(const char *path);
/* IOLAT_FUZZ_RUNS, or else @usual. */
unsigned long fuzz_runs(unsigned long usual);

/* A cmocka fixture: its state is a struct symbols, and the test runs in an empty folder. */
int symbols_setup(void **state);
int symbols_teardown(void **state);
#define symbols_test(test) cmocka_unit_test_setup_teardown(test, symbols_setup, symbols_teardown)

struct binary *add_file(struct symbols *symbols, const char *path);
/* The offset in its file of a function's second byte, as objdump gives it. */
uint64_t function_offset(const char *path, const char *function);
/* The frame of the function that is not inlined. */
struct frame name_offset(struct symbols *symbols, struct binary *binary, uint64_t offset);
