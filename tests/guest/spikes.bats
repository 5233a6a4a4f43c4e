# SPDX-License-Identifier: GPL-2.0-only
# Rare slow passes of a loop. A busy host adds time anywhere, so the figures are minimums.
# shellcheck disable=SC2016 # jq has variables too

load scenes

# bats test_tags=core
@test "one default run lists five planted spikes, each with its cause and function" {
	slow_disk 400000
	watch_scenes -- spikes five "$SLOW_DISK"
	assert_scenes 'nothing_lost,
		(slow("wake_rival"; null) + slow("wake_rival"; "write")
			| any(.runqueue_ns > (250 | ms) and .preempted_by.comm == "rival")),
		(slow("read_cold"; "pread64") | any(.waited_for.disk > (100 | ms) and .file == "/dev/nullb0")),
		(slow("take_lock"; "flock") | any(.waited_for.lock > (250 | ms) and .woken_by.comm == "holder")),
		(slow("touch_cold"; null) | any(.io_wait_ns > (600 | ms) and .file == "/dev/nullb0")),
		(at("touch_cold"; "major_fault")
			| by_file(.count) == {"/dev/nullb0": 3}, sum(.io_wait_ns) > (600 | ms)),
		(slow("touch_cold"; "major_fault") | map(.offset) | sort) == [0, 4096, 8192],
		(slow("compute"; null) | any(.cpu_ns > (200 | ms) and .io_wait_ns + .sleep_ns == 0))'
	# A kernel that preempts its own code does it within the write.
	[[ $IOLAT_KERNEL != 6.12 ]] ||
		assert_scenes 'slow("wake_rival"; null) | any(.preempted_by.comm == "rival")'
}

# bats test_tags=core
@test "an fsync that waits for the journal is I/O wait, and names it" {
	enter_slow_filesystem 50000
	watch_scenes -- spikes journal
	assert_scenes '(at("commit"; "fsync")[] | .count == 3, .io_wait_ns >= .waited_for.journal,
			.waited_for.journal > (100 | ms), .sleep_ns == 0),
		(slow("commit"; "fsync") | length == 3 and all(
			(.blocked_in | any(startswith("jbd2_"))) and (.woken_by.comm | startswith("jbd2/nullb"))))'
}

@test "an ioctl that is slow once in a thousand is listed with its request, stack and cause" {
	slow_disk 400000
	watch_scenes -- spikes ioctl "$SLOW_DISK"
	assert_scenes '(at("flush_buffers"; "ioctl")[] | .count == 1000, .p99_ns < .max_ns),
		(slow("flush_buffers"; "ioctl") | map(select(.waited_for.disk > (100 | ms))
			| [.request, .result, .file, .stack[-1].function]))
			== [["BLKFLSBUF", 0, "/dev/nullb0", "_start"]]'
}

@test "a flood of slow calls keeps exact totals and the slowest, and counts the loss" {
	slow_disk 1000000
	watch_scenes --slow 0 --memory 1M --interval 1h -e getppid,sched_yield,pread64 -- \
		spikes flood "$SLOW_DISK"
	assert_scenes 'calls("getppid") == 20000, calls("sched_yield") == 20000, .lost.calls == 0,
		(slow("read_cold"; "pread64") | any(.io_wait_ns > (40 | ms))),
		.lost.dropped_slow_calls > 0,
		(.slow_calls | length) + .lost.dropped_slow_calls + .lost.dropped_idle_calls
			>= (.rows | sum(.count))'
}
