# SPDX-License-Identifier: GPL-2.0-only
# Who may use the module, and its limits.
# bats file_tags=rough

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

is_reading() {
	[[ $(<"/proc/$1/comm") == cat && $(<"/proc/$1/wchan") == *pipe_read* ]]
}

@test "a user's FUSE server that has stopped does not hold up the tool" {
	local folder
	modprobe fuse
	chmod 666 /dev/fuse
	mkdir -m 777 files fuse empty overlay
	cp /bin/cat files
	mkfifo -m 666 silence
	for folder in fuse overlay; do
		# shellcheck disable=SC2016
		background setpriv --reuid 65534 --regid 65534 --clear-groups unshare -rm sh -ec '
			bindfs -f files fuse & echo $! >server
			until [ -e fuse/cat ]; do sleep 0.1; done
			mount -t overlay -o lowerdir=fuse:empty overlay overlay
			exec "$0/cat" <>silence' "$folder"
		wait_until is_reading $!
		kill -STOP "$(<server)"
		timeout -s KILL 120 iolatctl watch $! -d 100ms --format json -o report.json
		assert_json '.in_progress[0].syscall == "read"'
	done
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
