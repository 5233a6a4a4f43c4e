# SPDX-License-Identifier: GPL-2.0-only
# Each export is opened by its real reader, whose totals must be the JSON report's.
# shellcheck disable=SC2016 # jq's variables

load recordings

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
COSTS=(wall in_calls cpu runqueue io_wait sleep calls errors slow bytes)

# Gives every function, file, binary and thread a name made of what readers take for syntax.
spoil_names() {
	python3 - "$1" <<-'END'
		import random, sqlite3, sys
		random.seed(int(sys.argv[1]))
		pieces = [b"=1+1", b"+2", b"-3", b"@SUM(1)", b" ", b";", b",", b'"', b"'", b"\\", b"#",
		    b"\n", b"\r", b"\t", b"\x1b[2J", b"\xff", b" 12", b"(1)", b"\nfn=(1) x\n", b"%n", b"\n0 9",
		    b"</title>", "\u202e".encode(), "\uff1d".encode(), "\u00a0".encode(), b"a", b"b"]
		db = sqlite3.connect("shop.iolat")
		used = set()
		for id, in db.execute("""SELECT function FROM frames UNION SELECT module FROM frames
		        UNION SELECT source_file FROM frames UNION SELECT file FROM calls
		        UNION SELECT comm FROM actors""").fetchall():
		    name = b""
		    while not name or name in used:
		        name = b"".join(random.choices(pieces, k=random.randint(1, 4)))
		    used.add(name)
		    db.execute("UPDATE names SET text = CAST(? AS TEXT) WHERE id = ?", (name, id))
		db.commit()
	END
}

# for_each_case CHECK: on plain names, on a part of the recording, and on hostile names.
for_each_case() {
	"$1"
	"$1" --where 'class!=flush' --from 2 --to 7
	make_recording --hostile --rows 200 shop.iolat
	"$1"
	for seed in 1 2 3; do
		make_recording shop.iolat
		spoil_names "$seed"
		"$1"
	done
}

# export_as FILE VIEW...: the suffix picks the format. Also writes out.json.
export_as() {
	iolatctl report shop.iolat -o "$@"
	iolatctl report shop.iolat -o out.json "${@:2}" --top-down
}

# Prints the JSON's totals in the order of COSTS. The tree has all the time that was not idle.
json_totals() {
	iolatctl report shop.iolat --by class --top-down --format json "$@" | jq -r '
		def sum(f): [.rows[] | f] | add;
		[([.top_down[].self_ns] | add) + sum(select(.class == "wait").total_ns), sum(.total_ns),
		 ([.hot_functions[].self_ns] | add), sum(.runqueue_ns), sum(.io_wait_ns),
		 sum(.sleep_ns), sum(.count), sum(.errors), sum(.slow_count), sum(.bytes)] | join(" ")'
}

same() {
	[[ $1 && $1 == "$2" ]] || { echo "got '$1', expected '$2'" && return 1; }
}

is_safe_on_a_terminal() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
	run -1 grep -aP '[\x00-\x09\x0b\x0c\x0e-\x1f\x7f]|\r.|\xe2\x80\xae' "$1"
}

rename() {
	sql "UPDATE names SET text = '$2' WHERE text = '$1'"
}

check_csv() {
	export_as out.csv --by file,function,comm,stack,pid,interval "$@"
	LC_ALL=C is_safe_on_a_terminal out.csv
	python3 - <<-'END'
		import csv, json
		ours = list(csv.DictReader(open("out.csv", newline=""), strict=True))
		theirs = json.load(open("out.json"))["rows"]
		assert len(ours) == len(theirs) > 10
		for cells, row in zip(ours, theirs):
		    assert None not in cells and None not in cells.values()
		    row |= {f"waited_for_{wait}_ns": ns for wait, ns in row.pop("waited_for").items()}
		    for key, value in row.items():
		        if isinstance(value, int):
		            assert cells[key] == json.dumps(value), (key, cells, row)
		        elif isinstance(value, str) and value.replace("/", "").replace("_", "").isalnum():
		            assert cells[key] == value, (key, cells, row)
	END
}

@test "csv: Python's reader finds the JSON's rows" {
	for_each_case check_csv
}

# A cell with no value type holds a formula.
count_formulas() {
	ssconvert -T Gnumeric_XmlIO:sax:0 "$1" sheet.xml
	grep '<gnm:Cell ' sheet.xml | grep -vc ValueType || true
}

check_spreadsheet() {
	export_as out.csv --by function,file,comm,module "$@"
	same "$(count_formulas out.csv)" 0
	same "$(grep -c '<gnm:Cell .* Col="4" ValueType="40"' sheet.xml)" "$(jq '.rows | length' out.json)"
	python3 - <<-'END'
		import csv, unicodedata
		for separator in ",;":
		    for row in csv.reader(open("out.csv", newline=""), delimiter=separator):
		        for cell in row:
		            assert not unicodedata.normalize("NFKC", cell).lstrip().startswith(tuple("=+-@")), cell
	END
}

@test "csv: a spreadsheet finds no formula" {
	printf 'a,b\r\n1,=1+1\r\n' >unguarded.csv
	same "$(count_formulas unguarded.csv)" 1
	for_each_case check_spreadsheet
}

check_folded() {
	local wall
	export_as out.folded "$@"
	LC_ALL=C is_safe_on_a_terminal out.folded
	perl "$FLAMEGRAPH" out.folded >flames.svg 2>complaints
	diff /dev/null complaints
	read -r wall _ < <(json_totals "$@")
	same "$(sed -n 's/.*<title>all (\([0-9,]*\) samples.*/\1/p' flames.svg | tr -d ,)" "$wall"
}

@test "folded: flamegraph.pl draws all of the time" {
	for_each_case check_folded
}

@test "folded: a call holds its exact time, with waits and kernel functions under it" {
	export_as out.folded --by function
	same "$(awk '/;sync_journal;fdatasync;\[fdatasync\]/ { sum += $NF } END { printf "%.0f", sum }' out.folded)" \
		"$(jq '.rows[] | select(.function == "sync_journal").total_ns' out.json)"
	grep '^main;.*;\[fdatasync\];\[waiting for journal\] [0-9]*$' out.folded
	grep '^main;.*;\[read\];__x64_sys_read_\[k\];.*copy_to_user_\[k\] [0-9]*$' out.folded
	iolatctl report shop.iolat --format folded --bottom-up | grep '^checksum;write_journal;.*;main [0-9]*$'
}

@test "folded: a name is never taken for a separator, a comment or a weight" {
	rename main '#main'
	rename serve 'a;b'
	rename checksum 'pass 2'
	iolatctl report shop.iolat --format folded | grep '^\\x23main;a\\x3bb;.*;pass\\x202 [0-9]*$'
}

check_pprof() {
	export_as out.pb.gz "$@"
	go tool pprof -raw out.pb.gz >raw.txt 2>complaints
	diff /dev/null complaints
	LC_ALL=C is_safe_on_a_terminal raw.txt
	same "$(sed -n '/^Samples:/ { n; s|/[^ ]*||gp }' raw.txt)" "${COSTS[*]}"
	same "$(awk -F '[ :]+' '/^Locations/ { exit } /^[ 0-9]+: [ 0-9]+$/ {
		sub(/^ +/, ""); for (i = 1; i <= 10; i++) sums[i] += $i
	} END { for (i = 1; i <= 10; i++) printf "%s%.0f", (i > 1 ? " " : ""), sums[i] }' raw.txt)" \
		"$(json_totals "$@")"
}

@test "pprof: go tool pprof finds each of the JSON's totals" {
	for_each_case check_pprof
}

@test "pprof: has lines, inlined functions, the binary and labels" {
	sql "UPDATE frames SET flags = 4 WHERE function = (SELECT id FROM names WHERE text = 'sync_pages')"
	export_as out.pb.gz --by function,file,tid
	go tool pprof -top -lines -sample_index=calls -tagfocus='file=shop.db$' -tagignore=tid=1001 \
		out.pb.gz | tee top.txt
	grep -x 'File: shopd' top.txt
	grep -x 'Build ID: b1d1' top.txt
	same "$(awk '/ sync_pages \/src\/shop\/.*c:[0-9]+ \(inline\)$/ { print $4 }' top.txt)" \
		"$(jq '[.rows[] | select(.function == "sync_pages" and .tid != 1001).count] | add' out.json)"
	run -1 grep sync_journal top.txt
}

# annotate OPTION...: prints its lines with bare figures.
annotate() {
	callgrind_annotate --threshold=100 --auto=no "$@" out.callgrind 2>complaints >annotated.txt
	diff /dev/null complaints >&2
	sed -E 's/\( *[0-9.]+%\)//g; s/([0-9]),/\1/g; s/ +/ /g; s/^ //' annotated.txt
}

check_callgrind() {
	local totals
	export_as out.callgrind "$@"
	LC_ALL=C is_safe_on_a_terminal out.callgrind
	totals=$(json_totals "$@")
	annotate --inclusive=yes >inclusive.txt
	grep -x "$totals PROGRAM TOTALS" inclusive.txt
	grep -F "$totals ???:[all]" inclusive.txt
	# With no summary, the reader adds up the functions' own costs.
	sed -i '/^summary:/d' out.callgrind
	annotate | grep -x "$totals PROGRAM TOTALS (calculated)"
}

@test "callgrind: callgrind_annotate finds each of the JSON's totals" {
	for_each_case check_callgrind
}

@test "callgrind: a recursive function's cost counts once" {
	sql "UPDATE frames SET (function, source_file) = (SELECT function, source_file FROM frames
		JOIN names ON names.id = function WHERE text = 'serve')
		WHERE function = (SELECT id FROM names WHERE text = 'commit')"
	check_callgrind
	iolatctl report shop.iolat --format folded | grep -q '^main;serve;run_query;serve;'
	grep -E "^$(json_totals) [^ ]*:serve " inclusive.txt
}

check_trace() {
	export_as out.trace.json "$@"
	jq -e --slurpfile report out.json '
		def ns: . * 1000 | round;
		def lengths: map(.duration_ns) | sort;
		$report[0] as $json | .traceEvents |
		[(.[] | select(.ph == "X") | {cat, duration_ns: (.dur | ns)}),
		 (map(select(.id)) | group_by(.id)[] | select(map(.ph) == ["b", "e"]) |
		  {cat: .[0].cat, duration_ns: ((.[1].ts | ns) - (.[0].ts | ns))})] as $slices |
		($slices | map(select(.cat != "device")) | lengths) ==
			($json.slow_calls + $json.in_progress | lengths) and
		($slices | map(select(.cat == "device")) | lengths) == ($json.slow_requests | lengths) and
		($json.slow_calls | length) > 10 and
		(([.[] | select(.name == "calls under way").args[]] | add) * 1e9 /
			([$json.rows[].total_ns] | add) - 1 | fabs) < 1e-5' out.trace.json
}

@test "trace: has every slow event, and all the time in calls" {
	for_each_case check_trace
}

@test "trace: two hosts' threads with one number keep their own lanes" {
	make_recording --host db2 other.iolat
	iolatctl report shop.iolat other.iolat --format trace | jq -e '.traceEvents |
		(map(select(.name == "thread_name").tid) | length == 10 and (unique | length) == 10) and
		any(.name == "process_name" and (.args.name | test("^shopd 1001 on db.$")))'
}

@test "speedscope imports the trace, the folded stacks, pprof and callgrind" {
	local file wall
	spoil_names 4
	for file in out.{folded,pb.gz,callgrind,trace.json}; do export_as "$file"; done
	node "$BATS_TEST_DIRNAME/../../page/test/speedscope.ts" out.{folded,pb.gz,callgrind,trace.json}
	read -r wall _ < <(json_totals)
	for file in out.{folded,pb.gz,callgrind}; do
		same "$(jq '.profiles[0].endValue | round' "$file.speedscope")" "$wall"
	done
	jq -r '.traceEvents[] | select(.ph == "X") | "\(.tid) \(.dur * 1000 | round)"' out.trace.json |
		sort >written
	(($(wc -l <written) > 100))
	jq -r '.profiles[] | (.name | capture("tid (?<tid>[0-9]+).$").tid) as $tid |
		foreach .events[] as $event ({open: []};
			if $event.type == "O" then {open: (.open + [$event.at])}
			else {open: .open[:-1], length: ($event.at - .open[-1])} end;
			.length // empty) | "\($tid) \(. * 1000 | round)"' out.trace.json.speedscope |
		sort | diff written -
}

@test "a view that matches nothing still gives files that their readers open" {
	local file
	for file in out.{csv,folded,pb.gz,callgrind,trace.json}; do export_as "$file" --where comm=none; done
	same "$(wc -l <out.csv) $(wc -l <out.folded)" '1 0'
	go tool pprof -raw out.pb.gz
	annotate | grep 'PROGRAM TOTALS'
	jq -e '.traceEvents | all(.ph != "X")' out.trace.json
}
