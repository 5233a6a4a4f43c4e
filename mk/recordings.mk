# SPDX-License-Identifier: GPL-2.0-only
# make_recording, which writes made-up recordings for tests and benchmarks.

PROGRAMS += $(PROGRAMS_DIR)/make_recording

$(PROGRAMS_DIR)/make_recording: $(OUT)/plain/tests/tools/make_recording.o \
		$(OUT)/plain/tests/tools/scenario.o \
		$(patsubst %.c,$(OUT)/plain/%.o,$(wildcard user/base/*.c user/store/*.c))
	$(call step,LD)
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(TOOL_LIBS)
