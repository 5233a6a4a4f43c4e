# SPDX-License-Identifier: GPL-2.0-only
# Which file a call is counted under.
# shellcheck disable=SC2016 # jq has variables too

load scenes

BY=function,syscall,file,class,error,request,device
SHARED=/mnt/disk/files

# One recording serves most of the tests.
setup_file() {
	load_module
	mkdir "$SHARED"
	cd "$SHARED" || return
	iolatctl record -o scenes.iolat -- sh -c 'files && endpoints' 7>inherited >told.json
	iolatctl report scenes.iolat --by "$BY" -o report.json
}

teardown_file() {
	rm -r "$SHARED"
}

assert_shared() {
	cd "$SHARED" || return
	assert_scenes "$1"
}

# bats test_tags=core
@test "a descriptor is the file that it named at the time of the call" {
	assert_shared 'nothing_lost,
		(at("inherited"; "write") | by_file(.bytes)) == {"\($here)/inherited": 11},
		(at("duplicated"; "write") | by_file(.bytes)) == {"\($here)/left": 5, "\($here)/right": 10},
		(at("reused"; "write") | by_file(.bytes)) == {"\($here)/even": 20, "\($here)/odd": 40},
		(at("renamed_then_deleted"; "write") | by_file(.bytes))
			== {"\($here)/old": 1, "\($here)/new": 6},
		(at("anonymous"; "read") | by_file(.count))
			== {"anon_inode:[eventfd]": 20, "anon_inode:[timerfd]": 20}'
}

# bats test_tags=core
@test "a path is whole and absolute, and a bad pointer is counted with no file" {
	assert_shared '(at("relative"; "openat") | map([.file, .error, .device]) | sort) == [
			["\($here)/folder", null, "vda"], ["\($here)/folder/missing", "ENOENT", "vda"],
			["\($here)/left/below", "ENOTDIR", "vda"], ["\($here)/right", null, "vda"]],
		(at("relative"; "chdir") | by_file(.count)) == {($here): 1, "\($here)/folder": 1},
		at("deep"; "write")[0].file == $here + ("/" + "d" * 200) * 20 + "/end",
		(at("bad_pointers"; "mkdirat") | map([.file, .error, .count]) | sort)
			== [[null, "EFAULT", 2], ["\($here)/unread", null, 1]],
		(at("bad_pointers"; "write") | map(select(.error) | [.file, .error, .count]))
			== [[null, "EBADF", 2]]'
}

@test "a call on two files counts once, under its source" {
	assert_shared '[at("two_files"; "sendfile", "copy_file_range", "splice", "rename")[]
			| [.file, .count, .bytes]] == [100, 200, 300, 0 | ["\($here)/from", 1, .]]'
}

@test "an ioctl or fcntl has its request" {
	assert_shared '[at("requests"; "ioctl", "fcntl")[] | [.request, .error]] | sort
		== [["0x1234", "ENOTTY"], ["FIONREAD", null], ["F_GETFL", null]]'
}

# bats test_tags=core
@test "sockets, pipes, terminals and devices have readable names and their own classes" {
	assert_shared 'def seen($scene): [at($scene; "read", "write")[] | [.file, .class]] | unique;
		seen("over_tcp") == [["tcp:127.0.0.1:4001", "network"]],
		seen("over_tcp6") == [["tcp:[::1]:4002", "network"]],
		(at("refused"; "connect") | map([.file, .error])) == [["tcp:127.0.0.1:4003", "ECONNREFUSED"]],
		seen("over_udp") == [["udp:127.0.0.1:4004", "network"]],
		(at("over_udp"; "sendmmsg") | by_file(.bytes)) == {"udp:127.0.0.1:4004": 21},
		seen("over_unix") == [["unix:\($here)/socket", "network"]],
		seen("over_abstract") == [["unix:@hidden", "network"]],
		seen("over_pair") == [["unix:[\($own.pair)]", "network"]],
		seen("over_pipe") == [["pipe:[\($own.pipe)]", "wait"]],
		seen("over_fifo") == [["\($here)/fifo", "wait"]],
		seen("on_terminal") == [["/dev/pts/\($own.terminal)", "wait"]],
		seen("on_devices") == ["/dev/vda", "/dev/zero", "/proc/version" | [., "read"]],
		(at("on_devices"; "read") | map(.device) | sort) == ["devtmpfs", "proc", "vda"],
		seen("in_memory") == [["/memfd:notes", "write"]]'
}

# bats test_tags=core
@test "I/O through mmap or io_uring is on its file" {
	assert_shared '$own.major_faults == 16,
		(at("touch_pages"; "major_fault") | by_file(.count)) == {"\($here)/mapped": 16},
		([at("through_ring"; "io_uring:read", "io_uring:write", "io_uring:fsync")[]
			| [.class, .error, .count, .bytes, .file == "\($here)/ring", .total_ns > 0]] | sort) == [
			["flush", null, 1, 0, true, true], ["read", null, 5, 500, true, true],
			["write", null, 1, 100, true, true], ["write", "EFAULT", 1, 0, true, true]],
		(rows("read") | all(.file != "\($here)/ring" and .file != "\($here)/mapped"))'
}

# bats test_tags=core
@test "faults are counted exactly among those of a task that is not watched" {
	background taskset 1 sh -c 'while :; do /bin/true; done'
	watch_scenes --by "$BY" -- taskset 1 files 7>inherited
	assert_scenes '(at("touch_pages"; "major_fault") | sum(.count)) == $own.major_faults,
		$own.major_faults > 0'
}

# bats test_tags=core
@test "a fault keeps its file while other threads change other mappings" {
	watch_scenes --by "$BY" -- files --contended
	assert_scenes '$own.major_faults >= 100, (at("touch_pages"; "major_fault")
		| sum(.count) == $own.major_faults, all(.file | IN("\($here)/mapped", null)))'
	# In 6.1 a mapping has no lock of its own.
	[[ $IOLAT_KERNEL == 6.1 ]] || assert_scenes 'at("touch_pages"; "major_fault") | all(.file)'
}

@test "odd names are valid in every format" {
	assert_shared '(at("odd_names"; "write") | map(.file | ltrimstr($here + "/")) | sort)
		== ["\u001b[31mred", "a\"quote,", "latin\\xe9", "new\nline"]'
	for format in text csv folded callgrind trace html pprof; do
		iolatctl report scenes.iolat --by file --where function=odd_names --top all \
			--format "$format" -o "odd.$format"
	done
	iconv -f UTF-8 -t UTF-8 -o /dev/null odd.{text,csv,folded,callgrind,trace,html}
	run ! grep -l $'\e' odd.{text,folded,callgrind,trace,html}
	grep -qF 'new\nline' odd.text
	assert_equal "$(sqlite3 :memory: '.import --csv odd.csv rows' 'select count(*) from rows')" 4
	jq -e .traceEvents odd.trace >/dev/null
	gzip -t <odd.pprof
}

# bats test_tags=amd64
@test "a 32-bit program's calls have their own names, and the same files and bytes" {
	watch_scenes --by "$BY" -- sh -c 'files-i386 && endpoints-i386' 7>inherited
	assert_scenes '(at("duplicated"; "write") | by_file(.bytes))
			== {"\($here)/left": 5, "\($here)/right": 10},
		(at("relative"; "openat") | any(.file == "\($here)/folder/missing" and .error == "ENOENT")),
		(at("two_files"; "sendfile64") | by_file(.bytes)) == {"\($here)/from": 100},
		(at("bad_pointers"; "mmap2") | by_file(.count)) == {"\($here)/path": 1},
		(at("requests"; "fcntl64") | map(.request)) == ["F_GETFL"],
		(at("over_tcp"; "write") | by_file(.bytes)) == {"tcp:127.0.0.1:4001": 5},
		(at("through_ring"; "io_uring:read") | by_file(.bytes)) == {"\($here)/ring": 500}'
}

@test "-e takes classes and calls, and the file decides the class" {
	watch_json --by "$BY" -e network,FSYNC -- sh -c 'files && endpoints' 7>inherited >/dev/null
	assert_scenes '(.rows | all(.class == "network" or .syscall == "fsync")), calls("fsync") == 2,
		(at("over_tcp"; "read") | sum(.bytes)) == 5, at("over_pipe"; "read") == []'
}

@test "--no-files names no file, and keeps counts and bytes" {
	watch_json --by "$BY" --no-files --slow 0 -- files 7>inherited >/dev/null
	assert_scenes '(.rows + .slow_calls | all(.file == null and .device == null)),
		(at("reused"; "write") | by_file(.bytes)) == {"null": 60}, calls("io_uring:read") == 5'
}

# Lines of call, file, count and bytes. Pipes and /proc differ from run to run.
tally() {
	awk -F '\t' '$2 ~ /^\// && $2 !~ /^\/proc/ { count[$1 FS $2] += $3; bytes[$1 FS $2] += $4 }
		END { for (key in count) print key, count[key], bytes[key] }' | sort
}

@test "files and bytes agree with strace -y" {
	local calls=read,write,pread64,pwrite64,fsync,fdatasync,copy_file_range,lseek,close
	local work='mkdir work && cd work &&
		sqlite3 app.db "create table t(x); insert into t values (zeroblob(99999))" &&
		cp app.db copy.db && tar czf all.tgz --mtime=@0 app.db copy.db && sort all.tgz -o sorted
		cd ..; rm -r work'
	strace -ff -y -s 0 -qq -e "trace=$calls" -o trace sh -c "$work" </dev/null &>log
	watch_json --by syscall,file -e "$calls" -- sh -c "$work" </dev/null &>log

	sed -nE 's/^([a-z0-9_]+)\([0-9]+<([^>]*)>.* = (-?[0-9]+).*/\1\t\2\t1\t\3/p' trace.* |
		sed -E 's/ \(deleted\)//; /^lseek|\t-1$/s/[-0-9]+$/0/' | tally >expected
	json --arg calls "$calls" '.rows[] | select(.syscall | IN($calls | split(",")[]))
		| [.syscall, .file, .count, .bytes] | @tsv' | tally >seen
	grep -q '^pwrite64.*/work/app.db-journal' expected
	diff expected seen
}

@test "more files than memory holds keep exact totals, and the costliest their names" {
	local tree=$BATS_TEST_TMPDIR/tree
	mkdir "$tree"
	(cd "$tree" && seq -f '%0100g' 2000 | xargs touch)
	slow_disk 200000
	local work="find $tree -size +0; dd if=$SLOW_DISK of=/dev/null bs=4k count=1 iflag=direct"
	strace -f -qq --seccomp-bpf -s 0 -e trace=newfstatat -o trace sh -c "$work" 2>log
	watch_json --by syscall,file --memory 512K --interval 1h -- sh -c "$work" 2>log
	assert_json --argjson stats "$(grep -c 'newfstatat(' trace)" --arg disk "$SLOW_DISK" '
		$stats > 2000, calls("newfstatat") == $stats, .lost.calls == 0,
		(rows("newfstatat") | any(.file == "(other)")), .lost.folded_calls > 0,
		(rows("read") | by_file(.bytes))[$disk] == 4096'
}
