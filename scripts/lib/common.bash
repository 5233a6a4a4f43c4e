# SPDX-License-Identifier: GPL-2.0-only
# What every script here needs.
# shellcheck disable=SC2034 # The scripts that source this file use its variables.

shopt -s inherit_errexit
PATH=$PATH:/usr/sbin:/sbin
TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/iolat

note() {
	echo "${0##*/}: $*" >&2
}

die() {
	note "$@"
	exit 1
}

HOST_ARCH=$(dpkg --print-architecture 2>/dev/null) ||
	die "this needs Debian's package tools; docs/install.md lists what to install elsewhere"

# Runs a command, and shows its output only if it fails.
quietly() {
	local output status=0
	output=$("$@" 2>&1) || status=$?
	((status == 0)) || echo "$output" >&2
	return "$status"
}

# packages_of ARCH PART...: a name followed by an architecture is for that one alone.
packages_of() {
	awk -v arch="$1" -v parts=" ${*:2} " '
		/^\[/ { wanted = index(parts, " " substr($1, 2, length($1) - 2) " "); next }
		wanted && /^[a-z0-9]/ && ($2 == "" || $2 == arch) { print $1 }
	' "$TOP/scripts/packages.txt"
}
