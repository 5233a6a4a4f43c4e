# SPDX-License-Identifier: GPL-2.0-only
# CPU samples, the thread's budget, the verdict and the hints.
# shellcheck disable=SC2016 # jq has variables too

load scenes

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
