# SPDX-License-Identifier: GPL-2.0-only
# SEED and INPUTS choose another run.
# bats file_tags=rough

load helpers

@test "random ioctls, netlink requests and unwind tables get clean answers" {
	abi_fuzz "${SEED:-1}" "${INPUTS:-5000}"
	watch_json --by syscall -- unruly names 10
	assert_json 'calls("getppid") == 10, nothing_lost'
}
