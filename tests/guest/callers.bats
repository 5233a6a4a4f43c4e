# SPDX-License-Identifier: GPL-2.0-only
# The right caller and a whole stack, in each kind of program.

load helpers
load callers

# The results must not depend on which debug packages this machine has.
setup_file() {
	mount --mkdir -t tmpfs none /usr/lib/debug
}

teardown_file() {
	umount /usr/lib/debug
}

@test "main is named, with its line" {
	watch_stacks -e mkdir,mkdirat -- callers
	assert_json --arg source "callers.c:$(line_of main callers.c)" '.rows | length == 1, (.[0] |
		.function == "main", (.source | endswith($source)), .count == 1, .stack_complete,
		(.module | endswith("/callers")), .stack[-1].function == "_start")'
}

# bats test_tags=core
@test "awkward places have whole stacks" {
	watch_stacks -- callers "${AWKWARD_PLACES[@]}"
	assert_awkward_places
}

# bats test_tags=core
@test "a walk leads off an alternate signal stack" {
	watch_stopped mkdir,mkdirat callers stop altstack
	assert_json "$NAMES"'.rows | length == 1, (.[0] | .function == "in_handler", .stack_complete,
		any(names[]; . == "signalled_on_other_stack"))'
}

@test "a static program's C library is not the caller" {
	watch_stacks -- callers-static "${AWKWARD_PLACES[@]}"
	assert_awkward_places
}

# bats test_tags=amd64
@test "a 32-bit program has the same callers" {
	watch_stacks -- callers-i386 "${AWKWARD_PLACES[@]}"
	assert_awkward_places
}

@test "a function that ends in a tail call owns it" {
	watch_stacks -e fsync,fdatasync,syncfs -- callers tail
	assert_json --arg source "callers.c:$(line_of save callers.c)" "$NAMES"'
		(rows("fsync") | all(.function == "save" and (.source | endswith($source))),
			(map(names[1:4]) | sort ==
				[["save", "commit", "tail_calls"], ["save", "tail_calls", "main"]])),
		(rows("fdatasync") | map(names[1:3]) == [["plugin_sync", "tail_calls"]]),
		(rows("syncfs") | map(.function) == ["sync_through_pointer"])'
}

@test "inlined functions, tail calls and signal frames agree with gdb" {
	local places=(inline signal altstack alloca realigned thread tail)
	watch_stopped mkdir,mkdirat,fsync,fdatasync callers stop "${places[@]}"
	gdb_stacks 'mkdirat fsync fdatasync' callers "${places[@]}" >expected
	assert_stacks_match expected
}

@test "Debian's stripped programs have whole stacks" {
	cp -r /usr/share/common-licenses work
	cat >script <<-'END'
		sqlite3 app.db 'create table t(x); insert into t values (1); select count(*) from t'
		tar czf work.tgz work
		cd work && git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm c
		/usr/bin/python3 -c 'import json, os; json.dump(os.listdir(), open("list", "w"))'
	END
	watch_json --by comm,function,stack -- sh -e script
	assert_json '(["sqlite3", "tar", "gzip", "git", "python3"][] as $comm |
			[.rows[] | select(.comm == $comm)] |
			sum(.count) > 20, sum(select(.stack_complete).count) >= 0.99 * sum(.count)),
		any(.rows[].stack[]; .function == "sqlite3_step"),
		any(.rows[]; .function | test("^libsqlite3[.]so[.0-9]*[+]0x[0-9a-f]+$"))'
}

@test "the stacks of Debian's stripped programs agree with gdb" {
	local sql='create table t(x)' python='import os; os.fsync(os.open(".", 0))'
	watch_stacks -e fsync,fdatasync -- sh -c "sqlite3 a.db '$sql'; /usr/bin/python3 -Sc '$python'"
	gdb_stacks 'fsync fdatasync' sqlite3 b.db "$sql" >expected
	gdb_stacks fsync /usr/bin/python3 -Sc "$python" >>expected
	assert_stacks_match expected
}

@test "C++ and Rust callers are outside their standard libraries" {
	watch_json -e write,writev,fsync,mkdir,mkdirat --by comm,function,stack -- \
		sh -c 'streams && rmdir folder && streams-static && files-rust'
	assert_json 'all(.rows[]; .stack_complete), ([.rows[] | [.comm, .function]] | unique == [
		["files-rust", "files::journal::append"],
		["streams", "journal::Writer<int>::append"], ["streams", "journal::prepare"],
		["streams-static", "journal::Writer<int>::append"],
		["streams-static", "journal::prepare"]])'
}

@test "a hundred short runs at random addresses make one row" {
	# shellcheck disable=SC2016
	watch_stacks -e mkdir,mkdirat -- setarch "$HOSTTYPE" \
		sh -c 'for run in $(seq 100); do callers; done'
	assert_json '.rows | map([.function, .count, .stack_complete]) == [["main", 100, true]]'
}

@test "debug files are found by debuglink, by build ID and on a server" {
	local id
	split_program
	mkdir -m 700 .debug
	mv program.debug .debug
	assert_caller main

	id=$(readelf -n program | sed -n 's/.*Build ID: //p')
	mkdir -p "buildid/$id" "/usr/lib/debug/.build-id/${id:0:2}"
	mv .debug/program.debug "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	assert_caller main

	mv "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" "buildid/$id/debuginfo"
	busybox ip link set lo up
	background busybox httpd -f -p 127.0.0.1:8002
	wait_until curl -sfI -o /dev/null "http://127.0.0.1:8002/buildid/$id/debuginfo"
	assert_caller 'program[+]0x[0-9a-f]+'
	DEBUGINFOD_URLS=http://127.0.0.1:8002 assert_caller main
}

@test "a container's debug file is found under its own root" {
	local id
	split_program
	id=$(readelf -n program | sed -n 's/.*Build ID: //p')
	background unshare --mount sh -ec "mount -t tmpfs debug /usr/lib/debug
		install -D program.debug /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
		rm program.debug; exec sleep infinity"
	wait_until test ! -e program.debug
	mkfifo hold
	# The loader waits for the FIFO, so the watch begins with the program mapped.
	background nsenter --target $! --mount --wd env LD_PRELOAD="$PWD/hold" ./program
	wait_until grep -q /program "/proc/$!/maps"
	start_watch $! -e mkdir,mkdirat --by function
	echo >hold
	finish_watch
	assert_json '[.rows[].function] == ["main"]'
}

@test "a FIFO, a link or a huge file in place of a debug file or binary is not read" {
	local place
	split_program
	mv program.debug real.debug
	for place in fifo link huge; do
		mkdir "$place"
		cp program "$place"
	done
	mkfifo fifo/program.debug
	ln -s ../real.debug link/program.debug
	head -c 64 real.debug >huge/program.debug
	truncate -s 1T huge/program.debug
	cp "$(command -v callers)" replaced
	cp replaced linked

	# The last two run from a descriptor, after their paths have been taken over.
	watch_stacks -e mkdir,mkdirat -- sh -ec 'fifo/program; link/program; huge/program
		exec 5<replaced 6<linked; rm replaced linked; mkfifo replaced; ln -s /bin/tar linked
		/proc/self/fd/5; /proc/self/fd/6'
	assert_json 'all(.rows[]; .stack_complete), ([.rows[].function | sub("[+]0x.*"; "")] | sort ==
		["main", "main", "program", "program", "program"])'
}

@test "libraries that come and go keep their callers" {
	local programs
	programs=$(dirname "$(command -v callers)")
	cp "$programs/libplugin.so" first
	cp "$programs/libplugin-second.so" second
	cp first third
	watch_stacks -e mkdir,mkdirat -- plugin_host first second third
	assert_json 'all(.rows[]; .stack_complete), (.rows | group_by(.function) |
		map([.[0].function, sum(.count)]) == [["in_first_plugin", 20], ["in_second_plugin", 10]])'
}

# bats test_tags=core
@test "a library keeps its callers while other threads have the mappings locked" {
	local folder
	mkdir plain lower upper work overlay
	mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay overlay
	for folder in plain overlay; do (
		cd "$folder"
		tee copy{1..20} <"$(dirname "$(command -v callers)")/libplugin.so" >/dev/null
		watch_stacks -e mkdir,mkdirat -- plugin_host --contended copy*
		assert_json 'all(.rows[]; .stack_complete and .function == "in_first_plugin"),
			(.rows | sum(.count) == 200)'
	); done
	umount overlay
}

@test "more binaries than descriptors are all named" {
	local library
	library=$(dirname "$(command -v callers)")/libplugin.so
	tee copy{1..400} <"$library" >/dev/null
	ulimit -n 350
	watch_json -e mkdir,mkdirat --by function -- plugin_host copy*
	assert_json '.rows | map([.function, .count]) == [["in_first_plugin", 4000]]'
}

# bats test_tags=core
@test "a stripped Go program names its inlined caller" {
	watch_stacks -- journal-go
	assert_json --arg source "journal.go:$(line_of flush callers/journal.go)" "$NAMES"'
		(rows("fsync") | length == 1, (.[0] | (.source | endswith($source)), .stack_complete,
			names[-5:] == ["main.flush", "main.appendEntry", "main.main", "runtime.main",
				"runtime.goexit"], .function == "main.flush")),
		(rows("gettid") | any(names == ["runtime.clone"]), all(.stack_complete))'
}

@test "a walk leads from C back into Go" {
	watch_stopped mkdir,mkdirat,fsync journal-cgo stop
	assert_json "$NAMES"'all(.rows[]; .stack_complete), rows("fsync")[0].function == "main.flush",
		([.rows[] | select(.function == "make_folder") | names | any(. == "main.callC")] ==
			[true])'
}

@test "Node.js frames are named from its perf map" {
	watch_stacks -e fsync -- node --perf-basic-prof --interpreted-frames-native-stack \
		"$SOURCES/callers/journal.cjs"
	assert_json "$NAMES"'calls("fsync") == 5,
		all(.rows[]; .stack_complete and any(names[]; test("appendEntry .*journal.cjs")))'
}

@test "a container's perf map is found under its own root and PID" {
	cp "$SOURCES/callers/journal.cjs" .
	mkfifo hold
	start_watch -e fsync --by syscall,stack -- unshare --mount --pid --fork sh -ec "
		mount -t tmpfs tmp /tmp
		exec node --perf-basic-prof --interpreted-frames-native-stack \
			-e 'require(\"./journal.cjs\"); fs.readFileSync(\"hold\")'"
	wait_until has_open "$WATCH_PID" '*/perf-1.map'
	echo >hold
	finish_watch
	assert_json "$NAMES"'calls("fsync") == 5,
		all(.rows[]; any(names[]; test("appendEntry .*journal.cjs")))'
}

@test "a stack that cannot be walked is marked, and its call is counted" {
	cp "$(dirname "$(command -v callers)")/libplugin-bare.so" bare
	watch_stacks -e mkdir,mkdirat -- sh -c 'callers smashed too-deep deep && plugin_host bare'
	assert_json '[.rows[] | [.function, .count, .stack_complete]] | sort == [
		["in_bare_plugin", 10, false], ["recurse", 1, false], ["recurse", 1, true],
		["smashed", 1, false]]'
}

@test "a threaded Python program shows its extension, for calls and for CPU time" {
	PYTHONPATH=$(dirname "$(command -v callers)") watch_stacks -- /usr/bin/python3 -Sc '
import extension, threading
for _ in range(3): threading.Thread(target=extension.work).start()'
	assert_json '([.rows[] | select(.function == "extension_store")] |
			sum(.count) == 3, all(.stack_complete)),
		(.hot_functions | map({ (.function): . }) | add |
			.extension_compute.self_ns > 0.5e9,
			._PyEval_EvalFrameDefault.total_ns >= .extension_compute.total_ns)'
}
