# SPDX-License-Identifier: GPL-2.0-only
# Unpacks one of Debian's kernels into the current folder, and makes its headers usable there.

# The linux-* packages that the given ones need, directly or not.
linux_dependencies() {
	local direct
	mapfile -t direct < <(apt-cache depends --important "$@" |
		awk '$1 == "Depends:" && $2 ~ /^linux-[a-z]+-[0-9]/ { print $2 }' | sort -u)
	((${#direct[@]})) || return 0
	printf '%s\n' "${direct[@]}"
	linux_dependencies "${direct[@]}"
}

unpack_kernel_packages() {
	local packages target_packages host_packages
	use_suite "$KERNEL_SUITE" "$KERNEL_ARCH"
	packages=$(linux_dependencies "linux-"{image,headers}"-$KERNEL_PACKAGE" | sort -u)
	[[ $packages ]] || die "$KERNEL_SUITE has no package linux-image-$KERNEL_PACKAGE"
	mapfile -t target_packages < <(grep -v ^linux-kbuild <<<"$packages")
	mapfile -t host_packages < <(grep ^linux-kbuild <<<"$packages")
	mkdir -p root/usr/lib
	ln -s usr/lib root/lib
	unpack root "${target_packages[@]}"
	unpack busybox busybox-static

	use_suite "$KERNEL_SUITE" "$HOST_ARCH"
	unpack root "${host_packages[@]}"
	if [[ $KERNEL_SUITE != bookworm ]]; then
		unpack libc libc6
		use_unpacked_libc "$PWD/libc" root/usr/lib/linux-kbuild-*
	fi
}

relocate_headers() {
	local headers=$1 cross='' compiler=gcc-12
	sed -i "s|/usr/src/|$PWD/root/usr/src/|g" "$headers/Makefile"
	# With vmlinux present, a module's build makes BTF, which needs a very recent pahole.
	rm -f "$headers/vmlinux"
	[[ $KERNEL_ARCH == "$HOST_ARCH" ]] || cross=aarch64-linux-gnu-
	[[ $KERNEL_SUITE == bookworm ]] || compiler=gcc
	printf '%s\n' "override CROSS_COMPILE = $cross" "CC = $cross$compiler" \
		>>"$headers/.kernelvariables"
	ln -s "$headers" build
}

# An x86 kernel that unpacks itself under emulation takes seconds, so QEMU gets it unpacked.
unpack_image() {
	local packed=$1 setup_sectors offset length
	if [[ $KERNEL_ARCH != amd64 ]]; then
		ln -s "$packed" image
		return
	fi
	# These fields are in the kernel's Documentation/arch/x86/boot.rst.
	read -r setup_sectors < <(od -An -tu1 -j $((0x1f1)) -N 1 "$packed")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N 8 "$packed")
	# The last four bytes are the unpacked size.
	dd if="$packed" of=payload iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((setup_sectors + 1) * 512 + offset)) count=$((length - 4))
	if xz -l payload &>/dev/null; then xz -dc payload; else zstd -dc payload; fi >image
	rm payload
}

fetch_stock_kernel() {
	local release
	note "fetching kernel $KERNEL_NAME, once"
	unpack_kernel_packages
	release=$(ls root/lib/modules)
	echo "$release" >release
	relocate_headers "root/usr/src/linux-headers-$release"
	unpack_image "$(find root -name 'vmlinuz*' -type f)"
	# No guest has this hardware, and depmod would read all of it.
	rm -rf "root/lib/modules/$release/kernel/sound"
	find "root/lib/modules/$release/kernel/drivers" -mindepth 1 -maxdepth 1 \
		-regextype egrep ! -regex '.*/(block|char|dax|md|net|virtio)' -exec rm -r {} +
	rm -rf "root/lib/modules/$release/kernel/drivers/net/"*/
	quietly depmod -b root "$release"
}
