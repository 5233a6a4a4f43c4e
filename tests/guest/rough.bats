# SPDX-License-Identifier: GPL-2.0-only
# Rough handling of the module. The runner fails the guest if the kernel complains.
# ROUNDS sets the count of the first test.
# bats file_tags=rough

load helpers

TRACING=/sys/kernel/tracing
SECOND_CPU=/sys/devices/system/cpu/cpu1/online

teardown() {
	[[ ! -e $SECOND_CPU ]] || echo 1 >"$SECOND_CPU"
	echo >"$TRACING/set_event"
	common_teardown
}

start_storm() {
	background storm
	STORM=$!
}

# It ends only if one of its calls gave a wrong result.
storm_is_alive() {
	kill -0 "$STORM" || fail "the storm ended"
}

# bats test_tags=core
@test "rounds of load, watch, kill -9 and unload under a storm" {
	unload_module
	start_storm
	rounds "${ROUNDS:-5}" "$STORM" "$IOLAT_KO"
	storm_is_alive
}

@test "overlapping watches each count exactly, while others are killed" {
	start_storm
	REPORT=all.json start_watch --all -e getppid --by comm,syscall
	background rounds 2 "$STORM"
	local rounds=$!
	watch_json --by syscall -- unruly names 3000
	wait "$rounds"
	stop_watch
	assert_json 'calls("getppid") == 3000, calls("unlinkat") == 3000'
	REPORT=all.json assert_json '[.rows[] | select(.comm == "unruly")] | sum(.count) == 3000'
	storm_is_alive
}

@test "CPUs come and go under a watch that began with one offline" {
	echo 0 >"$SECOND_CPU"
	start_storm
	start_watch --all --by comm,syscall
	for _ in 1 2 3; do
		echo 1 >"$SECOND_CPU"
		taskset -c 1 unruly names 100
		background unruly stacks 300
		echo 0 >"$SECOND_CPU"
		wait $!
	done
	echo 1 >"$SECOND_CPU"
	cp "$(command -v unruly)" cold
	drop_caches
	taskset -c 1 ./cold stacks 2000
	stop_watch
	assert_json '(rows("getppid") | map(select(.comm == "unruly")) | sum(.count) == 1200),
		(rows("getppid") | map(select(.comm == "cold")) | sum(.count) == 2000),
		any(.hot_functions[]; .module // "" | endswith("/cold"))'
	storm_is_alive
}

@test "a stopped tool holds nobody up and loses no count" {
	iolatctl clear
	start_watch --comm unruly --by syscall --memory 1M
	kill -STOP "$WATCH_PID"
	unruly names 20000
	unruly threads 200
	assert_equal "$(awk '$3 == "getppid" { sum += $4 } END { print sum }' /proc/iolat/summary)" 20200
	kill -CONT "$WATCH_PID"
	stop_watch
	assert_json 'calls("getppid") == 20200, calls("unlinkat") == 20000'
}

@test "a killed tool's counts reach /proc, with binaries that it never opened" {
	iolatctl clear
	start_watch --comm unruly
	kill -STOP "$WATCH_PID"
	unruly remaps 500
	kill -KILL "$WATCH_PID"
	wait_until is_unwatched
	assert_equal "$(awk '$3 == "getppid" { print $4 }' /proc/iolat/summary)" 500
	grep -qF ' /memfd:stub+0x' /proc/iolat/stacks
}

@test "another tracer on the same tracepoints comes and goes" {
	local events='raw_syscalls:* sched:* task:* block:* signal:* io_uring:* mmap_lock:*'
	start_storm
	echo "$events" >"$TRACING/set_event"
	start_watch --comm unruly --by syscall
	unruly names 500
	echo >"$TRACING/set_event"
	unruly remaps 500
	echo "$events" >"$TRACING/set_event"
	unruly remaps 500
	stop_watch
	assert_json 'calls("getppid") == 1500'
	storm_is_alive

	# The other tracer still sees every call once iolat has left.
	unload_module
	kill "$STORM"
	echo >"$TRACING/set_event"
	echo >"$TRACING/trace"
	echo syscalls:sys_enter_getppid >"$TRACING/set_event"
	unruly names 50
	assert_equal "$(grep -c ' unruly-.*sys_getppid' "$TRACING/trace")" 50
}

@test "a full pool keeps totals exact, and the report says what was folded" {
	start_iolatctl record --comm unruly --memory 256K -o full.iolat
	kill -STOP "$WATCH_PID"
	unruly names 5000
	kill -CONT "$WATCH_PID"
	stop_watch
	iolatctl report full.iolat --by syscall,file --format json -o report.json
	assert_json 'calls("getppid") == 5000, calls("unlinkat") == 5000,
		(rows("unlinkat") | sum(.errors) == 5000, any(.file == "(other)")),
		.lost.folded_calls > 0, .lost.calls == 0'
	run -0 iolatctl report full.iolat
	[[ $output == *"some detail lost"*"folded into (other)"* ]]
}

@test "wild stack pointers change nothing for the program" {
	watch_json --by syscall --interval 200ms -- unruly stacks 2000
	assert_json 'calls("getppid") == 2000, nothing_lost'
}

@test "mappings that change under another thread change nothing for the program" {
	watch_json --by syscall --interval 200ms -- unruly remaps 20000
	assert_json 'calls("getppid") == 20000, nothing_lost'
}

# bats test_tags=core
@test "code that mprotect has just made is known while other threads lock the mappings" {
	watch_json --by module,syscall -- unruly protects 100
	assert_json 'calls("getppid") == 100, nothing_lost'
	# In 6.1 a mapping has no lock of its own.
	[[ $IOLAT_KERNEL == 6.1 ]] || assert_json 'rows("getppid") | all(.module == "/memfd:stub")'
}

# With the tool stopped no table arrives, so every call copies its stack.
@test "a stack copy keeps its caller while another thread changes the mappings" {
	start_watch --comm unruly --by syscall
	kill -STOP "$WATCH_PID"
	unruly remaps 400000
	kill -CONT "$WATCH_PID"
	stop_watch
	assert_json 'calls("getppid") == 400000, nothing_lost'
}

# Both outgrow the memory that a watch starts with.
# bats test_tags=core,stock
@test "a real-time program that keeps its CPU loses nothing" {
	taskset -cp 0 $$
	watch_json --by syscall -- chrt --fifo 50 taskset -c 1 unruly names 15000
	assert_json 'calls("getppid") == 15000, nothing_lost'
	watch_json --by syscall -- chrt --fifo 50 taskset -c 1 unruly threads 1500
	assert_json 'calls("getppid") == 1500, nothing_lost'
}

# bats test_tags=slow
@test "10,000 threads lose nothing at default settings" {
	echo 30000 >/proc/sys/kernel/threads-max
	ulimit -u 30000
	watch_json --by syscall,function -- unruly threads 10000
	assert_json '(rows("getppid") | map([.function, .count]) == [["mark", 10000]]),
		(.threads | length == 10001), nothing_lost'
}

# bats test_tags=slow
@test "60,000 mappings of code lose nothing" {
	watch_json --by syscall,function -- unruly mappings 60000
	assert_json 'calls("getppid") == 60000, nothing_lost,
		(rows("getppid") | map(select(.function == "mark")) | sum(.count) == 59400)'
}

# A removed cgroup stays dying while it, or a task that ended in it, is held.
nothing_is_dying() {
	grep -qx 'nr_dying_descendants 0' "$TEST_CGROUP/cgroup.stat"
}

@test "no file, mount, cgroup or task is held after a watch" {
	local group=$TEST_CGROUP/held signal
	for signal in TERM KILL; do
		mkdir "$group"
		mount --mkdir -t tmpfs held held
		cp "$(command -v unruly)" held
		start_watch --cgroup "$group"
		kill -STOP "$WATCH_PID"
		sh -c "echo \$\$ >$group/cgroup.procs; cd held; ./unruly threads 20 >log"
		kill "-$signal" "$WATCH_PID"
		[[ $signal == KILL ]] || kill -CONT "$WATCH_PID"
		wait_until is_unwatched
		wait_until umount -q held
		rmdir "$group"
		wait_until nothing_is_dying
	done
	grep -q ' getppid 20 .* unruly$' /proc/iolat/summary
}

# bats test_tags=debug
@test "a failure at each allocation is survived" {
	local kinds=(/sys/kernel/debug/{failslab,fail_page_alloc,fail_usercopy}) start end
	echo 0 | tee "${kinds[@]/%//verbose}"
	echo N | tee /sys/kernel/debug/{failslab,fail_page_alloc}/ignore-gfp-wait
	abi_faults
	is_unwatched
	unload_module

	# Only within the module's own start: the kernel's loader warns of some failures.
	read -r start end < <(grep -A 1 ' do_one_initcall$' /proc/kallsyms | cut -d ' ' -f 1 | xargs)
	echo "0x$start" | tee "${kinds[@]/%//require-start}"
	echo "0x$end" | tee "${kinds[@]/%//require-end}"
	abi_faults "$IOLAT_KO"
}
