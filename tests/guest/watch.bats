# SPDX-License-Identifier: GPL-2.0-only
# The watch, status, unwatch and clear commands, and their refusals.

load helpers

# refuses STATUS PATTERN COMMAND...: with one line that gives a cause and a cure.
refuses() {
	run "-$1" "${@:3}"
	[[ ${#lines[@]} == 1 && $output == 'iolatctl: '*'; '* && $output =~ $2 ]] || fail "$output"
}

summary_count() {
	awk -v call="$1" '$3 == call { sum += $4 } END { print sum + 0 }' /proc/iolat/summary
}

# Starts a shell that makes as many umask calls as each number that is written to the FIFO `orders`.
start_worker() {
	mkfifo orders replies
	# shellcheck disable=SC2016
	background bash -c 'while read -r count; do
		for ((i = 0; i < count; i++)); do umask 022; done; echo >replies; done <>orders'
	WORKER=$!
	order 0
}

order() {
	echo "$1" >orders
	read -r <replies
}

@test "each refusal is one line with the cause and the cure" {
	refuses 1 'no running process with PID 4000000' iolatctl watch 4000000
	refuses 1 'PID 2 is a kernel thread' iolatctl watch 2
	refuses 2 "no system call or class 'raed'" iolatctl watch -e read,raed 1
	refuses 2 'memory .* is out of range' iolatctl watch --memory 1000G 1
	refuses 1 "no program 'no-such-program'" iolatctl watch -- no-such-program
	refuses 1 "no user 'no-such-user'" iolatctl watch --user no-such-user -- true
	refuses 1 "no cgroup v2 '/etc'" iolatctl watch --cgroup /etc
	refuses 1 'no running watch has the ID 999' iolatctl unwatch 999
	cp "$(command -v iolatctl)" .
	refuses 1 'needs root.*sudo' setpriv --reuid=65534 --regid=65534 --clear-groups ./iolatctl watch 1
	# strace turns the module's answer into version 99.
	refuses 1 'version 99\.0.*needs 1\..*rmmod' strace -qq -o /dev/null -P /dev/iolat \
		-e inject=ioctl:poke_exit=@arg3=63000000 iolatctl status
	unload_module
	refuses 1 'not loaded.*modprobe iolat' iolatctl watch 1
}

# bats test_tags=core
@test "a detached watch counts live in /proc, until unwatch and clear" {
	iolatctl clear
	start_worker
	order 5
	iolatctl watch --detach --interval 1h -e ' UMASK ' --format json -o report.json "$WORKER"
	order 100
	assert_equal "$(summary_count umask)" 100
	iolatctl status | grep -E "running .* PID $WORKER"
	order 23
	iolatctl unwatch
	order 1
	assert_json '(.rows | sum(.count)) == 123, calls("umask") == 123'
	assert_equal "$(summary_count umask)" 123
	iolatctl status | grep finished
	iolatctl clear
	assert_equal "$(</proc/iolat/summary)" \
		'watch pid syscall count errors total_ns min_ns p50_ns p99_ns max_ns top_stack comm'
	unload_module
}

@test "the exit status is the command's, and /proc keeps the last eight watches" {
	local options=(--no-stacks --no-files --no-cpu --no-faults --no-devices -o /dev/null)
	iolatctl clear
	run -7 iolatctl watch "${options[@]}" -- sh -c 'exit 7'
	run -137 iolatctl watch "${options[@]}" -- sh -c 'kill -9 $$'
	for _ in {1..7}; do iolatctl watch "${options[@]}" -- true; done
	assert_equal "$(summary_count execve) $(summary_count kill)" '8 1'
	[[ -c /dev/null ]]
}

@test "a watch ends after -d, on SIGINT, and when its target exits" {
	watch_json -d 500ms -- sh -c 'echo $$ >pid; exec sleep 1000'
	assert_json '.duration_ns >= 5e8'
	wait_until test ! -e "/proc/$(<pid)/fd/0"

	background sleep 1000
	local sleeper=$!
	start_watch -p "$sleeper"
	kill -INT "$WATCH_PID"
	finish_watch
	assert_json '.in_progress | map(.syscall) == ["clock_nanosleep"]'

	start_watch "$sleeper"
	kill "$sleeper"
	finish_watch
	assert_json '.in_progress == []'
}

@test "--no-children and --no-stacks leave out what they say" {
	watch_json --no-children --no-stacks --by comm,syscall,function -- sh -c 'mkdir a; cd a'
	assert_json 'calls("chdir") == 1, calls("mkdir") == 0, (.rows | all(.function == null))'
}

@test "the text report has the figures, the call and its caller" {
	iolatctl watch -e metadata --by function,syscall -- make_directories 200 >report.txt
	grep -E '^ *TOTAL +% +CALLS +ERR +AVG +MIN +P50 +P99 +MAX ' report.txt
	grep -E ' 200 +0 .* mkdir +main ' report.txt
	grep 'nothing lost' report.txt
}
