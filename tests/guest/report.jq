# SPDX-License-Identifier: GPL-2.0-only
# Functions for the filters of `json` and `assert_json`.

# The rows of one system call, as a list.
def rows($syscall): [.rows[] | select(.syscall == $syscall)];

# The sum of a column over a list of rows.
def sum(column): map(column) | add // 0;

def calls($syscall): rows($syscall) | sum(.count);

def between($low; $high): type == "number" and . >= $low and . <= $high;

def nothing_lost: .lost | length > 0 and all(. == 0);
