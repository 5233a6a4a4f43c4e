# SPDX-License-Identifier: GPL-2.0-only
# For tests of the programs that include tests/programs/scenes.h.

load helpers

# watch_scenes ARG...: watch_json, which keeps what the program tells for assert_scenes.
watch_scenes() {
	watch_json "$@" >told.json
}

# assert_scenes FILTER: assert_json, with what the program told as $own and the folder as $here.
assert_scenes() {
	touch told.json
	assert_json --slurpfile told told.json --arg here "$PWD" "(\$told | add) as \$own | $1"
}

# enter_slow_filesystem MICROSECONDS: the report stays off it.
enter_slow_filesystem() {
	slow_filesystem "$1"
	cd "$SLOW_DIR" || return
	export REPORT=$BATS_TEST_TMPDIR/report.json
}
