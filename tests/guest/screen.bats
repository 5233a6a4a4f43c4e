#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The live screen of a watch.

load helpers
load ../host/terminal

SCREEN_PATIENCE=120

teardown() {
	close_terminal
	common_teardown
}

# A shell that makes one write for each line that the test sends it. Sets WRITER.
start_writer() {
	mkfifo orders
	exec 7<>orders
	background dash -c 'exec <orders >written; while read -r line; do echo "$line"; done' 7>&-
	WRITER=$!
	wait_until test -e written
}

order_writes() {
	seq "$1" >&7
}

@test "the screen follows a watch, keeps its selection, and q ends in the report" {
	start_writer
	open_terminal 120 30 "iolatctl watch $WRITER --by syscall,file --sort count"
	shows ' live ' 'q stop'
	order_writes 5
	shows '^write +.*/written .* 5 '
	press Home Down Enter
	shows '^syscall +write' ' 5 calls, 0 failed'
	order_writes 3
	shows ' 8 calls, 0 failed'
	press q q
	shows '^status 0$' ' 8 .* write .*written'
}

@test "Ctrl+C, or the end of the target, closes the screen and leaves the report" {
	start_writer
	open_terminal 120 30 "iolatctl watch $WRITER -o first.json; iolatctl watch $WRITER --by syscall"
	shows ' live '
	order_writes 4
	shows ' write '
	press C-c
	wait_until test -s first.json
	REPORT=first.json assert_json '[.rows[] | select(.syscall == "write").count] | add == 4'
	hides ' write '
	shows ' live '
	order_writes 2
	exec 7>&-
	shows '^status 0$' ' 2 .* write'
	hides 'q stop'
}

@test "a COMMAND keeps the terminal" {
	open_terminal 120 30 "iolatctl watch --by syscall -- dash -c 'read -r word; echo got \$word'"
	shows '^watching'
	press hello Enter
	shows '^got hello$' '^status 0$'
}

@test "a terminal that stops reading does not hold the watch up" {
	start_writer
	open_terminal 120 30 "iolatctl watch $WRITER --interval 100ms -o report.json"
	shows ' live '
	press C-s
	order_writes 6
	exec 7>&-
	watch_has_ended() { ! iolatctl status | grep -qw running; }
	wait_until watch_has_ended
	shows ' live '
	press C-q
	shows '^status 0$'
	assert_json '[.rows[] | select(.syscall == "write").count] | add == 6'
}
