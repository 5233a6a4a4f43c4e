# SPDX-License-Identifier: GPL-2.0-only
# Running the tests, the demo and the benchmarks.

.PHONY: test test-all demo guest-files

test:
	@scripts/test

test-all:
	@scripts/test --all

# The command goes through the environment, so that make and the shell leave it as typed.
unexport CMD
demo: export DEMO_COMMAND = $(value CMD)
demo:
	@scripts/demo

guest-files: module $(OUT)/bin/iolatctl

print-%:
	@echo $($*)
