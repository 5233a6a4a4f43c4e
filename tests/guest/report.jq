# SPDX-License-Identifier: GPL-2.0-only
# Functions for the filters of `json` and `assert_json`.

# The rows of one system call, as a list.
def rows($syscall): [.rows[] | select(.syscall == $syscall)];

# The sum of a column over a list of rows.
def sum(column): map(column) | add // 0;

def calls($syscall): rows($syscall) | sum(.count);

def between($low; $high): type == "number" and . >= $low and . <= $high;

def nothing_lost: .lost | length > 0 and all(. == 0);

# The rows of one caller's system call, as a list.
def at($function; $syscall): rows($syscall) | map(select(.function == $function));

# A list of rows as an object: the sum of a column for each file.
def by_file(column): group_by(.file) | map({key: "\(.[0].file)", value: sum(column)}) | from_entries;

def slow($function; $syscall):
	[.slow_calls[] | select(.function == $function and .syscall == $syscall)];

def near($expected; $fraction): between($expected * (1 - $fraction); $expected * (1 + $fraction));

def ms: . * 1000000;

def max_key: to_entries | max_by(.value).key;
