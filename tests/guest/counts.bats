# SPDX-License-Identifier: GPL-2.0-only
# Counts, stacks and times are exact, by strace's account and by the programs' own.

load helpers

# agrees_with_strace RESET COMMAND...: RESET is a shell line that runs before each of the two runs.
agrees_with_strace() {
	# Until the kernel has entropy, getrandom fails.
	head -c 1 /dev/random >/dev/null
	eval "$1"
	strace -f -c -U name,calls,errors -o strace.txt "${@:2}" >/dev/null
	eval "$1"
	watch_json --by syscall,stack -- "${@:2}" >/dev/null
	# A child's signal may interrupt the parent's wait, or come just before it.
	local racy='^(wait4|rt_sigreturn) '
	diff <(awk '$2 ~ /^[0-9]+$/ && $1 != "total" { print $1, $2, $3 + 0 }' strace.txt |
		grep -vE "$racy" | sort) \
		<(json '.rows | map(select(.syscall != "major_fault")) | group_by(.syscall)[] |
			"\(.[0].syscall) \(sum(.count)) \(sum(.errors))"' | grep -vE "$racy" | sort)
	assert_json 'nothing_lost, (.rows | sum(.count)) as $all | $all > 100 and
		(.rows | map(select(.stack_complete)) | sum(.count)) >= 0.99 * $all'
}

# bats test_tags=core
@test "sqlite3's counts are strace's" {
	agrees_with_strace 'rm -f a.db' sqlite3 a.db 'create table t(x); insert into t values (1)'
}

@test "git commit's counts are strace's, children included" {
	export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost,DATE='2000-01-01T00:00Z'}
	git init -q start
	seq 1000 >start/numbers
	git -C start add numbers
	# git reads a file again if it is as new as the index.
	touch -d 2000-01-01 start/numbers
	agrees_with_strace 'rm -rf copy; cp -a start copy; git -C copy update-index -q --refresh' \
		git -C copy commit -q -m numbers
}

@test "tar czf's counts are strace's, children included" {
	mkdir tree
	for name in {1..20}; do echo "$name" >"tree/$name"; done
	# One record, so that gzip's reads do not depend on timing.
	agrees_with_strace 'rm -f tree.tgz' tar -b 64 -czf tree.tgz tree
}

@test "python3's counts are strace's" {
	export PYTHONHASHSEED=0
	agrees_with_strace 'rm -f out.json' /usr/bin/python3 -B -c \
		'import json; json.dump(list(range(9999)), open("out.json", "w"))'
}

# bats test_tags=core
@test "mkdir from main has its line, and the program's own count and mean" {
	iolatctl clear
	watch_json --by syscall,function,source -- make_directories 300 >own.txt
	local count line mean
	read -r count line mean <own.txt
	assert_json --argjson count "$count" --arg line "$line" --argjson mean "$mean" '
		rows("mkdir") + rows("mkdirat") | length == 1, (.[0] |
			.count == $count, .function == "main",
			(.source | endswith("make_directories.c:" + $line)),
			(.total_ns / .count | between($mean / 2; $mean)))'

	local fields total_ns
	total_ns=$(json 'rows("mkdir") + rows("mkdirat") | sum(.total_ns)')
	read -ra fields < <(awk '$3 ~ /^mkdir/' /proc/iolat/summary)
	assert_equal "${fields[3]} ${fields[4]} ${fields[5]} ${fields[11]}" \
		"$count 0 $total_ns make_directorie"
	assert_equal "$(awk '$3 ~ /^mkdir/ { sum += $6 } END { print sum }' /proc/iolat/histograms)" "$count"
	grep -E "^${fields[0]} ${fields[10]} 1 [^ ]*/libc.so.6\+0x[0-9a-f]+ [^ ]*/make_directories\+0x" \
		/proc/iolat/stacks
}

# bats test_tags=icount
@test "a call's mean is within 1% of the program's own, and below it" {
	local mean
	cp "$(command -v make_directories)" "$TMPDIR"
	slow_filesystem 1000
	mount -o remount,dirsync,sync "$SLOW_DIR"
	cd "$SLOW_DIR"
	export REPORT=$TMPDIR/report.json
	watch_json --by syscall -- "$TMPDIR/make_directories" 20 >"$TMPDIR/own.txt"
	read -r _ _ mean <"$TMPDIR/own.txt"
	assert_json --argjson mean "$mean" 'rows("mkdir")[0] | .total_ns / .count | between(0.99 * $mean; $mean)'
}

# bats test_tags=icount
@test "percentiles are right on a disk of known latency" {
	slow_disk 10000
	watch_json -e read --by syscall,file -- \
		dd if="$SLOW_DISK" of=/dev/null bs=4k count=100 iflag=direct status=none
	assert_json --arg disk "$SLOW_DISK" '[.rows[] | select(.file == $disk)] | length == 1, (.[0] |
		.count == 100, .bytes == 409600, .min_ns >= 10e6,
		(.p50_ns, .p90_ns, .p99_ns | between(10e6; 10.35e6)))'
}

# bats test_tags=core
@test "each of hundreds of random call paths has the program's own count, across drains" {
	watch_json -e getppid --by stack --interval 100ms -- random_paths 7 20000 >own.txt
	diff <(sort own.txt) <(json '.rows |
		map({count, path: [.stack[].function | select(startswith("step_"))[5:]] | join("")}) |
		group_by(.path)[] | "\(.[0].path) \(sum(.count))"' | sort)
	assert_json 'nothing_lost, (.rows | length > 300 and all(.stack_complete))'
}
