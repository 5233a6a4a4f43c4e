# SPDX-License-Identifier: GPL-2.0-only
# Drives a program in a terminal, through a tmux server of the test's own.

terminal() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# open_terminal COLUMNS LINES SHELL_LINE: its exit status is printed after it.
open_terminal() {
	terminal new-session -d -x "$1" -y "$2" -c "$PWD" \
		bash -c "trap : INT; $3; echo \"status \$?\"; read -r"
}

close_terminal() {
	terminal kill-server 2>/dev/null || true
}

press() {
	terminal send-keys "$@"
}

# Waits until the screen passes a check, which reads it from standard input.
screen_passes() {
	local deadline=$((SECONDS + ${SCREEN_PATIENCE:-20}))
	until SCREEN=$(terminal capture-pane -p) && "$@" <<<"$SCREEN"; do
		if ((SECONDS >= deadline)); then
			printf 'the screen fails: %s\n%s\n' "$*" "$SCREEN" >&2
			return 1
		fi
		sleep 0.1
	done
}

# shows REGEX...: waits until each matches a line.
shows() {
	local regex
	for regex; do
		screen_passes grep -aqE -- "$regex" || return
	done
}

shows_text() {
	screen_passes grep -aqF -- "$1"
}

holds_no() {
	! grep -aqE -- "$1"
}

hides() {
	screen_passes holds_no "$1"
}

line_matches() {
	sed -n "$1p" | grep -aqE -- "$2"
}

# row_is N REGEX: of the table, from 1.
row_is() {
	screen_passes line_matches $(($1 + 4)) "$2"
}
