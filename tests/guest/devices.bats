# SPDX-License-Identifier: GPL-2.0-only
# Block requests, against /proc/diskstats and fio.
# shellcheck disable=SC2016 # jq has variables too

load scenes

# assert_diskstats DEVICE...: the report agrees with what has changed since the copy in `before`.
assert_diskstats() {
	local changes
	changes=$(awk -v devices=" $* " 'NR == FNR { before[$3] = $0; next }
		index(devices, " " $3 " ") {
			split(before[$3], old)
			print $3, "read", $4 - old[4], ($6 - old[6]) * 512
			print $3, "write", $8 - old[8], ($10 - old[10]) * 512
		}' before /proc/diskstats | grep -v ' 0$' | sort)
	assert_equal "$(json --arg names "$*" '.devices[] | select(.device | IN($names | split(" ")[]))
		| "\(.device) \(.operation) \(.count) \(.bytes)"' | sort)" "$changes"
}

halve() {
	addpart "$1" 1 2048 200000
	addpart "$1" 2 262144 200000
}

# bats test_tags=core
@test "a disk's requests agree with diskstats, with the watched share and the slow ones marked" {
	slow_disk 20000
	cat /proc/diskstats >before
	start_watch -- sh -c "dd if=/dev/zero of=$SLOW_DISK bs=8k count=10 oflag=direct status=none
		dd if=$SLOW_DISK of=/dev/null bs=4k count=3 iflag=direct status=none
		until [ -e go ]; do sleep 0.2; done"
	dd if="$SLOW_DISK" of=/dev/null bs=4k count=5 skip=100 iflag=direct status=none
	touch go
	finish_watch
	assert_diskstats nullb0
	assert_scenes 'nothing_lost,
		(.devices | map(select(.device == "nullb0")) | all(.min_ns > (19 | ms)),
			(map([.operation, .count, .watched_bytes]) | sort) == [["read", 8, 12288], ["write", 10, 81920]]),
		(.slow_requests | map(select(.device == "nullb0")) | length == 18,
			(map(select(.watched | not).sector) | sort) == [800, 808, 816, 824, 832])'
}

# bats test_tags=icount
@test "latencies and queue depths agree with fio's four engines, on two disks with partitions" {
	slow_disk 2000
	halve "$SLOW_DISK"
	slow_disk 8000
	halve "$SLOW_DISK"
	cat /proc/diskstats >before
	watch_json --no-stacks --by syscall,device -- fio --output-format=json --output=fio.json \
		--thread --bs=4k --size=8M --number_ios=200 --rw=randread --direct=1 \
		--name=nullb0p1 --filename=/dev/nullb0p1 --ioengine=sync \
		--name=nullb0p2 --filename=/dev/nullb0p2 --ioengine=libaio --iodepth=8 --rw=randwrite \
		--name=nullb1p1 --filename=/dev/nullb1p1 --ioengine=io_uring --iodepth=4 \
		--name=nullb1p2 --filename=/dev/nullb1p2 --ioengine=mmap --direct=0
	assert_diskstats nullb{0,1}{,p1,p2}
	assert_json --slurpfile fio fio.json '. as $report
		| def measured: if .read.total_ios > 0 then .read else .write end;
		($fio[0].jobs[] | measured as $job | (.["job options"].iodepth // 1 | tonumber) as $depth
			| .jobname as $name | $report.devices | map(select(.device == $name))[0]
			| [.count, .bytes, .watched_bytes] == [$job.total_ios, $job.io_bytes, $job.io_bytes],
			(.avg_ns | near($job.lat_ns.mean; 0.1)),
			(.p50_ns | near($job.clat_ns.percentile["50.000000"]; 0.1)),
			.max_queue_depth == $depth,
			(.mean_queue_depth * $report.duration_ns / ($job.runtime | ms) | near($depth; 0.2))),
		(rows("io_uring:read")[0] | .device == "nullb1p1", .count == ($fio[0].jobs[2].read.total_ios),
			(.avg_ns | near($fio[0].jobs[2].read.lat_ns.mean; 0.1))),
		(rows("major_fault") | map(select(.device == "nullb1p2").count)) == [200],
		(.threads | all(.syscall_ns + .fault_ns <= .wall_ns)), nothing_lost'
}

flushes_of() {
	awk -v device="$1" '$3 == device { print $19 }' /proc/diskstats
}

@test "flushes are counted apart, and a flushed file's data is the watched process's" {
	slow_filesystem 1000 cache_size=16
	sync
	local before
	before=$(flushes_of nullb0)
	watch_json -- dd if=/dev/zero of="$SLOW_DIR/out" bs=16k count=5 oflag=sync status=none
	assert_json --argjson flushes $(($(flushes_of nullb0) - before)) '$flushes >= 5,
		(.devices | map(select(.device == "nullb0") | {(.operation): .}) | add
			| .flush.count == $flushes, .write.watched_bytes == 81920, .write.bytes > 81920)'
}

# bats test_tags=stock
@test "a mapped device and the disk below it each have their requests" {
	slow_disk 2000
	modprobe dm_mod
	dmsetup create --noudevsync mapped --table "0 8192 linear $SLOW_DISK 0"
	cat /proc/diskstats >before
	watch_json --by syscall,device -- dd if=/dev/dm-0 of=/dev/null bs=4k count=9 iflag=direct status=none
	run assert_diskstats dm-0 nullb0
	dmsetup remove --noudevsync mapped
	((status == 0))
	assert_scenes '(.devices | map(select(.device != "vda") | [.device, .watched_bytes, .min_ns > 1900000]) | sort)
			== [["dm-0", 36864, true], ["nullb0", 36864, true]],
		(rows("read") | any(.device == "dm-0" and .count == 9))'
}
