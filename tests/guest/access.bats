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

prepare_fuse() {
	modprobe fuse
	chmod 666 /dev/fuse
	mkdir -m 777 files fuse empty overlay
	cp /bin/cat files
	mkfifo -m 666 silence
}

# start_on_fuse SHELL_LINE: as another user, who sees ./files in ./fuse and through ./overlay.
# The FUSE server's PID is in ./server.
start_on_fuse() {
	# shellcheck disable=SC2016
	background setpriv --reuid 65534 --regid 65534 --clear-groups unshare -rm sh -ec '
		bindfs -f files fuse & echo $! >server
		until [ -e fuse/cat ]; do sleep 0.1; done
		mount -t overlay -o lowerdir=fuse:empty overlay overlay
		eval "$0"' "$1"
	wait_until is_reading $!
}

@test "a user's FUSE server that has stopped does not hold up the tool" {
	local folder
	prepare_fuse
	for folder in fuse overlay; do
		start_on_fuse "exec $folder/cat <>silence"
		kill -STOP "$(<server)"
		timeout -s KILL 120 iolatctl watch $! -d 100ms --format json -o report.json
		assert_json '.in_progress[0].syscall == "read"'
	done
}

# The module then learns of a library from mmap's descriptor, which is the overlay's own file.
@test "a stopped FUSE server below a library that was loaded under contention holds up nothing" {
	local programs
	programs=$(dirname "$(command -v plugin_host)")
	prepare_fuse
	cp "$programs/plugin_host" .
	tee files/copy{1..20} <"$programs/libplugin.so" >/dev/null
	start_watch --comm plugin_host -e mkdir,mkdirat --by syscall
	kill -STOP "$WATCH_PID"
	start_on_fuse 'ln -s overlay/copy* .; ./plugin_host --contended copy*; exec cat <>silence'
	kill -STOP "$(<server)"
	kill -TERM "$WATCH_PID"
	kill -CONT "$WATCH_PID"
	wait_until is_unwatched
	finish_watch
	assert_json '.rows | sum(.count) == 200'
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
