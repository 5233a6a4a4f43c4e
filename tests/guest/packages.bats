# SPDX-License-Identifier: GPL-2.0-only
# Installing as a user does, with DKMS building the module in the guest.
# make: deb built-clone
# bats file_tags=packages

load helpers

# Compiling under emulation takes many minutes, and fewer without debug data.
export DEBIAN_FRONTEND=noninteractive BATS_TEST_TIMEOUT=3600 KCFLAGS=-g0

setup() {
	CHECKOUT=$PWD
	common_setup
	unload_module
	PATH=${PATH/\/opt\/iolat\/bin:/}
	# A module folder with only the headers, or depmod would unpack every module there is.
	MODULES=/lib/modules/$(uname -r)
	mount -t tmpfs modules "$MODULES"
	ln -s "$IOLAT_KDIR" "$MODULES/build"
	touch "$MODULES"/modules.{order,builtin,builtin.modinfo}
}

teardown() {
	common_teardown || return
	[[ ! -d /sys/module/iolat ]] || unload_module
	umount "$MODULES"
}

assert_watches_from() {
	assert_equal "$(command -v iolatctl)" "$1/bin/iolatctl"
	modprobe iolat
	watch_json --by syscall -- dd if=/dev/zero of=out count=37 status=none
	assert_json 'calls("write") == 37'
	unload_module
}

assert_nothing_is_left() {
	hash -r
	run ! command -v iolatctl
	assert_equal "$(find "$MODULES" /usr/src /usr/local/src -maxdepth 3 -name 'iolat*')" ""
}

@test "the Debian packages install, watch a program and purge" {
	dpkg -i --no-triggers --force-unsafe-io "$CHECKOUT"/build/deb/*.deb
	assert_watches_from /usr
	dpkg --purge --no-triggers iolat iolat-dkms
	assert_nothing_is_left
}

@test "make install from a clone gives a module and a tool that watch a program" {
	make -C "$CHECKOUT/build/clone" install
	assert_watches_from /usr/local
	make -C "$CHECKOUT/build/clone" uninstall
	assert_nothing_is_left
}
