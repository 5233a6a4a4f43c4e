# SPDX-License-Identifier: GPL-2.0-only
# Who may use the module, and its limits.

load helpers

# Loading the module again puts the modes back.
open_up_modes() {
	chmod 666 /dev/iolat
	chmod 444 /proc/iolat/*
}

@test "the device and /proc are root's alone" {
	unload_module
	load_module
	assert_equal "$(stat -c %a:%u /dev/iolat /proc/iolat/* | xargs)" '600:0 400:0 400:0 400:0'
}

@test "without CAP_SYS_ADMIN no descriptor, old or new, gives anything" {
	open_up_modes
	abi_access capability
	abi_access namespace
	abi_access user
}

@test "iolatctl tells root of a user namespace why it cannot watch" {
	open_up_modes
	run -1 unshare --map-root-user iolatctl watch -- touch ran
	[[ $output == "iolatctl: "*CAP_SYS_ADMIN* && ! -e ran ]]
}

@test "each setting is taken at its limit and refused past it" {
	abi_limits settings
}

@test "a step out of order is refused, and loses nothing" {
	abi_limits order
}

@test "32 watches on one process each count exactly, and one more is refused" {
	abi_limits watches
}

# bats test_tags=slow
@test "tables are taken up to their limits and refused past them" {
	abi_limits tables
}

# bats test_tags=slow
@test "calls from binaries past the limit are still counted" {
	abi_limits binaries
}
