# SPDX-License-Identifier: GPL-2.0-only

load recordings

@test "the largest change comes first" {
	make_recording --flush-factor 2 slower.iolat
	iolatctl diff shop.iolat slower.iolat | tee diff.txt
	grep -A 1 CHANGE diff.txt | grep -E '^\+[0-9.]+s +[0-9.]+s +[0-9.]+s += +\+100% .*fdatasync +sync_journal'
	iolatctl diff slower.iolat shop.iolat --format json --top 1 |
		jq -e '.rows | length == 1 and (.[0] | .function == "sync_journal" and .delta_count == 0 and
			.delta_total_ns < 0 and .delta_total_ns == .after.total_ns - .before.total_ns)'
}

@test "callers match across a rebuild" {
	make_recording --build 1 rebuilt.iolat
	for by in function,syscall,file source,syscall stack module; do
		iolatctl diff shop.iolat rebuilt.iolat --by "$by" --format json |
			jq -e '.rows | length > 0 and all(.before and .after and .delta_total_ns == 0)'
	done
	iolatctl diff shop.iolat rebuilt.iolat | grep 'No row changed'
}

@test "rows that came or went are shown" {
	make_recording --rows 1 more.iolat
	iolatctl diff shop.iolat more.iolat --where 'file=*.dat' | grep -E ' new .*load_0'
	iolatctl diff more.iolat shop.iolat --where 'file=*.dat' | grep -E ' gone .*load_0'
}

@test "wrong usage of diff" {
	refuses 2 'too few' diff shop.iolat
	refuses 2 'too many' diff shop.iolat shop.iolat shop.iolat
	refuses 1 'cannot read missing' diff shop.iolat missing
}
