# SPDX-License-Identifier: GPL-2.0-only
# For suites that time a command on the host at two sizes, in the temporary folders 1 and 10.

PATH=$PWD/build/native/bin:$PWD/build/native/programs:$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

# Prints the least CPU seconds of three runs, and the peak memory in MB.
measure() {
	python3 - "$@" <<-'END'
		import os, subprocess, sys
		runs = []
		for _ in range(3):
		    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
		    _, status, usage = os.wait4(child.pid, 0)
		    assert status == 0, sys.argv
		    runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024))
		print("%.2f %d" % min(runs))
	END
}

# compare NAME ARG...: runs in the folders of both sizes.
compare() {
	local small large
	wanted "$1" || return 0
	small=$(cd 1 && eval "measure iolatctl ${*:2}")
	large=$(cd 10 && eval "measure iolatctl ${*:2}")
	row "$1" "${small% *} s" "${small#* } MB" "${large% *} s" "${large#* } MB" \
		"$(calculate %.1f "${large% *} / ${small% *}")" "$(verdict "${small% *} < 1")"
}
