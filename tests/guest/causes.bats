# SPDX-License-Identifier: GPL-2.0-only
# Why a call was slow.
# shellcheck disable=SC2016 # jq has variables too

load scenes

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
