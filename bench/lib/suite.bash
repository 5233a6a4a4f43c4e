# SPDX-License-Identifier: GPL-2.0-only
# What every suite needs: a guest to run in, and Markdown tables.

set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export CHECKOUT=$PWD

die() {
	echo "bench: $*" >&2
	exit 1
}

# run_in_guest VM_OPTION...: on the host, runs this suite again in a guest and exits.
run_in_guest() {
	if [[ -z ${IOLAT_KERNEL-} ]]; then
		exec scripts/vm --kernel "${KERNEL-}" --timeout 7200 --no-programs \
			--make bench-files "$@" -- \
			env LANG=C "ONLY=${ONLY-}" "SEED=${SEED-}" "SCALE=${SCALE-}" \
			setarch -R "bench/suites/${0##*/}"
	fi
	# An instruction-counting clock leaps while the guest waits for the host, so work in memory.
	cp "$IOLAT_BUILD"/bench/* bench/peers/*.bt "$TMPDIR"
	PATH=$TMPDIR:$PATH
	cd "$TMPDIR"
}

# Whether ONLY, a regular expression, lets the named case run.
wanted() {
	[[ ${1,,} =~ ${ONLY:-.} ]]
}

row() {
	printf '| %s ' "$@"
	echo '|'
}

# table TITLE COLUMN...
table() {
	local rule
	printf '\n### %s\n\n' "$1"
	row "${@:2}"
	rule=$(printf -- '---:|%.0s' "${@:3}")
	echo "|---|$rule"
}

# calculate FORMAT EXPRESSION
calculate() {
	awk "BEGIN { printf \"$1\", ($2) }"
}

# Rounds, and groups the digits.
number() {
	calculate %.0f "$1" | sed -E 's/^-0$/0/; :more; s/([0-9])([0-9]{3})($|,)/\1,\2\3/; t more'
}

# least [SORT_ARGUMENT...]: the line with the smallest number.
least() {
	sort -g "$@" | sed -n 1p
}

verdict() {
	calculate %s "($1) ? \"met\" : \"**missed**\""
}

# fraction PART WHOLE: as 1/N, the form that targets have.
fraction() {
	calculate %s "($1) > 0 ? sprintf(\"1/%.1f\", ($2) / ($1)) : 0"
}
