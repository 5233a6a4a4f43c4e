# SPDX-License-Identifier: GPL-2.0-only
# What guest tests share. Each starts with the module loaded, in an empty folder on ext4.
# A file that defines its own setup or teardown calls common_setup or common_teardown from it.

bats_require_minimum_version 1.8.0

setup() {
	common_setup
}

teardown() {
	common_teardown
}

common_setup() {
	[[ ${IOLAT_KERNEL-} ]] || fail "guest tests run only in a guest; use scripts/test"
	# PIDs wrap around in the tests with many threads.
	local name=$$-$BATS_SUITE_TEST_NUMBER
	TEST_CGROUP=/sys/fs/cgroup/$name
	[[ $(</proc/cmdline) != *' icount=yes'* ]] || pace_clock
	load_module
	mkdir -m 777 "/mnt/disk/$name" "$TEST_CGROUP"
	echo 0 >"$TEST_CGROUP/cgroup.procs"
	cd "/mnt/disk/$name" || return
}

# An idle guest's instruction clock leaps to its next timer, which may be a time limit for a file
# that the host is still reading. A timer every millisecond keeps the leaps short.
pace_clock() {
	mkfifo "$BATS_TEST_TMPDIR/silence"
	# shellcheck disable=SC2016
	chrt --idle 0 bash -c 'while :; do read -rt 0.001; done <>"$0"' \
		"$BATS_TEST_TMPDIR/silence" 3>&- &
	PACER=$!
	disown "$PACER"
}

common_teardown() {
	local status=0
	cd /
	end_processes || status=1
	[[ ${BATS_TEST_COMPLETED-} || ! -s $BATS_TEST_TMPDIR/watch.err ]] ||
		cat "$BATS_TEST_TMPDIR/watch.err"
	remove_slow_disks || status=1
	[[ -z ${PACER-} ]] || kill "$PACER"
	[[ ! -d /sys/module/iolat ]] || is_unwatched ||
		fail "the module is held, though the test's processes have ended" || status=1
	return "$status"
}

# Returns once all that the test started has ended, daemons and their children too.
end_processes() {
	echo 0 >/sys/fs/cgroup/cgroup.procs && wait_until kill_test_cgroup
}

# A fork that is under way can escape one kill.
kill_test_cgroup() {
	echo 1 >"$TEST_CGROUP/cgroup.kill" && [[ $(<"$TEST_CGROUP/cgroup.events") == 'populated 0'* ]]
}

is_unwatched() {
	[[ $(</sys/module/iolat/refcnt) == 0 ]]
}

fail() {
	echo "$*" >&2
	return 1
}

load_module() {
	[[ -d /sys/module/iolat ]] || insmod "$IOLAT_KO"
}

unload_module() {
	rmmod iolat
}

# Tests run without address randomization, which makes the emulator translate each program anew.
with_aslr() {
	setarch "$HOSTTYPE" "$@"
}

# wait_until COMMAND...: retries for up to two minutes.
wait_until() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "still not true after two minutes: $*" || return
		sleep 0.1
	done
}

# background COMMAND...: its PID is $!.
background() {
	"$@" 3>&- &
}

has_started_or_died() {
	grep -q ^watching "$1" || ! kill -0 "$2" 2>/dev/null
}

# start_iolatctl ARG...: returns once it prints `watching`. Sets WATCH_PID.
start_iolatctl() {
	local errors=$BATS_TEST_TMPDIR/watch.err
	rm -f "$errors"
	background iolatctl "$@" 2>"$errors"
	WATCH_PID=$!
	wait_until has_started_or_died "$errors" "$WATCH_PID"
	grep -q ^watching "$errors" || fail "iolatctl $1 ended before it was watching"
}

# The watch helpers write their report to report.json, which the JSON helpers read.
# Setting REPORT names another file.

# watch_json ARG...: a whole watch, as in `watch_json --by syscall -- tar czf a.tgz /etc`.
watch_json() {
	iolatctl watch --format json -o "${REPORT:-report.json}" "$@"
}

start_watch() {
	start_iolatctl watch --format json -o "${REPORT:-report.json}" "$@"
}

# Waits for the watch to end by itself.
finish_watch() {
	wait "$WATCH_PID"
}

stop_watch() {
	kill -TERM "$WATCH_PID"
	finish_watch
}

# json [JQ_OPTION...] FILTER: prints its value. Filters may use the functions in report.jq.
json() {
	jq -r -c -L "${BASH_SOURCE[0]%/*}" "${@:1:$#-1}" "include \"report\"; ${*: -1}" \
		"${REPORT:-report.json}"
}

# assert_json [JQ_OPTION...] FILTER: it must give at least one value, and only `true`.
# Starting jq takes a quarter of a second here, so join checks with commas.
assert_json() {
	local values
	values=$(json "${@:1:$#-1}" "[${*: -1}]")
	[[ ! $values =~ ^\[true(,true)*\]$ ]] || return 0
	json 'map_values(if type == "array" then .[:12] else . end)' | cut -c 1-6000 >&2
	fail "got ${values:0:500} from: ${*: -1}"
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# slow_disk MICROSECONDS [SETTING=VALUE...]: a 256 MB null_blk disk whose every request takes at
# least that long. Sets SLOW_DISK to its device. A busy host adds time, so assert on minimums.
slow_disk() {
	local disks=/sys/kernel/config/nullb index=0 setting
	[[ -d $disks ]] || modprobe null_blk nr_devices=0
	while [[ -d $disks/nullb$index ]]; do ((++index)); done
	mkdir "$disks/nullb$index"
	for setting in size=256 blocksize=4096 memory_backed=1 irqmode=2 \
		"completion_nsec=$(($1 * 1000))" "${@:2}" power=1; do
		echo "${setting#*=}" >"$disks/nullb$index/${setting%%=*}"
	done
	SLOW_DISK=/dev/nullb$index
}

# slow_filesystem MICROSECONDS: ext4 on a slow disk. Sets SLOW_DISK, and SLOW_DIR to its folder.
slow_filesystem() {
	slow_disk "$@"
	SLOW_DIR=/mnt/${SLOW_DISK##*/}
	mkfs.ext4 -q -E lazy_itable_init=1,lazy_journal_init=1,nodiscard "$SLOW_DISK"
	mount --mkdir -o noinit_itable "$SLOW_DISK" "$SLOW_DIR"
}

remove_slow_disks() {
	local disk
	for disk in /sys/kernel/config/nullb/nullb*; do
		[[ -d $disk ]] || continue
		umount -A -q "/dev/${disk##*/}"{,p1,p2} 2>/dev/null || true
		rmdir "$disk"
	done
}

drop_caches() {
	sync
	echo 1 >/proc/sys/vm/drop_caches
}
