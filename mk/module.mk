# SPDX-License-Identifier: GPL-2.0-only
# iolat.ko. Each kernel has a build folder of its own, so switching among them is quick.

RUNNING_KERNEL := $(shell uname -r)
RUNNING_HEADERS := $(wildcard /lib/modules/$(RUNNING_KERNEL)/build)
KDIR ?= $(or $(RUNNING_HEADERS),$(shell ls -dv /lib/modules/*/build 2>/dev/null | tail -n 1))
MODULE_DIR = build/module/$(notdir $(realpath $(KDIR)))-$(firstword \
	$(shell cksum <<< '$(realpath $(KDIR))'))
# Passed to the kernel's build, as in KBUILD_FLAGS='W=1 CC=gcc-14'.
KBUILD_FLAGS :=
# Nothing reads the module's BTF, and making it needs a recent pahole.
NO_BTF := CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0 PAHOLE_VERSION=0
NO_HEADERS := The running kernel's headers are missing (install linux-headers-$(RUNNING_KERNEL), \
	or set KDIR)

.PHONY: module
ifeq ($(KDIR),)
all:
	@echo "$(NO_HEADERS), so only iolatctl is built. 'make demo' needs no headers."
else
all: iolat.ko
endif

# Kernels before 6.13 build a module only beside its sources, so the folder links to them.
# The tool's compiler and flags are not the kernel's, so none is passed down.
module: MAKEOVERRIDES :=
module:
	@[ -n '$(KDIR)' ] || { echo "$(NO_HEADERS)." >&2; exit 1; }
	@[ -f '$(KDIR)/Makefile' ] || { echo "KDIR=$(KDIR) holds no kernel headers." >&2; exit 1; }
	@mkdir -p $(MODULE_DIR) && find $(MODULE_DIR) -xtype l -delete
	@cp -rsf $(addprefix '$(CURDIR)'/,$(wildcard Kbuild kmod include)) $(MODULE_DIR)
	$(Q)$(MAKE) $(if $(V),V=1,-s) -C '$(KDIR)' M='$(abspath $(MODULE_DIR))' \
		$(NO_BTF) $(KBUILD_FLAGS) modules

iolat.ko: module
	$(Q)cmp -s $(MODULE_DIR)/$@ $@ || cp -f $(MODULE_DIR)/$@ $@
ifeq ($(origin KDIR)$(RUNNING_HEADERS),file)
	@echo "$(NO_HEADERS), so iolat.ko is built for $(word 3,$(subst /, ,$(KDIR)))."
endif
