# SPDX-License-Identifier: GPL-2.0-only
# What runs in a guest.

.PHONY: guest-files
guest-files: $(if $(wildcard kmod/*.c),module) $(if $(wildcard user/cli/main.c),$(OUT)/bin/iolatctl) programs
