# SPDX-License-Identifier: GPL-2.0-only
#
# `make` builds iolatctl and iolat.ko. docs/testing.md lists the other targets.
# Each part of the project adds its own rules in mk/, through the lists below.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
SHELL := bash
.SHELLFLAGS := -o pipefail -c

# The architecture to build for, by Debian's name, when it is not this machine's.
CROSS :=
OUT := build/$(or $(CROSS),native)
GEN := $(OUT)/generated
PROGRAMS_DIR := $(OUT)/programs

# Files that must exist before any of the tool's sources compiles.
GENERATED :=
# Sources in $(GEN) are appended to this list.
TOOL_SOURCES := $(sort $(shell find user -name '*.c' 2>/dev/null))
# The programs that tests watch.
PROGRAMS := $(patsubst tests/programs/%.c,$(PROGRAMS_DIR)/%,$(wildcard tests/programs/*.c))
# Targets that `make lint`, `make format` and `make test` run. Each counts as one test.
LINTERS :=
FORMATTERS :=
EXTRA_TESTS :=

ifeq ($(origin CC),default)
CC := gcc
endif
PKG_CONFIG ?= pkg-config
ifdef CROSS
SYSROOT := $(shell scripts/cross-root $(CROSS))
override CC := $(SYSROOT)/../bin/gcc
override PKG_CONFIG := $(SYSROOT)/../bin/pkg-config
endif

# V=1 shows whole commands.
Q := $(if $(V),,@)
SILENT := $(V)$(findstring s,$(firstword -$(MAKEFLAGS)))
step = @mkdir -p $(@D)$(if $(SILENT),,; printf '  %-7s %s\n' '$1' '$@')

.PHONY: all clean deps FORCE
all:

deps:
	@scripts/deps build headers dkms vm guest test peer

clean:
	rm -rf build iolat.ko iolatctl

include mk/tool.mk
include $(filter-out mk/tool.mk,$(sort $(wildcard mk/*.mk)))
-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
