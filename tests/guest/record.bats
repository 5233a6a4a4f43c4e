# SPDX-License-Identifier: GPL-2.0-only

load helpers

report_json() {
	iolatctl report --format json -o report.json "$@"
}

# A shell that writes to ./log ten times a second.
start_writer() {
	background bash -c 'exec 4>log 5<> <(:); while :; do echo line >&4; read -rt 0.1 -u 5; done'
	WRITER=$!
}

has_recorded() {
	report_json "$1" 2>/dev/null && [[ $(json ".duration_ns >= $2 and calls(\"write\") > 0") == true ]]
}

# bats test_tags=core
@test "a recording is read without root, the module or the program" {
	cp "$(command -v dd)" copier
	SUDO_UID=65534 SUDO_GID=65534 iolatctl record -o dd.iolat -- ./copier if=/dev/zero of=out bs=512 count=300 conv=fsync
	assert_equal "$(stat -c '%a %u' dd.iolat*)" '600 65534'
	rm copier
	unload_module
	cp "$(command -v iolatctl)" .
	setpriv --reuid 65534 --regid 65534 --clear-groups ./iolatctl report dd.iolat -o report.json
	assert_json --arg out "$PWD/out" 'nothing_lost, .recordings[0].finished,
		(rows("write") | map(select(.file == $out)) | sum(.count) == 300 and sum(.bytes) == 153600),
		(rows("fsync")[0].function | startswith("copier+0x"))'
}

@test "record picks a new name, and overwrites no recording" {
	iolatctl record -- true 2>first.err
	iolatctl record -- true 2>second.err
	local made=(*.iolat)
	assert_equal "${#made[@]}" 2
	cat first.err second.err | grep -F "${made[0]}"
	cat first.err second.err | grep -F "${made[1]}"
	cp "${made[0]}" untouched
	run -1 iolatctl record -o "${made[0]}" -- touch ran
	[[ $output == *'exists already'* && ! -e ran ]]
	cmp "${made[0]}" untouched
}

@test "a recording survives kill -9" {
	start_writer
	start_iolatctl record --interval 100ms -o killed.iolat "$WRITER"
	wait_until has_recorded killed.iolat 5e8
	local seen
	seen=$(json .duration_ns)
	kill -KILL "$WATCH_PID"
	wait "$WATCH_PID" || true
	report_json killed.iolat
	assert_json ".duration_ns >= $seen, calls(\"write\") > 0, .recordings[0].finished == false"
}

@test "a full disk ends a recording, which keeps what it had" {
	mount --mkdir -t tmpfs -o size=1m small small
	start_writer
	start_iolatctl record --interval 100ms --slow 0 -o small/full.iolat "$WRITER"
	wait_until has_recorded small/full.iolat 3e8
	local seen status=0
	seen=$(json .duration_ns)
	while kill -0 "$WATCH_PID" 2>/dev/null; do
		cat /dev/zero >>small/filler 2>/dev/null || sleep 0.1
	done
	wait "$WATCH_PID" || status=$?
	report_json small/full.iolat
	umount small
	assert_equal "$status" 1
	grep 'No space left on device; it keeps the earlier intervals' "$BATS_TEST_TMPDIR/watch.err"
	assert_json ".duration_ns >= $seen, calls(\"write\") > 0"
	kill -0 "$WRITER"
}
