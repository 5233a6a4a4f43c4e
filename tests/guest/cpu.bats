# SPDX-License-Identifier: GPL-2.0-only
# CPU samples, the thread's budget, the verdict and the hints.
# An icount guest has one CPU, so the programs run ahead of iolatctl, at nice -20.
# shellcheck disable=SC2016 # jq has variables too

load scenes

# bats test_tags=icount
@test "reading and processing have the program's own shares, with the copy under read" {
	local large=$BATS_TEST_TMPDIR/large
	dd if=/dev/zero of="$large" bs=1M count=64 status=none
	watch_scenes --top-down -- nice -n -20 workloads phases "$large"
	rm "$large"
	assert_scenes 'def hot($name): .hot_functions | map(select(.function == $name)) | sum(.total_ns);
		def below($name): (map(.name) | index($name)) as $at | .[$at].depth as $depth
			| .[$at + 1:] | .[:map(.depth <= $depth) | index(true) // length];
		($own.load_ns / ($own.load_ns + $own.digest_ns)) as $share
		| ($share | between(0.1; 0.9)),
		(hot("load") / (hot("load") + hot("digest")) | between($share - 0.05; $share + 0.05)),
		(hot("digest") | near($own.digest_ns; 0.05)),
		(.top_down | below("load") | below("pread64") | any(.name | test("copy_|rep_movs"))),
		(.hot_functions | any(.kernel and .self_ns > 0)), .verdict == "cpu-bound"'
}

# bats test_tags=icount
@test "a copy with a checksum is I/O-bound on a slow disk and CPU-bound on a fast one" {
	slow_disk 1500 max_sectors=2048
	watch_scenes -- nice -n -20 workloads copy "$SLOW_DISK"
	assert_scenes '.verdict == "io-bound", (.hints | map(.kind)) == ["no_overlap"]'
	slow_disk 10 max_sectors=2048
	watch_scenes -- nice -n -20 workloads copy "$SLOW_DISK"
	assert_scenes '.verdict == "cpu-bound", .hints == []'
}

# bats test_tags=icount
@test "sampling does not fall into step with a periodic program" {
	watch_scenes -- nice -n -20 workloads periodic
	assert_scenes '.hot_functions | map(select(.function | endswith("_half")).total_ns)
		| length == 2, (add | near(1e9; 0.1)), (.[0] / add | between(0.3; 0.7))'
}

# bats test_tags=icount
@test "a thread's wall time splits into user code, calls, faults and run queue" {
	slow_disk 10000
	watch_scenes -- nice -n -20 workloads budget "$SLOW_DISK"
	assert_scenes '(.threads | length == 10 and
			all(.user_ns + .syscall_ns + .fault_ns + .runqueue_ns + .other_ns == .wall_ns)),
		(.threads[] | select(.tid == .pid)
			| (.user_ns | near(300 | ms; 0.1)), (.fault_ns | near($own.fault_ns; 0.1)),
			(.runqueue_ns | between(95 | ms; 200 | ms)), .syscall_ns > $own.sleep_ns,
			.other_ns < 0.05 * .wall_ns, (.context_switches - $own.switches | between(-20; 5))),
		.verdict == "cpu-bound"'
}

# bats test_tags=icount
@test "a program that others keep off the CPU is starved, and one that sleeps is waiting" {
	watch_scenes -- sleep 0.5
	assert_scenes '.verdict == "waiting"'
	background nice workloads spin
	local starved=$!
	background workloads spin
	nice -n -20 iolatctl watch -d 0.3 -o report.json "$starved"
	assert_scenes '.verdict == "cpu-starved"'
}

# bats test_tags=icount
@test "wasteful habits get hints, and iolat's probes are no hot spot" {
	enter_slow_filesystem 500
	watch_scenes -- nice -n -20 workloads habits
	assert_scenes '(.hints | map({(.kind): .text}) | add
			| (.tiny_reads | test("read_bytewise")), (.sync_per_write | test("log")),
			(.failed_opens | test("search"))),
		(.hot_functions | length > 0 and all(.function | test("iolat|_watched$") | not))'
}

# The CPUs whose queue of timers holds one of the module's.
sampled_cpus() {
	awk '$1 == "cpu:" { cpu = $2 } /\[iolat\]/ { print cpu }' /proc/timer_list
}

samples_only_on() {
	[[ $(sampled_cpus) == "$1" ]]
}

@test "the timer runs only on a CPU that runs a watched thread" {
	background taskset -c 1 workloads spin
	local spinner=$!
	start_watch "$spinner"
	wait_until samples_only_on 1
	kill -STOP "$spinner"
	wait_until grep -q ') T ' "/proc/$spinner/stat"
	background taskset -c 1 workloads spin
	for _ in {1..5}; do
		samples_only_on ''
	done
	stop_watch
	assert_json '.hot_functions | any(.function == "digest")'
}

@test "--no-cpu, --no-faults and --no-devices each leave out their own part" {
	slow_disk 1000
	local parts='[(.hot_functions | length), calls("major_fault"), (.devices | length) | . > 0]'
	watch_scenes --no-cpu -- workloads budget "$SLOW_DISK"
	assert_scenes "$parts == [false, true, true]"
	watch_scenes --no-faults --no-devices -- workloads budget "$SLOW_DISK"
	assert_scenes "$parts == [true, false, false], (.threads | all(.fault_ns == 0))"
}
