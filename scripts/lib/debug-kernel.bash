# SPDX-License-Identifier: GPL-2.0-only
# Builds the debug kernel from Debian's source package, into the current folder.

build_debug_kernel() {
	local package=$1
	note "building the debug kernel, once; this takes about 17 minutes on two cores"
	"$TOP/scripts/deps" debug-kernel
	use_suite "$KERNEL_SUITE" "$KERNEL_ARCH"
	unpack package "$package"
	mkdir source
	tar -C source --strip-components=1 -xf "package/usr/src/$package.tar.xz"
	rm -r package
	quietly make -C source O="$PWD/build" KCONFIG_ALLCONFIG="$TOP/scripts/debug-kernel.config" \
		allnoconfig
	quietly nice make -C build -j "$(nproc)" all
	quietly make -C build INSTALL_MOD_PATH="$PWD/root" modules_install
	cp build/include/config/kernel.release release
	ln -s "build/$(make -s -C build image_name)" image
}
