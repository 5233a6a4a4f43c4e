# SPDX-License-Identifier: GPL-2.0-only
# What a watched program can have too many of. docs/safety.md has the limits.

load helpers

is_stopped() {
	[[ $(<"/proc/$1/status") == *'T (stopped)'* ]]
}

# bats test_tags=core
@test "io_uring completions that find their ring full are counted as lost" {
	watch_json --by syscall -- excess completions 30
	assert_json 'calls("io_uring:nop") == 2, .lost.requests == 28'
}

# bats test_tags=slow
@test "requests under way past the limit are counted as lost" {
	start_watch --comm excess --by syscall --no-devices
	background excess requests $((262144 + 1000))
	wait_until is_stopped $!
	stop_watch
	assert_json '.lost.requests == 1000'
}

# bats test_tags=slow
@test "a stopped tool costs the budgets of too many ended threads, and none of their calls" {
	start_watch --comm excess --by syscall -e getppid --no-stacks --no-cpu
	kill -STOP "$WATCH_PID"
	excess threads 66000
	kill -CONT "$WATCH_PID"
	stop_watch
	assert_json 'calls("getppid") == 66000, .lost.threads >= 65536,
		.lost.threads + (.threads | length) == 66001'
}

# bats test_tags=slow
@test "a running watch that outgrows its size in /proc folds processes, and keeps the totals" {
	iolatctl clear
	start_watch --comm excess --by syscall
	excess processes 3500
	wait_until grep -q ' getppid .* (other)$' /proc/iolat/summary
	assert_equal "$(awk '$3 == "getppid" { sum += $4 } END { print sum }' /proc/iolat/summary)" 3500
}
