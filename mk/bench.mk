# SPDX-License-Identifier: GPL-2.0-only
# `make bench [SUITE=NAME] [KERNEL=NAME] [ONLY=REGEX]`, and the programs that its guests run.

BENCH_DIR := $(OUT)/bench
WORKLOAD_SOURCES := $(wildcard bench/workload/*.[ch])
MULTIARCH_HEADERS = /usr/include/$(shell dpkg-architecture -q DEB_HOST_MULTIARCH)

.PHONY: bench bench-files
bench:
	@bench/run $(SUITE)

bench-files: $(addprefix $(BENCH_DIR)/,workload workload-with-frame-pointers crowd peer peer.bpf.o)

$(BENCH_DIR)/workload-with-frame-pointers: PROGRAM_FLAGS += -fno-omit-frame-pointer
$(BENCH_DIR)/workload $(BENCH_DIR)/workload-with-frame-pointers: $(WORKLOAD_SOURCES)
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -o $@ $(filter %.c,$^)

$(BENCH_DIR)/crowd: bench/crowd.c
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -o $@ $<

build/cache_lines.so: bench/cache_lines.c
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -shared -fPIC -o $@ $<

$(BENCH_DIR)/peer: bench/peers/peer.c bench/peers/peer.h
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -o $@ $< -lbpf

$(BENCH_DIR)/peer.bpf.o: bench/peers/peer.bpf.c bench/peers/peer.h
	$(call step,BPF)
	$(Q)clang-22 -O2 -g -Wall -Werror -target bpf -mcpu=v3 -I$(MULTIARCH_HEADERS) \
		-DTARGET_$(or $(CROSS),$(shell dpkg --print-architecture)) -c -o $@ $<
