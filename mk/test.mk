# SPDX-License-Identifier: GPL-2.0-only
# Running the tests, the demo and the benchmarks.

.PHONY: test test-all test-packages demo guest-files

test:
	@scripts/test

test-all:
	@scripts/test --all

test-packages:
	@scripts/test tests/guest/packages.bats

# The command goes through the environment, so that make and the shell leave it as typed.
unexport CMD
demo: export DEMO_COMMAND = $(value CMD)
demo:
	@scripts/demo

guest-files: module $(OUT)/bin/iolatctl

print-%:
	@echo $($*)
