# SPDX-License-Identifier: GPL-2.0-only

load recordings

@test "the first screen says what is slow, who calls it and why, in 100 columns" {
	iolatctl report shop.iolat --histogram --top-down --bottom-up >report.txt
	head -n 30 report.txt | tee screen.txt
	grep -E '^shopd --workers +10.0 s +2 processes +[0-9,]+ calls +nothing lost$' screen.txt
	grep -E '^I/O-bound: [0-9.]+ s flush, ' screen.txt
	grep -E 'TOTAL +% +CALLS +ERR +AVG +MIN +P50 +P99 +MAX +CALL +CALLER' screen.txt
	sed -n 5p screen.txt | grep -E 'fdatasync +sync_journal .*journal 90%'
	grep 'Slowest: fdatasync .* in jbd2_log_wait_commit' screen.txt
	grep 'fcntl F_SETLKW' screen.txt
	grep 'libplug.so+0x2a10 under find_plugin' screen.txt
	grep '^Idle, not ranked: epoll_wait' report.txt
	grep '^In progress: wait4 over 10.0 s' report.txt
	grep 'preempted by backup' report.txt
	(($(LC_ALL=C.UTF-8 wc -L <report.txt) <= 100))
}

@test "time that is spread over many files still ranks first" {
	make_recording --rows 20000 --stacks 1 spread.iolat
	iolatctl report spread.iolat | sed -n 5,6p | tr -d '\n' | grep -E ' 60,000 .*pread64 +load_0 .*20,000 files'
	iolatctl report spread.iolat --by function,file | sed -n 5p | grep sync_journal
}

@test "rows agree with SQL on the recording" {
	iolatctl report shop.iolat --by file,syscall --format json |
		jq -r '.rows[] | [.file, .syscall, .count, .errors, .bytes, .total_ns, .min_ns, .max_ns] | join("|")' |
		sort >ours
	sql 'SELECT f.text, s.text, sum(count), sum(errors), sum(bytes), sum(total_ns), min(min_ns),
		max(max_ns) FROM calls JOIN names f ON f.id = file JOIN names s ON s.id = syscall
		GROUP BY 1, 2' | sort | diff - ours
	(($(wc -l <ours) == 11))
}

@test "JSON has every documented key, and its parts add up" {
	report_holds '.version == 1, .duration_ns == 1e10, .verdict == "io-bound", (.lost | all(. == 0)),
		(.rows[] | .cpu_ns + .runqueue_ns + .io_wait_ns + .sleep_ns == .total_ns,
			.min_ns <= .p50_ns, .p50_ns <= .p90_ns, .p99_ns <= .p999_ns, .p999_ns <= .max_ns,
			.stack_complete, .stack[-1].function == "main"),
		((.slow_calls + .in_progress)[] | .cpu_ns + .runqueue_ns + .io_wait_ns + .sleep_ns == .duration_ns),
		(.threads[] | .user_ns + .syscall_ns + .fault_ns + .runqueue_ns + .other_ns == .wall_ns),
		([.rows[].slow_count] | add) == ([.slow_calls[] | select(.syscall)] | length),
		(.hot_functions[] | .self_ns <= .total_ns), (.devices[] | .watched_bytes <= .bytes),
		([.hints[].kind] | sort) == ["failed_opens", "sync_per_write", "tiny_reads"]' shop.iolat --by stack --top-down --histogram
	jq -r '[.. | objects | keys[]] | unique[]' out.json | while read -r key; do
		grep -qF "\`$key\`" "$BATS_TEST_DIRNAME"/../../docs/{reports,recordings}.md ||
			{ echo "$key is not documented" && false; }
	done
}

@test "--where keeps what matches" {
	report_holds '[.rows[].syscall] == ["pread64", "read"]' shop.iolat --where 'syscall=*read*'
	report_holds '[.rows[].function] == ["sync_pages"]' shop.iolat --where file=shop.db --where class=flush
	report_holds '[.rows[].syscall] == ["openat", "sendto"]' shop.iolat --where syscall=openat --where syscall=sendto
	report_holds '[.rows[].class] == ["flush"]' shop.iolat --by class --where stack=commit --where 'class!=write'
	report_holds '[.rows[].file] == ["anon_inode:[eventpoll]"]' shop.iolat --where 'file=anon_inode:[eventpoll]'
	report_holds '(.threads, .slow_calls | map(.tid) | unique == [1002])' shop.iolat --where tid=1002
	report_holds '.rows == [], .slow_calls == []' shop.iolat --where comm=nobody
	iolatctl report shop.iolat --where class=wait | grep 'epoll_wait  *next_request'
}

@test "--sort, --top, --bands, --from and --to" {
	report_holds '[.rows[].syscall] == ["read", "pread64"]' shop.iolat --sort count --top 2
	report_holds '.rows[0].function == "libplug.so+0x2a10"' shop.iolat --sort function
	report_holds '.rows[] | .slow_count == .count, .bands.slow == .count' shop.iolat --bands 1ns,2ns --histogram
	report_holds "[.rows[].count] | add == $(sql 'SELECT sum(count) FROM calls WHERE interval IN (3, 4, 5)')" \
		shop.iolat --from 2 --to 5s
	jq -e '(.slow_calls | all(.start_ns < 5e9 and .start_ns + .duration_ns >= 2e9)) and
		(.threads | all(.wall_ns == 3e9))' out.json
}

@test "options read the same however they are typed" {
	iolatctl report shop.iolat --by class,error --where error=ENOENT --sort p99 --from 1s --format json >clean
	iolatctl REPORT --by=' Class, ERROR,' --where 'Error = enoent' --sort P99_ns --from '1000 MS' -o typed.JSON -- shop.iolat
	cmp clean typed.JSON
}

@test "wrong usage gets one line and status 2" {
	refuses 2 "no dimension 'colour'" report shop.iolat --by colour
	refuses 2 'not a filter' report shop.iolat --where file
	refuses 2 "no column 'size'" report shop.iolat --sort size
	refuses 2 'no pid to sort by' report shop.iolat --sort pid
	refuses 2 'not a duration' report shop.iolat --from soon
	refuses 2 'not before' report shop.iolat --from 3 --to 2
	refuses 2 'do not rise' report shop.iolat --bands 2ms,1ms
	refuses 2 "no format 'xml'" report shop.iolat --format xml
	refuses 2 'unknown option --slow' report shop.iolat --slow 1
	refuses 2 'too few' report
	refuses 2 "no command 'x\\x1b'" $'x\e'
	refuses 1 'after the end' report shop.iolat --from 1m
}

@test "recordings of many hosts merge, and their processes stay apart" {
	make_recording --host db2 --seed 2 --seconds 5 other.iolat
	local both=$(($(sql 'SELECT sum(count) FROM calls') + $(sqlite3 other.iolat 'SELECT sum(count) FROM calls')))
	report_holds "(.rows | length == 11), ([.rows[].count] | add == $both), (.threads | length == 8)" ./*.iolat
	report_holds '[.rows[] | [.host, .pid]] == [["db1", 1001], ["db2", 1001]]' ./*.iolat --by host,pid
	report_holds '[.rows, .devices, .processes | .[].host] | unique == ["db2"]' ./*.iolat --by host --where host=db2
}

@test "hostile names stay text" {
	make_recording --hostile $'odd \n:name'
	iolatctl report $'odd \n:name' --by stack,file,comm --top all --top-down >report.txt
	iolatctl report $'odd \n:name' --format json >report.json
	python3 - <<-'END'
		import json, unicodedata
		text = open("report.txt", encoding="utf-8").read()
		assert all(c == "\n" or unicodedata.category(c)[0] != "C" for c in text)
		assert "\\x1b[31m" in text and "new\\nline" in text
		rows = json.load(open("report.json", encoding="utf-8"))["rows"]
		assert "read_pagenew\nline" in [row["function"] for row in rows]
		assert "sync_pagesbad\\xff\\xc0utf8" in [row["function"] for row in rows]
	END
}

@test "-o keeps an old file until the report is whole, and only writes to pipes and devices" {
	echo precious >out.txt
	refuses 1 'cannot read missing' report missing -o out.txt
	[[ $(<out.txt) == precious ]]
	iolatctl report shop.iolat -o out.txt
	[[ $(stat -c %a out.txt) == 600 ]]
	mkfifo pipe
	cat pipe >piped.txt &
	iolatctl report shop.iolat -o pipe
	wait $!
	[[ -p pipe ]]
	cmp out.txt piped.txt
	iolatctl report shop.iolat -o /dev/stdout | cmp - out.txt
	refuses 1 'No space left' report shop.iolat -o /dev/full
	refuses 1 'No such file' report shop.iolat -o no/folder
	refuses 1 'is a recording' report shop.iolat -o shop.iolat
	[[ -z $(find . -name '.iolat-*') ]]
}

@test "--source quotes lines from under its folder, and from nowhere else" {
	mkdir -m 755 tree tree/shop
	seq -f 'query line %.0f' 500 >tree/shop/query.c
	seq -f 'secret %.0f' 500 >secret.c
	ln -s "$PWD/secret.c" tree/shop/pager.c
	chmod 644 tree/shop/query.c secret.c
	iolatctl report shop.iolat --source tree >report.txt
	grep -E '^> +301 +query line 301$' report.txt
	run ! grep secret report.txt
	chmod 000 tree/shop/query.c
	iolatctl report shop.iolat --source tree | grep "No caller's source could be read"
}

@test "a debug file that turns up later names stripped frames" {
	echo 'int rediscovered(void) { return 7; } int main(void) { return rediscovered(); }' >late.c
	gcc -g -Wl,--build-id=0x0123456789abcdef -o late late.c
	sql "INSERT INTO names(text) VALUES ('0123456789abcdef');
		UPDATE frames SET build_id = last_insert_rowid(), address = 0x$(nm late | sed -n 's/ T rediscovered//p')
		WHERE flags = 1"
	report_holds '.rows[0].function == "libplug.so+0x2a10"' shop.iolat --where syscall=openat
	mkdir -p debug/.build-id/01
	objcopy --only-keep-debug late debug/.build-id/01/23456789abcdef.debug
	chmod -R a+rX debug
	report_holds '.rows[0].function == "rediscovered"' shop.iolat --where syscall=openat --debug-dir debug
}
