# SPDX-License-Identifier: GPL-2.0-only
# Starting and stopping each tracer in a guest, and asking it how many calls it counted.
# For each TRACER: start_TRACER PID OPTION... runs it, and count_TRACER NAME NUMBER prints a count.

start_iolat() {
	exec iolatctl watch "$@" --format json --by syscall,stack -o report.json
}

count_iolat() {
	jq --arg call "$1" '[.rows[] | select($call == "all" or .syscall == $call).count] | add' report.json
}

start_peer() {
	exec peer peer.bpf.o "$@"
}

count_peer() {
	awk -v call="$2" 'call == "all" || $1 == call { sum += $2 } END { print sum }' tracer.out
}

start_bpftrace() {
	mkdir -p /sys/fs/cgroup/watched
	echo "$1" >/sys/fs/cgroup/watched/cgroup.procs
	BPFTRACE_MAP_KEYS_MAX=65536 exec bpftrace -B line histogram.bt
}

count_bpftrace() {
	awk -F '[])]' -v call="$2" '
		/^@/ { counting = call == "all" ? /^@ns/ : index($0, "@ns[" call ",") }
		counting && /^\[.*\|$/ { sum += $2 }
		END { print sum }' tracer.out
}

start_strace() {
	exec strace -f -w -o strace.out -p "$@"
}

count_strace() {
	awk -v call="${1/all/total}" '$NF == call && $4 ~ /^[0-9]+$/ { print $4 }' strace.out
}

await_poll() {
	until [[ $(<"/proc/$1/wchan") == *poll* ]]; do sleep 0.5; done
}

# Given a PID, perf leaves out descendants. Nothing else runs in the guest, so it traces everything.
start_perf() {
	# It says nothing when it is ready, but then it opens its events, maps them and polls.
	# It ends when any child does, so the one that waits for this is a grandchild.
	(await_poll "$PARENT" && echo watching &)
	exec perf trace --summary --call-graph fp -m 64M -o perf.out --all-cpus
}

count_perf() {
	awk -v call="$1" '$2 ~ /^[0-9]+$/ && (call == "all" || $1 == call) { sum += $2 }
		END { print sum }' perf.out
}

# An idle guest's instruction clock leaps to its next timer, which may be a tracer's time limit for
# a file that the host is still reading. So something runs while a tracer starts and ends.
start_spinning() {
	chrt --idle 0 sh -c 'while :; do :; done' >/dev/null &
	SPINNER_PID=$!
}

# Sets SPUN to the instructions that it ran, which are no tracer's work.
stop_spinning() {
	# shellcheck disable=SC2034 # The programs suite reads it.
	read -r SPUN _ <"/proc/$SPINNER_PID/schedstat"
	kill "$SPINNER_PID"
	wait "$SPINNER_PID" || true
}

# attach PID TRACER OPTION...: returns once it counts. The tracer `bare` is none.
attach() {
	TRACER_PID=''
	[[ $2 != bare ]] || return 0
	[[ $2 != iolat || -d /sys/module/iolat ]] || insmod "$IOLAT_KO"
	rm -f tracer.out report.json
	start_spinning
	(
		PARENT=$BASHPID
		"start_$2" "$1" "${@:3}"
	) &>tracer.out &
	TRACER_PID=$!
	until grep -qsE '^watching|^strace: .* attached' tracer.out; do
		kill -0 "$TRACER_PID" 2>/dev/null || die "$2 did not start: $(<tracer.out)"
		sleep 0.02
	done
	stop_spinning
}

# iolatctl and strace end by themselves when their target has.
detach() {
	[[ $TRACER_PID ]] || return 0
	if [[ $1 == perf ]]; then
		# It drops the events that it has not read by then.
		await_poll "$TRACER_PID"
		kill -INT "$TRACER_PID"
	elif [[ $1 == @(peer|bpftrace) || ${UNWATCHED-} ]]; then
		kill -TERM "$TRACER_PID"
	fi
	start_spinning
	wait "$TRACER_PID" || die "$1 failed: $(<tracer.out)"
	stop_spinning
}
