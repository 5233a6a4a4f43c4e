# SPDX-License-Identifier: GPL-2.0-only
# `make lint` checks everything, and `make format` fixes the layout.

LINTERS += lint-format lint-tidy lint-checkpatch lint-sparse lint-shell
FORMATTERS += format-c

files_in = $(sort $(shell find $(wildcard $1) -name node_modules -prune -o -type f \( $2 \) -print))
C_FILES = $(call files_in,bench include kmod tests user,-name '*.[ch]' -o -name '*.cc')
SHELL_FILES = $(call files_in,.ci bench debian dist scripts tests,-name '*.bash' -o -name '*.bats' \
	-o -exec grep -qIsE -m 1 '^$(HASH)!/bin/(ba|busybox )?sh' {} \;)
HASH := \#
TIDY_SOURCES = $(filter-out %.bpf.c,$(filter user/%.c tests/%.c bench/%.c,$(C_FILES)))

.PHONY: lint format format-c lint-format lint-tidy lint-checkpatch lint-sparse lint-shell
lint: $$(LINTERS)
format: $$(FORMATTERS)

format-c:
	$(Q)clang-format-22 -i $(C_FILES)

lint-format:
	$(Q)clang-format-22 --dry-run -Werror $(C_FILES)

lint-tidy:
	$(Q)$(MAKE) -k $(TIDY_SOURCES:%=$(OUT)/tidy/%.ok)

$(OUT)/tidy/%.ok: % .clang-tidy | $$(GENERATED)
	$(call step,TIDY)
	$(Q)$(CC) $(TOOL_CPPFLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(Q)clang-tidy-22 --quiet $< -- $(TOOL_CPPFLAGS) -w && touch $@

lint-checkpatch:
	$(Q)scripts/checkpatch $(filter include/% kmod/%,$(C_FILES))

lint-sparse:
	$(Q)$(MAKE) module KDIR="$$(scripts/kernel)/build" MODULE_DIR=build/module/sparse \
		KBUILD_FLAGS='W=1 KCFLAGS=-Werror C=2 CF=-Wsparse-error'

lint-shell:
	$(Q)shellcheck $(SHELL_FILES)
