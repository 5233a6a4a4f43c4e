#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The screen, on made-up recordings. The sanitized build runs it, so a leak is a wrong exit status.

bats_require_minimum_version 1.8.0
load terminal

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	make_recording --rows 300 --stacks 40 shop.rec
	make_recording --hostile hostile.rec
	mkdir -m 755 source
	seq -f $'\tstatement(%.0f);' 400 | tee source/query.c >source/pager.c
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	TOOL=$BATS_TEST_DIRNAME/../../build/native/sanitized/iolatctl
}

teardown() {
	close_terminal
}

# browse COLUMNS LINES ARG...
browse() {
	open_terminal "$1" "$2" "${TOOL@Q} browse ${*:3}"
	shows 'h help'
}

leave() {
	press C-c
	shows '^status 0$'
}

# json FILTER [VIEW...]
json() {
	iolatctl report shop.rec --format json "${@:2}" | jq -r "$1"
}

@test "at 80x24 it shows the verdict, the table, the stack, a hint and the keys" {
	browse 80 24 shop.rec
	shows '^ shopd --workers .* nothing lost' '^I/O-bound: .* flush' \
		'^FUNCTION +CALL +SOURCE +MODULE +%↓ +AVG +MIN +MAX +P99$' \
		'^> sync_journal +/src/shop/query.c:[0-9]+ +shopd$' '^  main ' 'journal: sync less often' \
		'^Enter details .* q quit$'
	row_is 1 '^sync_journal +fdatasync +query.c:[0-9]+ +shopd +[0-9]'
	press q
	shows '^status 0$'
}

@test "a wide screen gives each row the JSON's count, in the JSON's order" {
	local row=0 function count
	browse 200 50 shop.rec
	while read -r function count; do
		row_is $((++row)) "(^|> )${function/+/.} "
		tr -d , <<<"$SCREEN" | line_matches $((row + 4)) "s +$count "
	done < <(json '.rows[:6][] | "\(.function) \(.count)"' --by function,syscall,source,module)
	((row == 6))
	leave
}

@test "arrows, page keys, Home and End move, and the pane follows" {
	browse 80 24 shop.rec
	press Down
	shows ' 2/51$' '^> sync_pages '
	press NPage
	shows ' 11/51$'
	press End
	shows ' 51/51$' '^next_request .* idle ' '^> next_request '
	press PPage Up
	shows ' 41/51$'
	press Home
	shows ' 1/51$'
	leave
}

@test "it sorts by any column, either way, with idle waits last" {
	browse 80 24 shop.rec
	press Right Right Right
	shows 'MAX↓'
	row_is 2 "^$(json '.rows[1].function' --by function --sort max) "
	press r
	shows 'MAX↑'
	row_is 1 '^read_setting '
	press Left Left Left Left Left Left
	shows 'CALL↑'
	row_is 1 ' fcntl '
	press End
	shows '^> next_request '
	leave
}

@test "--by, --sort and --where set where it starts" {
	browse 80 24 shop.rec --by file --sort count --where 'file=/var/*'
	shows '^FILE .*CALLS↓' 'filtered'
	row_is 1 '^/var/lib/shop/shop.db '
	hides shop.conf
	leave
}

@test "g goes through the groupings and comes back" {
	local title
	browse 100 30 shop.rec
	for title in 'FUNCTION +CALL +FILE ' 'FILE ' 'CALL +REQUEST +ERROR ' 'DEVICE +CLASS ' \
		' *PID +COMMAND ' ' *TID +COMMAND ' 'FUNCTION +CALL +SOURCE '; do
		press g
		row_is 0 "^$title"
	done
	leave
}

@test "a search narrows the rows as it is typed, in either case, and Esc undoes it" {
	browse 80 24 shop.rec
	press / S Y N C _
	shows ' 1/2$' '^/SYNC_'
	press q
	shows 'No row matches'
	press BSpace p Enter
	row_is 1 '^sync_pages '
	press Escape
	shows ' 1/51$'
	leave
}

@test "Enter shows the histogram, causes, files, slowest calls and source, and q goes back" {
	local line slow
	read -r line slow < <(json '.rows[0] | "\(.source | sub(".*:"; "")) \(.slow_count)"' --by source)
	browse 100 70 shop.rec --source source
	press Enter
	shows " $slow slow \(from 10ms\)" '≥ 10ms +[0-9]+ █' '^  journal .* 90% █' \
		'^  /var/lib/shop/shop.db-journal .* 100%' 'fdatasync at .* jbd2_log_wait_commit' \
		"^> +$line +statement\($line\);"
	press q
	row_is 1 '^sync_journal '
	leave
}

@test "Tab scrolls the pane, e folds it and h helps" {
	browse 80 18 shop.rec
	hides '^  main '
	press Tab End
	shows '^  main ' ' 1/51$'
	press Tab e
	shows '^sync_journal < commit < run_query < serve < main$'
	press h
	shows '^Keys' 'Fold the stack'
	press Escape
	row_is 1 '^sync_journal '
	leave
}

@test "number keys show hot functions, slow calls, threads and devices, each with details" {
	browse 100 50 shop.rec
	press 2
	row_is 1 "^$(json '.hot_functions[0].function') "
	press Enter
	shows 'with all that it calls'
	press 3
	row_is 1 " $(json '.slow_calls[0] | "\(.syscall) +\(.function) .* \(.tid)"') "
	press Enter
	shows '^Blocked longest in' '^  jbd2_log_wait_commit '
	press q End
	shows 'wait4 .* in progress|epoll_wait'
	press 4
	row_is 1 "^$(json '.threads[0].tid') "
	press Enter
	shows '^command +shopd --workers' '^  fdatasync '
	press 5 / w r i Enter
	shows '^vda1 +write ' 'mean queue depth'
	press Enter
	shows '^Slowest requests'
	leave
}

@test "it follows the terminal's size, and survives a tiny one" {
	browse 80 24 shop.rec
	terminal resize-window -x 150 -y 40
	shows 'CALLS .* MOSTLY'
	screen_passes line_matches 40 'h help'
	terminal resize-window -x 20 -y 3
	shows 'Too small'
	terminal resize-window -x 80 -y 24
	screen_passes line_matches 24 'h help'
	leave
}

@test "it uses colours" {
	browse 80 24 shop.rec
	terminal capture-pane -p -e | grep -q $'\e\\[3[1-7]m'
	leave
}

@test "NO_COLOR takes them away, and leaves the selection visible" {
	open_terminal 80 24 "NO_COLOR=1 LC_ALL=C ${TOOL@Q} browse shop.rec"
	shows 'h help' '%↓'
	terminal capture-pane -p -e | holds_no $'\e\\[[34][0-7]m'
	terminal capture-pane -p -e | grep -qE $'\e\\[(0;)?7m.*sync_journal'
	leave
}

@test "hostile names stay text in every view" {
	local key
	open_terminal 200 60 "read -r; ${TOOL@Q} browse hostile.rec"
	terminal pipe-pane "cat >${BATS_TEST_TMPDIR@Q}/written"
	press Enter
	shows_text 'shopd \x1b[2J</script>\xff'
	shows_text '\x1b[31mred\x1b]0;title\x07'
	for key in 1 g g 2 3 4 5; do
		press "$key" Enter
		shows 'q back'
		press q Down Enter q e e
		shows 'h help'
	done
	leave
	wait_for_log() { grep -aq 'status 0' "$BATS_TEST_TMPDIR/written"; }
	screen_passes wait_for_log
	LC_ALL=C holds_no $'\e\\]|\a|\xff|\xc2\x9b|\xe2\x80\xae|\e\\[31mred' <"$BATS_TEST_TMPDIR/written"
}

@test "random keys and sizes never crash it" {
	local keys=(1 2 3 4 5 g g e r h / s é Tab Enter Enter Up Down Down Left Right NPage PPage Home End BSpace)
	local round batch
	RANDOM=7
	browse 80 24 hostile.rec shop.rec
	for ((round = 0; round < 40; round++)); do
		for ((batch = 0; batch < 8; batch++)); do
			press "${keys[RANDOM % ${#keys[@]}]}"
		done
		terminal resize-window -x $((30 + RANDOM % 150)) -y $((8 + RANDOM % 50))
		press Enter 1 / C-u Enter
	done
	terminal resize-window -x 80 -y 24
	screen_passes line_matches 24 'h help'
	leave
}

@test "an empty view says so" {
	browse 80 24 shop.rec --where comm=nobody
	press Enter g Down Right
	shows 'No call was counted'
	leave
}

@test "it ends when its terminal goes away, even with hangups ignored" {
	open_terminal 80 24 "trap '' HUP; ${TOOL@Q} browse shop.rec; echo \$? >${BATS_TEST_TMPDIR@Q}/status"
	shows 'h help'
	close_terminal
	timeout 20 bash -c "until [[ -s ${BATS_TEST_TMPDIR@Q}/status ]]; do sleep 0.05; done"
	[[ $(<"$BATS_TEST_TMPDIR/status") == 0 ]]
}

@test "without a terminal or a recording, it names the cause and the cure" {
	run -1 iolatctl browse shop.rec </dev/null
	[[ $output == "iolatctl: browse needs a terminal; "*report* ]]
	run -1 iolatctl browse missing.rec
	[[ $output == iolatctl:*missing.rec* ]]
	run -2 iolatctl browse shop.rec --format json
	[[ $output == *"use 'iolatctl report'"* ]]
}
