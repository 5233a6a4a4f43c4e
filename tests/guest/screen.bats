#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The live screen of a watch.

load helpers
load ../host/terminal

export SCREEN_PATIENCE=90

teardown() {
	close_terminal
	common_teardown
}

# A shell that runs each line that the test sends it. Sets SHELL_PID.
start_shell() {
	mkfifo orders
	# shellcheck disable=SC2016
	background dash -c 'exec 5<>orders >written; while read -r line <&5; do $line; done'
	SHELL_PID=$!
	wait_until test -e written
}

# order TIMES COMMAND
order() {
	local time
	for ((time = 0; time < $1; time++)); do echo "$2"; done >orders
}

@test "the screen follows a watch, keeps its selection, and q ends in the report" {
	start_shell
	open_terminal 120 30 "iolatctl watch $SHELL_PID -e write,chdir --by syscall --sort count"
	shows ' live ' 'q stop'
	order 5 echo
	order 2 'cd /'
	row_is 1 '^write .* 5 '
	row_is 2 '^chdir .* 2 '
	press Down Enter
	shows '^syscall +chdir' ' 2 calls, 0 failed'
	order 6 'cd /'
	shows ' 8 calls, 0 failed'
	press q
	shows ' 1/2$'
	press q
	shows '^status 0$' ' 8 .* chdir'
}

@test "Ctrl+C closes the screen and leaves the report" {
	start_shell
	open_terminal 120 30 "iolatctl watch $SHELL_PID -o report.json"
	shows ' live '
	order 4 echo
	shows ' write .* 4 '
	press C-c
	shows '^status 0$'
	hides 'q stop'
	assert_json '[.rows[] | select(.syscall == "write").count] | add == 4'
}

@test "a COMMAND keeps the terminal" {
	open_terminal 120 30 "iolatctl watch --by syscall -- dash -c 'read -r word; echo got \$word'"
	shows '^watching'
	press hello Enter
	shows '^got hello$' '^status 0$'
}

@test "a terminal that stops reading does not hold the watch up" {
	start_shell
	open_terminal 120 30 "iolatctl watch $SHELL_PID --interval 200ms -o report.json"
	shows ' live '
	press C-s
	order 6 echo
	sleep 1
	order 1 exit
	watch_has_ended() { ! iolatctl status | grep -qw running; }
	wait_until watch_has_ended
	shows ' live '
	press C-q
	shows '^status 0$'
	assert_json '[.rows[] | select(.syscall == "write").count] | add == 6'
}
