# SPDX-License-Identifier: GPL-2.0-only
# The programs whose stacks the tests walk and name, in each language and way of linking.

CALLERS_SOURCES := tests/programs/callers
CALLERS_PLUGINS := $(addprefix $(PROGRAMS_DIR)/,libplugin.so libplugin-second.so libplugin-bare.so)
CALLERS_GO = GOCACHE='$(abspath build/go-cache)' GOFLAGS=-buildvcs=false GOARCH=$(CROSS) go build
PROGRAMS += $(CALLERS_PLUGINS) $(addprefix $(PROGRAMS_DIR)/,callers-static journal-go)

$(PROGRAMS_DIR)/callers: $(PROGRAMS_DIR)/libplugin.so
$(PROGRAMS_DIR)/callers: private PROGRAM_LIBS += -Wl,--build-id -L$(PROGRAMS_DIR) -lplugin \
	-Wl,-rpath,'$(abspath $(PROGRAMS_DIR))'

$(PROGRAMS_DIR)/libplugin-second.so: PROGRAM_FLAGS += -DCALLER=in_second_plugin
$(PROGRAMS_DIR)/libplugin-bare.so: PROGRAM_FLAGS += -DCALLER=in_bare_plugin \
	-fno-asynchronous-unwind-tables -fno-unwind-tables
$(CALLERS_PLUGINS): $(CALLERS_SOURCES)/plugin.c
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -shared -fPIC -o $@ $<

$(PROGRAMS_DIR)/callers-static: tests/programs/callers.c $(CALLERS_SOURCES)/plugin.c
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -static -o $@ $^

$(PROGRAMS_DIR)/journal-go: $(CALLERS_SOURCES)/journal.go
	$(call step,GO)
	$(Q)CGO_ENABLED=0 $(CALLERS_GO) -ldflags='-s -w' -o $@ $^

ifndef CROSS
PROGRAMS += $(addprefix $(PROGRAMS_DIR)/,streams streams-static files-rust journal-cgo \
	extension.abi3.so)

$(PROGRAMS_DIR)/streams.o: $(CALLERS_SOURCES)/cxx/streams.cc
	$(call step,CXX)
	$(Q)$(CXX) -std=c++23 -O2 -g -Wall -Werror -c -o $@ $<

$(PROGRAMS_DIR)/streams $(PROGRAMS_DIR)/streams-static: $(PROGRAMS_DIR)/streams.o
	$(call step,LD)
	$(Q)$(CXX) -pthread $(if $(findstring static,$(@F)),-static) -o $@ $<

$(PROGRAMS_DIR)/files-rust: $(CALLERS_SOURCES)/files.rs
	$(call step,RUSTC)
	$(Q)MAKEFLAGS= rustc -O -g -o $@ $<

$(PROGRAMS_DIR)/journal-cgo: $(CALLERS_SOURCES)/journal.go $(CALLERS_SOURCES)/journal_cgo.go
	$(call step,GO)
	$(Q)CGO_ENABLED=1 CC=gcc-12 $(CALLERS_GO) -buildmode=pie -o $@ $^

PYTHON_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags python3))
$(OUT)/tidy/$(CALLERS_SOURCES)/extension.c.ok: private CPPFLAGS += $(PYTHON_CFLAGS)
$(PROGRAMS_DIR)/extension.abi3.so: $(CALLERS_SOURCES)/extension.c
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) $(PYTHON_CFLAGS) -shared -fPIC -o $@ $<

ifeq ($(shell uname -m),x86_64)
PROGRAMS += $(PROGRAMS_DIR)/callers-i386

# GCC 16 may lack its 32-bit libraries, so Debian's compiler links.
$(PROGRAMS_DIR)/callers-i386: tests/programs/callers.c $(CALLERS_SOURCES)/plugin.c
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -m32 -fPIE -idirafter /usr/include/x86_64-linux-gnu -r -o $@.o $^
	$(Q)gcc-12 -m32 -o $@ $@.o && rm $@.o
endif
endif

# For bench/suites/symbols.
PROGRAMS += $(PROGRAMS_DIR)/time_symbols
$(PROGRAMS_DIR)/time_symbols: $(OUT)/plain/tests/tools/time_symbols.o \
		$(patsubst %.c,$(OUT)/plain/%.o,$(filter user/base/% user/symbols/%,$(TOOL_SOURCES)))
	$(call step,LD)
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(TOOL_LIBS)
