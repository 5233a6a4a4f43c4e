# SPDX-License-Identifier: GPL-2.0-only
# The guest and the helpers that the other tests lean on.

load helpers

# bats test_tags=core
@test "a slow disk is never faster than asked" {
	slow_filesystem 20000
	local start=${EPOCHREALTIME/./}
	dd if="$SLOW_DISK" of=/dev/null bs=4k count=25 iflag=direct status=none
	((${EPOCHREALTIME/./} - start >= 25 * 20000))
}

@test "assert_json passes only on true values" {
	echo '{"rows": [{"syscall": "read", "count": 2}, {"syscall": "read", "count": 3}]}' >report.json
	assert_json 'calls("read") == 5, calls("write") == 0'
	run ! assert_json 'false, true'
	run ! assert_json '.rows[] | select(.count > 3) | true'
	run ! assert_json '.rows[0].count'
	run ! assert_json 'nothing_lost'
}

@test "with_aslr randomizes addresses" {
	[[ $(with_aslr head -n 1 /proc/self/maps) != "$(with_aslr head -n 1 /proc/self/maps)" ]]
}

# bats test_tags=core
@test "a daemon that a test leaves behind is gone before the next test" {
	iolatctl watch --detach --comm nobody -o report.json 3>&-
	run ! is_unwatched
	end_processes
	is_unwatched
}
