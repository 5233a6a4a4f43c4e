# SPDX-License-Identifier: GPL-2.0-only
# Reads kernels.txt.
# shellcheck disable=SC2034 # The scripts that source this file use its variables.

# kernel_names [TESTS]: every kernel, or those whose last column is TESTS.
kernel_names() {
	awk -v tests="${1-}" '/^[^#]/ && (tests == "" || $5 == tests) { print $1 }' \
		"$TOP/scripts/kernels.txt"
}

# Sets KERNEL_* from the named kernel's line, or from the default's if the name is empty.
select_kernel() {
	read -r KERNEL_NAME KERNEL_ARCH KERNEL_SUITE KERNEL_PACKAGE KERNEL_TESTS < <(
		awk -v name="${1,,}" '/^[^#]/ && (name == "" || $1 "" == name)' "$TOP/scripts/kernels.txt"
	) || die "no kernel is named '$1'; choose among: $(kernel_names | xargs)"
	KERNEL_ARCH=${KERNEL_ARCH/host/$HOST_ARCH}
	KERNEL_PACKAGE=${KERNEL_PACKAGE/ARCH/$KERNEL_ARCH}
}
