# SPDX-License-Identifier: GPL-2.0-only
# Who is watched, and under which name.
# shellcheck disable=SC2016 # jq has variables too

load scenes

# start_waiter [COMMAND...]: a process that marks ten times once the file `go` exists.
start_waiter() {
	background "${@:-processes}" wait
	wait_until rm ready 2>/dev/null
}

@test "every child of a script counts from its first call, and the waiting parent is apart" {
	watch_scenes --by comm,syscall,class -- \
		sh -c 'for i in 1 2 3 4 5; do processes mark $i & done; sleep 1; wait'
	assert_scenes 'nothing_lost, calls("getppid") - (rows("getppid") | map(select(.comm == "sh")) | sum(.count)) == 15,
		(rows("execve") | map(select(.comm == "processes")) | sum(.count)) == 5,
		.rows[0].class != "wait", (rows("wait4") | length > 0 and all(.class == "wait")),
		(.processes | map(select(.depth == 1).command_line) | sort)
			== [(range(1; 6) | "processes mark \(.)"), "sleep 1"]'
}

@test "threads and children from before the watch are all watched, and stuck calls listed" {
	background processes family
	local family=$!
	wait_until test -e ready
	REPORT=alone.json start_watch --no-children "$family"
	local alone=$WATCH_PID
	start_watch "$family"
	touch go
	wait_until test -e 'done'
	stop_watch
	WATCH_PID=$alone stop_watch
	REPORT=alone.json assert_json 'calls("getppid") == 40'
	assert_scenes 'def stuck($comm): .in_progress[] | select(.comm == $comm)
			| [.syscall, .file, .function, .began_before_watch, (.waited_for | max_key)];
		nothing_lost, calls("getppid") == 60, (.processes | length) == 3,
		stuck("early reader") == ["read", "\($here)/fifo", "stuck_on_fifo", true, "pipe"],
		stuck("early opener")[:4] == ["openat", "\($here)/lonely", "stuck_in_open", true],
		stuck("late locker") == ["flock", "\($here)/lock", "stuck_on_lock", false, "lock"],
		(.in_progress | map(.comm) | sort) == ["early opener", "early reader", "late locker", "processes"],
		(.duration_ns as $all | .in_progress | any(.comm == "early reader" and .duration_ns > $all / 2)),
		calls("flock") == 0'
}

@test "an exec from a second thread leaves one process, under its new name" {
	watch_scenes --by pid,tid,comm,function,syscall -- processes exec /bin/mkdir made
	assert_scenes '(.processes | map([.pid, .comm, .command_line])) == [[$own.pid, "mkdir", "/bin/mkdir made"]],
		(rows("mkdir") | map([.pid, .tid, .comm])) == [[$own.pid, $own.pid, "mkdir"]],
		(at("exec_from_thread"; "execve") | sum(.count)) == 1, .in_progress == [], nothing_lost'
}

@test "a reused PID is not watched, and --all keeps the two apart and leaves the tool out" {
	background sleep 1000
	local keeper=$!
	start_waiter
	local first=$!
	REPORT=named.json start_watch "$keeper" "$first"
	local named=$WATCH_PID
	start_watch --all --by pid,syscall
	touch go
	wait "$first"
	processes take-pid "$first"
	local tool
	tool=$(pgrep -d , -P "$WATCH_PID"),$WATCH_PID
	stop_watch
	WATCH_PID=$named stop_watch
	REPORT=named.json assert_json 'calls("getppid") == 10'
	assert_json --argjson pid "$first" --argjson tool "[${tool#,}]" '
		(rows("getppid") | map(select(.pid == $pid).count) | sort) == [7, 10],
		(.rows + .threads | all(.pid | IN($tool[]) | not)), nothing_lost'
}

@test "--comm takes processes of that name, present and future" {
	cp "$(command -v processes)" a-very-long-program-name
	start_waiter ./a-very-long-program-name
	local present=$!
	start_watch --comm a-very-long-program-name
	touch go
	wait "$present"
	./a-very-long-program-name mark 5 >/dev/null
	processes mark 100 >/dev/null
	stop_watch
	assert_scenes '(at("mark"; "getppid") | sum(.count)) == 15, calls("getppid") == 15, nothing_lost'
}

@test "--cgroup takes processes in it or below it, present and future" {
	local group=$TEST_CGROUP/watched
	mkdir -p "$group/below"
	start_waiter
	local present=$!
	echo "$present" >"$group/cgroup.procs"
	start_watch --cgroup "${group#/sys/fs/cgroup/}" --by cgroup,function,syscall
	touch go
	wait "$present"
	(echo 0 >"$group/below/cgroup.procs" && exec processes mark 5 >/dev/null)
	processes mark 100 >/dev/null
	stop_watch
	rmdir "$group/below" "$group"
	assert_json --arg group "${group#/sys/fs/cgroup}" '
		(rows("getppid") | map([.cgroup, .function, .count]) | sort)
		== [[$group, "mark", 10], [$group + "/below", "mark", 5]]'
}

@test "--user runs the command as that user" {
	cp "$(command -v processes)" .
	watch_scenes --user nobody -- ./processes mark 3
	assert_scenes '$own.uid == 65534, (at("mark"; "getppid") | sum(.count)) == 3'
}

@test "a target in a container has the host's PIDs, its own paths and named callers" {
	mkdir inside
	watch_scenes --by pid,function,syscall,file -- unshare --pid --mount --fork sh -c \
		'mount -t tmpfs none inside && cd inside && cp "$(command -v processes)" . &&
		exec ./processes mark 3'
	assert_scenes '$own.pid == 1,
		(at("mark"; "getppid") | map([.pid, .count])) == [[$own.pid_in_proc, 3]],
		(at("act_mark"; "write") | by_file(.count)) == {"\($here)/inside/marked": 1}'
}

@test "iolatctl in a container shows its PIDs, and --all nothing outside it" {
	start_waiter
	unshare --pid --mount-proc --fork iolatctl watch --by pid,comm,function,syscall -o report.json \
		--all -- sh -c 'touch go; processes mark 3; sleep 0.3; kill $PPID' >told.json
	assert_scenes '(at("mark"; "getppid") | map([.pid, .count])) == [[$own.pid, 3]],
		(.rows | all(.pid | between(2; 99)))'
}

# bats test_tags=core
@test "seccomp and signals make no phantom call, and only the errors that the program saw" {
	watch_scenes --by function,syscall,error -- processes disturbed
	assert_scenes '(at("restarted"; "read") | map([.error, .count, .bytes])) == [[null, 2, 1]],
		(at("interrupted"; "read") | map([.error, .count, .errors])) == [["EINTR", 1, 1]],
		(rows("getppid", "rt_sigreturn") | all(.error == null)),
		calls("getppid") == 10, calls("rt_sigreturn") == 2, calls("mkdirat") == 0'
}
