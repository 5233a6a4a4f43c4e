# SPDX-License-Identifier: GPL-2.0-only
# `serve` on a real watch, scraped by Debian's Prometheus on the guest's loopback.
# make: prometheus
# shellcheck disable=SC2016 # The commands' own variables.

load helpers

TOP=$BATS_TEST_DIRNAME/../..
PATH=$IOLAT_BUILD/prometheus:$PATH

scrape() {
	curl -sS --fail -o page.txt http://127.0.0.1:9742/metrics
}

page_has() {
	scrape && grep -qE "^iolat_$1\$" page.txt
}

# query PROMQL: prints the values that Prometheus gives.
query() {
	curl -s --fail http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1" |
		grep -oP '"value":\[[0-9.]+,"\K[^"]+'
}

query_gives() {
	[[ $(query "$1") == "$2" ]]
}

write_blocks() {
	dd if=/dev/zero of=blocks bs=4096 count="$1" conv=fsync status=none
}

# bats test_tags=stock
@test "Prometheus scrapes exact counts, and answers each query in the manual" {
	local writes='iolat_call_duration_seconds_count{comm="dd",syscall="write",class="write"}'
	local example examples=0
	cat >prometheus.yml <<-END
		global: {scrape_interval: 2s, scrape_timeout: 2s}
		scrape_configs: [{job_name: iolat, static_configs: [{targets: ['127.0.0.1:9742']}]}]
	END
	background prometheus --config.file prometheus.yml --storage.tsdb.path "$BATS_TEST_TMPDIR/data" \
		--web.listen-address 127.0.0.1:9090 --log.level error
	start_iolatctl serve --comm dd
	write_blocks 300
	wait_until query_gives "$writes" 300
	write_blocks 200
	wait_until query_gives "$writes" 500
	assert_equal "$(query 'sum(iolat_call_bytes_total{syscall="write"})')" $((500 * 4096))
	wait_until query_gives 'sum(iolat_call_duration_seconds_count{class="flush"})' 2
	assert_equal "$(query 'sum(resets(iolat_call_duration_seconds_bucket[1h]))')" 0
	assert_equal "$(query 'sum(iolat_lost_total)')" 0
	while read -r example; do
		wait_until query "$example"
		((++examples))
	done < <(sed -n '/^```promql/,/^```$/ { /^[a-z]/p }' "$TOP/docs/serve.md")
	((examples >= 8))
	scrape
	promtool check metrics <page.txt
	run -1 grep -E 'function=|file=' page.txt
	stop_watch
}

@test "by default it listens on loopback, in a process with no privileges" {
	local child
	start_iolatctl serve --comm dd
	child=$(pgrep -P "$WATCH_PID" -x iolat-http)
	# 127.0.0.1:9742, listening
	assert_equal "$(awk '$4 == "0A" { print $2 }' /proc/net/tcp{,6})" 0100007F:260E
	assert_equal "$(find "/proc/$WATCH_PID/fd" -lname \
		"socket:\[$(awk '$4 == "0A" { print $10 }' /proc/net/tcp)\]")" ''
	assert_equal "$(find "/proc/$child/fd" -lname /dev/iolat)" ''
	assert_equal "$(awk '/^(Uid|Gid|CapPrm):/ { printf "%s ", $2 }' "/proc/$child/status")" \
		'65534 65534 0000000000000000 '
	run -1 iolatctl serve --comm dd
	[[ $output == 'iolatctl: cannot listen on 127.0.0.1:9742: Address already in use; '* ]]
	kill -KILL "$child"
	status=0 && finish_watch || status=$?
	assert_equal "$status" 1
	grep 'the HTTP process has ended; ' "$BATS_TEST_TMPDIR/watch.err"
}

@test "files and callers are labels when asked for, and the exit status is the command's" {
	mkfifo gate
	start_iolatctl serve --by module,file,syscall --where syscall=mkdir -- \
		sh -c 'mkdir "$PWD/a\"b"; read -r _ <gate; exit 7'
	wait_until page_has \
		"call_duration_seconds_count\{module=\"/usr/bin/mkdir\",file=\"$PWD/a\\\\\"b\",syscall=\"mkdir\"\} 1"
	echo >gate
	status=0 && finish_watch || status=$?
	assert_equal "$status" 7
}

@test "a call that hangs shows until it returns" {
	local lock
	exec {lock}>lock
	flock "$lock"
	start_iolatctl serve -- sh -c 'flock lock true; exec sleep 600'
	wait_until page_has 'oldest_call_seconds\{comm="flock"\} [1-9].*'
	flock -u "$lock"
	wait_until page_has 'oldest_call_seconds\{comm="flock"\} 0'
	wait_until page_has 'call_wait_seconds_total\{comm="flock",.*waited_for="lock"\} [1-9].*'
	stop_watch
}

@test "the service's capabilities are enough for its command" {
	local unit=$TOP/dist/iolat-serve.service capabilities options
	capabilities=$(sed -n 's/^CapabilityBoundingSet=//p' "$unit" | xargs | sed 's/ \?CAP_/,+/g')
	read -ra options < <(sed -n 's/^Environment=IOLAT_SERVE_OPTIONS=//p' "$unit")
	background setpriv --no-new-privs --bounding-set "-all${capabilities,,}" \
		iolatctl serve "${options[@]}" --by comm,syscall,module 2>"$BATS_TEST_TMPDIR/watch.err"
	WATCH_PID=$!
	wait_until has_started_or_died "$BATS_TEST_TMPDIR/watch.err" "$WATCH_PID"
	setpriv --reuid 1 --regid 1 --clear-groups mkdir made
	wait_until page_has 'call_duration_seconds_count\{comm="mkdir",syscall="mkdir",module="/usr/bin/mkdir"\} 1'
	run -1 grep iolat-http page.txt
	stop_watch
	run -1 pgrep -x iolat-http
}

# bats test_tags=stock
@test "the service's sandbox lets it watch another user's program" {
	local units=$BATS_TEST_TMPDIR/units group=$TEST_CGROUP/systemd
	mkdir -p "$units/iolat-serve.service.d" "$group"
	sed "s|/usr/bin/iolatctl|$(command -v iolatctl)|" "$TOP/dist/iolat-serve.service" \
		>"$units/iolat-serve.service"
	cat >"$units/iolat-serve.service.d/test.conf" <<-END
		[Unit]
		DefaultDependencies=no
		[Service]
		Environment="IOLAT_SERVE_OPTIONS=--comm processes --by function"
		StandardOutput=file:$BATS_TEST_TMPDIR/watch.err
	END
	install -d -m 700 -o nobody private
	install -m 700 -o nobody "$(command -v processes)" private
	background sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$group" \
		unshare --pid --kill-child --mount-proc --cgroup sh -c 'umount /sys/fs/cgroup &&
			mount -t cgroup2 none /sys/fs/cgroup && exec "$@"' - \
		env container=test SYSTEMD_UNIT_PATH="$units" SYSTEMD_GENERATOR_PATH=/none \
		/lib/systemd/systemd --unit iolat-serve.service
	wait_until scrape 2>/dev/null
	nsenter --pid="/proc/$!/ns/pid_for_children" --setuid 65534 --setgid 65534 \
		private/processes mark 7 >/dev/null
	wait_until page_has 'call_duration_seconds_count\{function="mark"\} [1-9][0-9]*'
}
