# SPDX-License-Identifier: GPL-2.0-only
# What the tests of `report` and `diff` share. Each starts in an empty folder with shop.iolat.

bats_require_minimum_version 1.8.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/native/sanitized:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	make_recording shop.iolat
}

# report_holds FILTER ARG...: the JSON report gives only `true`, at least once.
report_holds() {
	iolatctl report --format json -o out.json "${@:2}"
	jq -e "[$1] | length > 0 and all" out.json
}

# refuses STATUS WORDS ARG...: with one line that holds those words and a cure.
refuses() {
	local status=0
	iolatctl "${@:3}" >refusal.out 2>refusal.err || status=$?
	cat refusal.err
	((status == $1 && $(wc -l <refusal.err) == 1)) || return
	[[ ! -s refusal.out && $(<refusal.err) == "iolatctl: "*"$2"* && $(<refusal.err) == *"; "* ]]
}

sql() {
	sqlite3 shop.iolat "$1"
}
