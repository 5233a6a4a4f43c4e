# SPDX-License-Identifier: GPL-2.0-only
# Installing, and Debian's packages.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*TOOL_VERSION.*"\(.*\)".*/\1/p' user/base/version.h)
MODULE_SOURCES := $(PREFIX)/src/iolat-$(VERSION)
# zsh searches a different folder for what the system's packages install.
ZSH_FUNCTIONS := share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

# Each is SOURCE:DESTINATION, the latter below PREFIX.
DATA_FILES := dist/iolatctl.1:share/man/man1/iolatctl.1 \
	dist/iolatctl.bash:share/bash-completion/completions/iolatctl \
	dist/iolatctl.zsh:$(ZSH_FUNCTIONS)/_iolatctl \
	$(foreach unit,$(wildcard dist/*.service),$(unit):lib/systemd/system/$(notdir $(unit)))

.PHONY: install install-tool install-module uninstall deb
install: install-tool install-module

install-tool: $(OUT)/bin/iolatctl
	$(Q)install -D $< '$(DESTDIR)$(PREFIX)/bin/iolatctl'
	$(Q)for file in $(DATA_FILES); do \
		sed -E '/^Exec/s|/usr(/local)?/bin/iolatctl|$(PREFIX)/bin/iolatctl|' "$${file%:*}" | \
			install -D -m 644 /dev/stdin '$(DESTDIR)$(PREFIX)'/"$${file#*:}" || exit; \
	done

install-module:
	$(Q)rm -rf '$(DESTDIR)$(MODULE_SOURCES)'
	$(Q)for file in Kbuild $$(find include kmod -name '*.[ch]'); do \
		install -D -m 644 "$$file" '$(DESTDIR)$(MODULE_SOURCES)'/"$$file" || exit; \
	done
	$(Q)sed 's/#MODULE_VERSION#/$(VERSION)/' dist/dkms.conf | \
		install -m 644 /dev/stdin '$(DESTDIR)$(MODULE_SOURCES)/dkms.conf'
	$(if $(DESTDIR),,$(Q)scripts/register-module add $(VERSION) '$(MODULE_SOURCES)')

uninstall:
	$(if $(DESTDIR),,$(Q)scripts/register-module remove $(VERSION) '$(MODULE_SOURCES)')
	$(Q)for file in :bin/iolatctl $(DATA_FILES); do rm -f '$(DESTDIR)$(PREFIX)'/"$${file#*:}"; done
	$(Q)rm -rf '$(DESTDIR)$(MODULE_SOURCES)'

deb: $(OUT)/bin/iolatctl
	$(Q)scripts/deps deb
	$(Q)rm -rf build/deb && mkdir -p build/deb && dh_clean
	$(Q)MAKEFLAGS=-s DEB_RULES_REQUIRES_ROOT=no DEB_DESTDIR=build/deb DH_QUIET=$(if $(V),,1) \
		debian/rules binary
	$(Q)dh_clean && ls build/deb/*.deb

# A guest has no network for npm, and would take half an hour to compile the tool.
.PHONY: built-clone
built-clone:
	$(Q)rm -rf build/clone && git clone -q 'file://$(CURDIR)' build/clone
	$(Q)$(MAKE) -C build/clone iolatctl
