# SPDX-License-Identifier: GPL-2.0-only

load recordings

@test "a version 1 recording opens whole" {
	local kept=$BATS_TEST_DIRNAME/../recordings/version-1
	iolatctl report "$kept.iolat" --by pid,stack,syscall,file,error --format json >now.json
	# Later releases may add keys, but what was there must stay.
	gzip -dc "$kept.json.gz" | jq -e --slurpfile now now.json \
		'. as $old | [paths(type != "object" and type != "array") | . as $path |
			($old | getpath($path)) == ($now[0] | getpath($path))] | length > 1000 and all'
}

@test "the schema is that of its version, and is documented" {
	sqlite3 -readonly "$BATS_TEST_DIRNAME/../recordings/version-$(sql 'PRAGMA user_version').iolat" .schema |
		diff - <(sql .schema)
	[[ $(sql 'PRAGMA integrity_check; PRAGMA foreign_key_check') == ok ]]
	sql "SELECT name FROM sqlite_schema UNION
		SELECT c.name FROM sqlite_schema t, pragma_table_info(t.name) c" | while read -r name; do
		grep -qF "\`$name\`" "$BATS_TEST_DIRNAME/../../docs/recordings.md" ||
			{ echo "$name is not documented" && false; }
	done
}

@test "truncated, foreign and newer files are refused" {
	local size
	for size in 5 50 100 4096 70000 -4096 -1; do
		head -c "$size" shop.iolat >cut.iolat
		refuses 1 'truncated or damaged' report cut.iolat
	done
	: >empty
	sqlite3 foreign.db 'CREATE TABLE calls(x)'
	for file in empty foreign.db "$BATS_TEST_FILENAME" /dev/zero; do
		refuses 1 'not an iolat recording' report shop.iolat "$file"
	done
	refuses 1 'Is a directory' report .
	sql 'PRAGMA user_version = 2'
	refuses 1 'version 2, newer' report shop.iolat
}

@test "nothing in a recording is run" {
	local endless='WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT 1 AS kind, max(x) AS count FROM n'
	sql 'CREATE TRIGGER t AFTER INSERT ON names BEGIN DELETE FROM calls; END'
	cp shop.iolat untouched
	iolatctl report shop.iolat | grep sync_journal
	cmp shop.iolat untouched
	sql "DROP TABLE lost; CREATE VIEW lost AS $endless"
	refuses 1 'table lost' report shop.iolat
	sql 'DROP VIEW lost; CREATE TABLE lost(kind, count AS (1 + 1)); INSERT INTO lost VALUES (1)'
	refuses 1 'table lost' report shop.iolat
	sql 'DROP TABLE lost; CREATE VIRTUAL TABLE lost USING fts5(kind, count)'
	refuses 1 'table lost' report shop.iolat
}

@test "a recording goes through a pipe, and may have any name" {
	iolatctl report shop.iolat >plain.txt
	make_recording /dev/stdout | iolatctl report /dev/stdin | cmp - plain.txt
	for name in :memory: 'file:x?mode=ro' ' -é'; do
		make_recording "$name"
		iolatctl report "$name" | cmp - plain.txt
	done
}

@test "a watch that never started leaves no recording" {
	make_recording --seconds 0 nothing.iolat
	[[ ! -e nothing.iolat ]]
}

@test "kill -9 loses at most the last interval" {
	local delay
	for delay in 0 0.01 0.02 0.04; do
		rm -f saved
		make_recording --progress --seconds 100000 --steady-rows 3000 killed.iolat >saved &
		until [[ -s saved ]]; do sleep 0.01; done
		sleep "$delay"
		kill -KILL $!
		wait $! || true
		report_holds ".duration_ns >= $(tail -n 1 saved)e9, .recordings[0].finished == false" killed.iolat --by class
	done
	iolatctl report killed.iolat | grep 'is unfinished'
}

@test "an interval that was half written is undone, on a copy" {
	iolatctl report shop.iolat >before.txt
	sqlite3 shop.iolat 'PRAGMA cache_size = 1' BEGIN 'UPDATE calls SET count = 0' 'DELETE FROM slow_calls' \
		'.system cp shop.iolat torn; cp shop.iolat-journal torn-journal'
	run ! cmp -s torn shop.iolat
	cp torn untouched
	iolatctl report torn | cmp - before.txt
	cmp torn untouched
}

@test "a full disk loses at most the last interval" {
	run -1 bash -c 'trap "" XFSZ; ulimit -f 400; make_recording --progress --seconds 1000 full.iolat >saved'
	[[ $output == *'cannot write full.iolat: File too large'* ]]
	report_holds ".duration_ns == $(tail -n 1 saved)e9" full.iolat
}

@test "a recording can be read while it is made" {
	make_recording --progress --seconds 100000 live.iolat >saved &
	local writer=$! status=0
	until [[ -s saved ]]; do sleep 0.05; done
	report_holds '.rows | length == 11' live.iolat || status=$?
	kill "$writer"
	((status == 0))
}
