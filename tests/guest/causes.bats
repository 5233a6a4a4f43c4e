# SPDX-License-Identifier: GPL-2.0-only
# Why a call was slow.
# An icount guest has one CPU, so the programs run ahead of iolatctl, at nice -20.
# shellcheck disable=SC2016 # jq has variables too

load scenes

# bats test_tags=icount
@test "the right cause holds most of the time of calls that are slow in known ways" {
	enter_slow_filesystem 50000
	watch_scenes -- nice -n -20 causes "$SLOW_DISK"
	assert_scenes 'def mostly($call; part; $cause): at("for_" + $call[0]; $call[1])
			| sum(part) > 0.8 * sum(.total_ns) and sum(.waited_for[$cause]) > 0.8 * sum(.total_ns);
		mostly(["disk", "pread64"]; .io_wait_ns; "disk"),
		mostly(["journal", "fsync"]; .io_wait_ns; "journal"),
		mostly(["inode", "fchmod"]; .io_wait_ns; "inode_lock"),
		mostly(["flock", "flock"], ["record_lock", "fcntl"]; .sleep_ns; "lock"),
		mostly(["network", "read"]; .sleep_ns; "network"),
		mostly(["pipe", "read"]; .sleep_ns; "pipe"),
		mostly(["terminal", "read"]; .sleep_ns; "terminal"),
		mostly(["futex", "futex"]; .sleep_ns; "futex"),
		mostly(["poll", "poll"]; .sleep_ns; "poll"),
		mostly(["timer", "clock_nanosleep"]; .sleep_ns; "timer"),
		mostly(["child", "wait4"]; .sleep_ns; "child"),
		(at("for_nothing"; "pread64") | sum(.cpu_ns) > 0.6 * sum(.total_ns)),
		(at("for_cpu"; "pread64") | sum(.runqueue_ns) > 0.6 * sum(.total_ns)),
		(slow("for_cpu"; "pread64") | length == 1 and all(.preempted_by.comm == "hog")),
		(.rows + .slow_calls
			| all(.cpu_ns + .runqueue_ns + .io_wait_ns + .sleep_ns == (.total_ns // .duration_ns))),
		nothing_lost'

	assert_scenes 'slow("for_disk"; "pread64")[0] as $disk | slow("for_flock"; "flock")[0] as $lock
		| ($disk | [.tid, .size, .offset, .result, .file, .device, .woken_by])
			== [$own.tid, 8192, 20480, 8192, "/dev/nullb0", "nullb0", null],
		($disk.duration_ns | between($own.disk_ns * 0.9; $own.disk_ns)),
		($disk.blocked_in | any(. == "blkdev_read_iter")),
		($disk.stack | map(.function) | index("for_disk") + 1 == index("main")),
		$lock.start_ns > $disk.start_ns + $disk.duration_ns,
		$lock.start_ns + $lock.duration_ns < .duration_ns,
		$lock.woken_by.comm == "waker", ($lock.blocked_in | any(test("flock")))'
}

@test "--slow 0 lists every call, in the order that strace sees" {
	local work=(dd if=/dev/zero of=out bs=100 count=20 status=none)
	strace -qq -o trace "${work[@]}"
	watch_json --slow 0 -- "${work[@]}"
	json '.slow_calls | sort_by(.start_ns)[].syscall | select(. and . != "major_fault")' >seen
	sed -n '/^exit_group/d; s/(.*//p' trace | diff - seen
	assert_json 'nothing_lost,
		[.slow_calls[] | select(.syscall == "write") | [.size, .result]] == [range(20) | [100, 100]]'
}

@test "--slow sets which calls are listed" {
	slow_disk 30000
	watch_json --slow 1s -- sh -c \
		"dd if=$SLOW_DISK of=/dev/null bs=4k count=3 iflag=direct status=none; sleep 1.1"
	assert_json '(.slow_calls | all(.duration_ns >= 1e9) and any(.syscall == "clock_nanosleep")),
		(rows("clock_nanosleep") | sum(.slow_count)) == 1, (.rows | any(.max_ns | between(3e7; 1e9)))'
}
