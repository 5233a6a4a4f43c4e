# SPDX-License-Identifier: GPL-2.0-only
# iolatctl, its sanitized twin, the unit tests and the programs that tests watch.

LIBRARIES := glib-2.0 libnl-genl-3.0 libdw libelf sqlite3 jansson smartcols mount ncursesw \
	libprotobuf-c zlib libmicrohttpd libseccomp
# Expands to a command's output, and runs it only on first use.
once = $(eval $1 := $$(shell $2))$($1)
LIBRARY_CFLAGS = $(call once,LIBRARY_CFLAGS,$(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
LIBRARY_LIBS = $(call once,LIBRARY_LIBS,$(PKG_CONFIG) --libs $(LIBRARIES))

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla \
	-Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers -Werror
HARDENING := -fstack-protector-strong -fstack-clash-protection -U_FORTIFY_SOURCE \
	-D_FORTIFY_SOURCE=3 -fPIE
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
TOOL_CPPFLAGS = -std=gnu23 -D_GNU_SOURCE -Iuser -Iinclude -I$(GEN) \
	$(patsubst -I%,-isystem %,$(filter-out -D_%,$(LIBRARY_CFLAGS))) $(CPPFLAGS)
TOOL_LIBS = -Wl,--as-needed $(LIBRARY_LIBS) -liberty -lm -pthread
PROGRAM_FLAGS = -std=gnu23 -D_GNU_SOURCE -O2 -g -pthread -Iinclude -Wall -Werror
PROGRAM_LIBS =

TOOL_OBJECTS = $(TOOL_SOURCES:%.c=$(OUT)/plain/%.o)
SANITIZED_OBJECTS = $(TOOL_SOURCES:%.c=$(OUT)/sanitized/%.o)
SANITIZED_MAIN := $(OUT)/sanitized/user/cli/main.o
UNIT_TESTS := $(patsubst tests/unit/%.c,$(OUT)/unit/%,$(wildcard tests/unit/*_test.c))
# The other sources beside the unit tests are their shared helpers.
UNIT_HELPERS := $(patsubst %.c,$(OUT)/sanitized/%.o,\
	$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

.PHONY: programs unit-tests
all: iolatctl
programs: $$(PROGRAMS)
unit-tests: $(UNIT_TESTS)

$(OUT)/toolchain-checked:
	@version=$$($(CC) -dumpversion); [ "$${version%%.*}" -ge 16 ] || { \
		echo "iolatctl needs GCC 16 or later, and $(CC) is version $$version;" \
			"name a newer one with CC=" >&2; exit 1; }
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(LIBRARIES) || { \
		echo "a library that iolatctl needs is missing; run 'make deps'" >&2; exit 1; }
	@mkdir -p $(GEN) && touch $@

$(OUT)/plain/%.o: %.c | $(OUT)/toolchain-checked $$(GENERATED)
	$(call step,CC)
	$(Q)$(CC) $(TOOL_CPPFLAGS) $(WARNINGS) $(HARDENING) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OUT)/sanitized/%.o: %.c | $(OUT)/toolchain-checked $$(GENERATED)
	$(call step,CC)
	$(Q)$(CC) $(TOOL_CPPFLAGS) $(WARNINGS) $(SANITIZERS) -MMD -MP -c -o $@ $<

$(OUT)/bin/iolatctl: $$(TOOL_OBJECTS)
	$(call step,LD)
	$(Q)$(CC) $(CFLAGS) -pie -Wl,-z,relro,-z,now $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

iolatctl: $(OUT)/bin/iolatctl
	$(Q)cp -f $< $@

$(OUT)/sanitized/tool.a: $$(filter-out $(SANITIZED_MAIN),$$(SANITIZED_OBJECTS)) $(UNIT_HELPERS)
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) rcsT $@ $^

$(OUT)/sanitized/iolatctl: $$(SANITIZED_OBJECTS)
	$(call step,LD)
	$(Q)$(CC) $(SANITIZERS) -o $@ $^ $(TOOL_LIBS)

$(UNIT_TESTS): $(OUT)/unit/%: $(OUT)/sanitized/tests/unit/%.o $(OUT)/sanitized/tool.a
	$(call step,LD)
	$(Q)$(CC) $(SANITIZERS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(TOOL_LIBS) -lcmocka

$(PROGRAMS_DIR)/%: tests/programs/%.c | $(OUT)/toolchain-checked
	$(call step,CC)
	@mkdir -p $(OUT)/depends
	$(Q)$(CC) $(PROGRAM_FLAGS) -MMD -MP -MF $(OUT)/depends/$*.d -o $@ $< $(PROGRAM_LIBS)
