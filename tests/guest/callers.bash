# SPDX-License-Identifier: GPL-2.0-only
# What the tests in callers.bats share.
# shellcheck disable=SC2016,SC2034

SOURCES=$BATS_TEST_DIRNAME/../programs
AWKWARD_PLACES=(stdio inline tail signal altstack vfork alloca realigned thread vdso)
NAMES='def names: [.stack[].function];'

watch_stacks() {
	watch_json --by syscall,function,source,module,stack "$@"
}

is_stopped() {
	[[ $(<"/proc/$1/stat") == *') T '* ]]
}

# has_open PID GLOB
has_open() {
	[[ $(find "/proc/$1/fd" -lname "$2") ]]
}

# watch_stopped CALLS COMMAND...: COMMAND stops itself first, so its tables arrive before its calls.
watch_stopped() {
	local pid
	background "${@:2}"
	pid=$!
	wait_until is_stopped "$pid"
	start_watch --by syscall,function,source,module,stack -e "$1" "$pid"
	kill -CONT "$pid"
	finish_watch
}

# line_of FUNCTION FILE: the line that a comment marks as that function's.
line_of() {
	awk -v mark="line of $1" 'index($0, mark) { print NR }' "$SOURCES/$2"
}

# Checks a report of `callers "${AWKWARD_PLACES[@]}"`, from the loader's first call to the last.
assert_awkward_places() {
	assert_json "$NAMES"'
		def called_by($function): [.rows[] | select(.function == $function)];
		def reaches($caller): any(names[]; . == $caller);
		(.rows[] | select(.stack_complete or IN(.syscall; "execve", "major_fault") | not) | names),
		(called_by("through_stdio") | any(.syscall == "write")),
		(called_by("inlined_leaf") | map(names[-6:-3]) == [["inlined_leaf", "holds_inlined", "main"]]),
		(rows("fsync") | map(.function) == ["save", "save"]),
		(called_by("in_handler") | sum(.count) == 3, all(reaches("main"))),
		(called_by("after_vfork") | any(.syscall | test("mkdir")), any(.syscall | test("fork|clone"))),
		(called_by("starts_thread") | any(.syscall | test("clone"))),
		(called_by("realigned") | sum(.count) == 2),
		(called_by("through_vdso") | any(.syscall | test("clock_gettime"))),
		(called_by("below_alloca", "in_thread", "in_constructor", "in_destructor") | length == 1)'
}

# gdb_stacks CALLS COMMAND...: a line for each distinct stack at those calls, as a JSON list.
gdb_stacks() {
	local calls=$1
	[[ $calls != *mkdirat* || $HOSTTYPE != x86_64 ]] || calls+=' mkdir'
	cat >commands.gdb <<-END
		set backtrace past-main on
		set print frame-arguments none
		handle SIGUSR1 nostop noprint
		catch syscall $calls
		commands
		echo stack\\n
		backtrace
		continue
		end
		run
	END
	# With libc6-dbg, gdb would add the C library's inlined functions.
	gdb -nx -batch -iex 'set auto-load off' -iex 'set debug-file-directory /none' \
		-x commands.gdb --args "${@:2}" 2>&1 |
		sed -En 's/^stack$/;/p; s/^#[0-9]+ +(0x[0-9a-f]+ in )?([^ ]+) .*/\2/p' |
		jq -Rsc 'split(";\n")[1:] | map(split("\n")[:-1]) | unique[]'
}

# Both must have the same frames, and the same name for each one that is not the C library's, whose
# functions have several. gdb calls an unnamed frame ?? and a signal frame <signal.
assert_stacks_match() {
	assert_json --slurpfile expected "$1" '
		def is_like($gdb): length == ($gdb | length) and ([., $gdb] | transpose | all(
			(.[0].module | test("/libc[.]so")) or
			(.[0].function | sub(".*[+]0x.*"; "??")) == .[1]));
		[.rows[].stack] as $ours | ($expected | length > 2),
		($expected[] | . as $gdb | select(any($ours[]; is_like($gdb)) | not)),
		($ours[] | . as $stack | select(any($expected[]; . as $gdb | $stack | is_like($gdb)) | not) |
			map(.function))'
}

# Leaves ./program stripped, with a debuglink to ./program.debug.
split_program() {
	objcopy --only-keep-debug "$(command -v callers)" program.debug
	objcopy --strip-all --add-gnu-debuglink=program.debug "$(command -v callers)" program
}

# assert_caller REGEX: of the one mkdir that ./program makes.
assert_caller() {
	watch_json -e mkdir,mkdirat --by function -- ./program
	assert_json --arg name "^$1\$" '.rows | length == 1, (.[0].function | test($name))'
}
