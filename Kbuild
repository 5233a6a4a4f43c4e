# SPDX-License-Identifier: GPL-2.0-only

obj-m := iolat.o
iolat-y := whole.o
ccflags-y := -I$(src) -I$(src)/include -I$(src)/kmod

# Version numbers lie about backports, so kernel differences are found by compiling.
# Each kmod/features/NAME.c that compiles defines IOLAT_HAVE_NAME in every source of the module.
# NAME.log in the build folder says why one did not.
features := $(patsubst $(src)/%.c,%.found,$(sort $(wildcard $(src)/kmod/features/*.c)))
sanity := kmod/features/sanity.found
targets += $(features)
clean-files += whole.c features.h kmod/features/*.found kmod/features/*.log

try_compile = $(CC) $(filter-out -Wp$(comma)-MMD% -Werror,$(c_flags)) -DMODULE -g0 -S -o /dev/null \
	-Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
	-Werror=int-conversion $<

quiet_cmd_feature = PROBE   $(basename $(@F))
      cmd_feature = : $(KERNELRELEASE); \
	if $(try_compile) 2> $(@:.found=.log); then \
		echo "$(pound)define IOLAT_HAVE_$$(echo $(basename $(@F)) | tr a-z- A-Z_) 1"; \
	fi > $@

quiet_cmd_sanity = PROBE   sanity
      cmd_sanity = : $(KERNELRELEASE); $(try_compile) && : > $@

$(obj)/$(sanity): $(src)/$(sanity:.found=.c) $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,sanity)

$(obj)/%.found: $(src)/%.c $(obj)/$(sanity) FORCE
	$(call if_changed,feature)

# A compiler cannot tell whether a function is exported.
filechk_features = cat $(real-prereqs); ! grep -sqw lock_vma_under_rcu $(objtree)/Module.symvers || \
	echo "$(pound)define IOLAT_HAVE_LOCK_VMA_UNDER_RCU 1"
$(obj)/features.h: $(addprefix $(obj)/,$(features)) FORCE
	$(call filechk,features)

# Reading the kernel's headers is most of a compile, so all sources are compiled as one.
sources := $(patsubst $(src)/%,%,$(sort $(wildcard $(src)/kmod/*.c)))
filechk_whole = printf '$(pound)include "%s"\n' features.h $(sources)
$(obj)/whole.c: $(obj)/features.h FORCE
	$(call filechk,whole)

$(obj)/whole.o: $(obj)/features.h
