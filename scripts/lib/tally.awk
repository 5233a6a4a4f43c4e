# SPDX-License-Identifier: GPL-2.0-only
# Prints "PASSED FAILED" for a job's output. `status` is its exit status.
# A job that does not speak TAP is one test. Tests that were skipped or never ran have failed.

/^1\.\.[0-9]+/ { planned += substr($1, 4); speaks_tap = 1 }
/^ok [0-9]/ { if (tolower($0) ~ /# skip/) failed++; else passed++ }
/^not ok [0-9]/ { failed++ }

END {
	if (planned > passed + failed)
		failed = planned - passed
	if (status != 0 && !failed)
		failed = 1
	if (!speaks_tap && !passed && !failed)
		passed = 1
	print passed + 0, failed + 0
}
