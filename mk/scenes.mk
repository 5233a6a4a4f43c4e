# SPDX-License-Identifier: GPL-2.0-only
# The 32-bit twins of the programs that use every kind of file.

ifeq ($(CROSS)$(shell uname -m),x86_64)
SCENES_I386 := $(addprefix $(PROGRAMS_DIR)/,files-i386 endpoints-i386)
PROGRAMS += $(SCENES_I386)

$(SCENES_I386): $(PROGRAMS_DIR)/%-i386: tests/programs/%.c tests/programs/scenes.h
	$(call step,CC)
	$(Q)$(CC) $(PROGRAM_FLAGS) -m32 -fPIE -D_FILE_OFFSET_BITS=64 \
		-idirafter /usr/include/x86_64-linux-gnu -c -o $@.o $<
	$(Q)gcc-12 -m32 -o $@ $@.o && rm $@.o
endif
