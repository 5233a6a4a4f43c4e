# SPDX-License-Identifier: GPL-2.0-only
# The cost of one operation of bench/workload, in a guest whose clock counts instructions.
# A WORKLOAD is that program's arguments but the last, as in "read 13 13 1 0".

# shellcheck source=bench/lib/tracers.bash
. bench/lib/tracers.bash

# The first watch reads programs from the host, and the clock leaps while it waits for them.
warm_up_iolat() {
	[[ ! -e warm && $(</proc/cmdline) == *' icount=yes'* ]] || return 0
	touch warm
	MILLISECONDS=1 cost 'read 13 13 1 0' iolat >/dev/null
}

confirm_counted() {
	local tracer=$1 call=$2 number=$3 made=$4 counted
	[[ $tracer != bare && $call != none && -z ${UNWATCHED-} ]] || return 0
	counted=$("count_$tracer" "$call" "$number")
	[[ $counted == "$made" ]] || die "$tracer counted $counted of $made calls to $call"
}

confirm_whole_stacks() {
	jq -e --arg call "$1" --argjson least "$2" '
		all(.rows[] | select(.syscall == $call); .stack_complete) and
		any(.rows[] | select(.syscall == $call); (.stack | length) >= $least) and
		all(.lost[]; . == 0)' report.json >/dev/null || die "iolat lost stacks or other detail"
}

run_workload() {
	echo >gate
	wait "$1"
}

# cost WORKLOAD TRACER OPTION...: prints the time of one operation.
# With UNWATCHED set, the tracer watches an idle process in its place. RUN replaces run_workload.
cost() {
	local arguments tracer=$2 milliseconds=100 pid target result
	read -ra arguments <<<"$1"
	# A whole interval, so that the time holds exactly one round of iolatctl's own work.
	[[ $tracer != iolat ]] || { milliseconds=1000 && warm_up_iolat; }
	rm -f gate && mkfifo gate
	"${PROGRAM:-workload}" "${arguments[@]}" "${MILLISECONDS:-$milliseconds}" <>gate >workload.out &
	pid=$! target=$!
	if [[ ${UNWATCHED-} ]]; then
		sleep infinity >/dev/null &
		target=$!
	fi
	until [[ $(<"/proc/$pid/wchan") == *pipe_read* ]]; do sleep 0.01; done
	attach "$target" "${@:2}"
	# The first drain names the idle process's stack, which is no steady work.
	[[ $tracer != iolat || -z ${UNWATCHED-} ]] || sleep 1.5
	"${RUN:-run_workload}" "$pid"
	detach "$tracer"
	[[ -z ${UNWATCHED-} ]] || kill "$target"

	read -ra result <workload.out
	confirm_counted "$tracer" "${result[@]:1}"
	if [[ $tracer == iolat && -z ${UNWATCHED-} && ${result[1]} != none && $* != *--no-stacks* ]]; then
		confirm_whole_stacks "${result[1]}" "${arguments[1]}"
	fi
	echo "${result[0]}"
}

# bare_cost WORKLOAD: measured once.
bare_cost() {
	local file="bare ${PROGRAM-} $1"
	[[ -s $file ]] || UNWATCHED='' cost "$1" bare >"$file"
	cat "$file"
}

# added WORKLOAD TRACER OPTION...: prints what the tracer adds to one operation.
added() {
	local bare traced PROGRAM=workload
	# The eBPF tracers find no stack in a program without frame pointers.
	[[ $2 != @(peer|bpftrace) ]] || PROGRAM=workload-with-frame-pointers
	bare=$(bare_cost "$1")
	traced=$(cost "$@")
	calculate %.2f "$traced - $bare"
}

peer_table() {
	table "$1: instructions added to one call, on $(uname -rm)" \
		Case 'Bare call' iolat 'eBPF peer' 'iolat / peer' "${@:2}"
}

# beside_peer NAME WORKLOAD IOLAT_OPTIONS PEER_OPTIONS [TARGET]: one row. The target is 1/TARGET.
beside_peer() {
	local options bare ours theirs target=()
	wanted "$1" || return 0
	bare=$(PROGRAM=workload bare_cost "$2")
	read -ra options <<<"$4"
	theirs=$(added "$2" peer "${options[@]}")
	read -ra options <<<"$3"
	ours=$(added "$2" iolat "${options[@]}")
	[[ -z ${5-} ]] || target=("1/$5" "$(verdict "$ours * $5 <= $theirs")")
	row "$1" "$(number "$bare")" "$(number "$ours")" "$(number "$theirs")" \
		"$(fraction "$ours" "$theirs")" "${target[@]}"
}
