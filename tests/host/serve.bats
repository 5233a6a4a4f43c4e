# SPDX-License-Identifier: GPL-2.0-only
# The metrics and the HTTP process, fed with what make_recording records.

load recordings

setup_file() {
	PATH=$("$BATS_TEST_DIRNAME/../../scripts/prometheus"):$PATH
}

teardown() {
	[[ -z ${SERVER_PID-} ]] || kill "$SERVER_PID" || true
}

# Sets ADDRESS.
start_server() {
	coproc SERVER { exec serve_scenario "$@" 3>&-; }
	read -r ADDRESS <&"${SERVER[0]}"
}

stop_server() {
	local pid=$SERVER_PID
	kill "$pid"
	wait "$pid" || true
}

play_seconds() {
	local second
	for ((second = 0; second < $1; second++)); do
		echo >&"${SERVER[1]}"
		read -r <&"${SERVER[0]}"
	done
}

get() {
	curl -sS --noproxy '*' --max-time 60 "${@:2}" "http://$ADDRESS$1"
}

scrape() {
	get /metrics --fail -o page.txt
	promtool check metrics <page.txt
}

# total REGEX: of the series that match, in nanoseconds where they are in seconds.
total() {
	grep -E "^iolat_$1" page.txt |
		awk '{ sum += $NF * (/^[a-z_]*_seconds(_sum|_total)?[{ ]/ ? 1e9 : 1) } END { printf "%.0f", sum }'
}

# equals_json REGEX FILTER
equals_json() {
	echo "$1: $(total "$1")"
	jq -e "[$2] | add | debug | . == $(total "$1") and . > 0" out.json
}

http_process() {
	pgrep -P "$SERVER_PID" -x iolat-http
}

@test "the metrics hold the JSON's totals" {
	start_server
	scrape
	play_seconds 10
	scrape
	iolatctl report shop.iolat --by syscall -o out.json
	equals_json 'call_duration_seconds_count.*"fdatasync"' '.rows[] | select(.syscall == "fdatasync").count'
	equals_json call_duration_seconds_sum '.rows[].total_ns'
	equals_json 'call_duration_seconds_bucket.*Inf' '.rows[].count'
	equals_json call_errors_total '.rows[].errors'
	equals_json call_bytes_total '.rows[].bytes'
	equals_json slow_calls_total '.rows[].slow_count'
	equals_json call_cpu_seconds_total '.rows[].cpu_ns'
	equals_json 'call_wait_seconds_total.*waited_for="journal"' '.rows[].waited_for.journal'
	equals_json 'thread_seconds_total.*"user"' '.threads[].user_ns'
	equals_json thread_seconds_total '.threads[].wall_ns'
	equals_json thread_context_switches_total '.threads[].context_switches'
	equals_json 'device_bytes_total.*"disk"' '.devices[] | select(.device == "vda").bytes'
	equals_json device_request_duration_seconds_count '.devices[].count'
	equals_json watched_seconds_total .duration_ns
	run -1 grep -E 'function=|file=' page.txt
}

@test "each bucket's limit is right to within 3.2%" {
	start_server --by class
	play_seconds 10
	scrape
	iolatctl report shop.iolat --by class --histogram -o out.json
	sed -n 's/^iolat_call_duration_seconds_bucket{class="\(.*\)",le="\([0-9.]*\)"} /["\1", \2] /p' page.txt |
		jq -se --slurpfile report out.json '
		[range(0; length; 2) as $i | .[$i] as [$class, $limit] | .[$i + 1] as $count |
		 ($report[0].rows[] | select(.class == $class).histogram) as $buckets |
		 def below(end_of; factor): [$buckets[] | select(end_of <= $limit * factor).count] | add // 0;
		 below(.max_ns; 1e9) <= $count and $count <= below(.max_ns; 1.032e9)] |
		length == 22 * 6 and all'
}

@test "label sets are bounded, totals stay whole, and no series goes down or away" {
	local second
	start_server --rows 3000 --by file,syscall --max-label-sets 40
	: >before.txt
	for second in 1 2 3 4 5; do
		play_seconds 2
		scrape
		awk '/^#/ { next } FILENAME == "page.txt" { now[$1] = $2; next }
			!($1 in now) || now[$1] < $2 { print "went down: " $0; exit 1 }' page.txt before.txt
		cp page.txt before.txt
	done
	(($(grep '^iolat_call_errors_total' page.txt | grep -vc '(other)') == 40))
	grep '^iolat_call_errors_total{file="(other)",syscall="pread64"}' page.txt
	grep '^iolat_call_errors_total{file="/var/lib/shop/shop.db-journal",syscall="fdatasync"}' page.txt
	make_recording --rows 3000 shop.iolat
	iolatctl report shop.iolat -o out.json
	equals_json call_duration_seconds_count '.rows[].count'
	equals_json call_duration_seconds_sum '.rows[].total_ns'
}

@test "a filter chooses what is counted" {
	start_server --by function --where class=flush
	play_seconds 1
	scrape
	diff <(printf 'sync_journal\nsync_pages\n') <(grep ^iolat_call_errors page.txt | cut -d '"' -f 2)
}

@test "hostile names stay label values" {
	start_server --hostile --rows 100 --by comm,cgroup,function,source,module,file
	play_seconds 10
	scrape
	LC_ALL=C run -1 grep -aP '[\x00-\x1f\x7f]|\xe2\x80\xae' page.txt
	grep -F 'quote\"back\\slash' page.txt
	make_recording --hostile --rows 100 shop.iolat
	iolatctl report shop.iolat -o out.json
	equals_json call_duration_seconds_count '.rows[].count'
}

@test "memory stays level while new files keep coming" {
	local early late
	start_server --seconds 120 --rows 1200000 --by file
	play_seconds 60
	early=$(awk '/^VmHWM/ { print $2 }' "/proc/$SERVER_PID/status")
	play_seconds 60
	late=$(awk '/^VmHWM/ { print $2 }' "/proc/$SERVER_PID/status")
	echo "$early kB, then $late kB"
	((late < early * 5 / 4 && late < 100000))
}

@test "only /metrics is served, and a silent client holds nobody up" {
	local silent
	start_server
	exec {silent}<>"/dev/tcp/${ADDRESS/://}"
	get /metrics --head | grep -i '^content-type: text/plain; version=0.0.4'
	[[ $(get /other -o /dev/null -w '%{http_code}') == 404 ]]
	[[ $(get /metrics -d x -o /dev/null -w '%{http_code}') == 405 ]]
	scrape
	exec {silent}>&-
}

has_ended() {
	local tries
	for ((tries = 0; tries < 200; tries++)); do
		[[ $(ps -o state= -p "$1") == [^Z] ]] || return 0
		sleep 0.1
	done
	return 1
}

@test "the HTTP process has no privileges, and ends with the tool" {
	local child
	start_server
	child=$(http_process)
	grep -E '^Uid:\s+[1-9]' "/proc/$child/status"
	grep -E '^CapPrm:\s+0+$' "/proc/$child/status"
	grep -E '^NoNewPrivs:\s+1$' "/proc/$child/status"
	kill -KILL "$SERVER_PID"
	has_ended "$child"
}

@test "the tool learns that the HTTP process has ended" {
	local output
	start_server
	exec {output}<&"${SERVER[0]}"
	kill -KILL "$(http_process)"
	grep 'has ended' <&"$output"
}

@test "an address is taken as people type it, and is loopback unless given" {
	local typed
	for typed in 0 :0 ' LocalHost:0 ' 127.0.0.1:0 http://127.0.0.1:0/metrics; do
		start_server --listen "$typed"
		[[ $ADDRESS == 127.0.0.1:[1-9]* ]]
		stop_server
	done
	for typed in 65536 127.0.0.1:x 127.0.0.1:-1 ::1:80 https://127.0.0.1:0; do
		run -1 serve_scenario --listen "$typed" </dev/null
		[[ $output == *"is not ADDRESS:PORT; "* ]]
	done
	start_server
	run -1 serve_scenario --listen "$ADDRESS" </dev/null
	[[ $output == *"Address already in use; "* ]]
}

@test "wrong options are refused with their cause" {
	refuses 2 'stack cannot be a label' serve --all --by comm,stack
	refuses 2 'not a number of label sets' serve --all --max-label-sets 0
	refuses 2 'is not ADDRESS:PORT' serve --all --listen 127.0.0.1:http
	refuses 2 'nothing to watch' serve --listen 0
}

@test "systemd accepts the unit" {
	sed "s|/usr/bin/iolatctl|$(command -v iolatctl)|" "$BATS_TEST_DIRNAME/../../dist/iolat-serve.service" \
		>iolat-serve.service
	systemd-analyze verify --man=no ./iolat-serve.service 2>complaints
	run -1 grep iolat complaints
}
