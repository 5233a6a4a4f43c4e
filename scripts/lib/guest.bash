# SPDX-License-Identifier: GPL-2.0-only
# The parts of a guest: its initramfs, its disk and QEMU's command line.
# shellcheck disable=SC2034 # The scripts that source this file use its variables.

BOOT_MODULES=(virtio_pci virtio_console virtio_blk 9pnet_virtio 9p overlay ext4 configfs)

# archive FOLDER...: each folder's contents, owned by root.
archive() {
	local folder
	for folder; do
		(cd "$folder" && find . | cpio --quiet -o -H newc -R 0:0)
	done
}

# The part of the initramfs that depends only on the kernel, made in the current folder.
make_boot_archive() {
	local kernel=$1 module copy index=10
	mkdir -p files/{bin,modules}
	if [[ $KERNEL_ARCH == "$HOST_ARCH" ]]; then
		cp /bin/busybox files/bin
	else
		cp "$(find "$kernel/busybox" -path '*/bin/busybox')" files/bin
	fi
	modprobe -C /dev/null -d "$kernel/root" -S "$(<"$kernel/release")" --show-depends \
		-a "${BOOT_MODULES[@]}" | awk '$1 == "insmod" && !/intel/ && !seen[$2]++ { print $2 }' >list
	while read -r module; do
		copy=files/modules/$((index++)).ko
		xz -dcf "$module" >"$copy"
		# Checking a signature is slow under emulation, and stripping removes it.
		[[ $KERNEL_ARCH != "$HOST_ARCH" ]] || strip -g "$copy"
	done <list
	chmod -R a+rX files
	archive files >boot.cpio
	rm -r files list
}

# command_script KERNEL_FOLDER BUILD_FOLDER COMMAND...: one argument is a shell command line.
command_script() {
	local kernel=$1 build=$2
	shift 2
	echo "export PATH=/opt/iolat/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	echo "export HOME=/root LANG=C.UTF-8 TERM=xterm-256color TMPDIR=/run/tmp"
	echo "export IOLAT_KO=/opt/iolat/iolat.ko IOLAT_SHARE=/mnt/share"
	echo "export IOLAT_KERNEL=${KERNEL_NAME@Q} IOLAT_KDIR=${kernel@Q}/build IOLAT_BUILD=${build@Q}"
	echo "cd ${TOP@Q} || exit"
	case $# in
	0) echo "exec bash -i" ;;
	1) echo "$1" ;;
	*) printf '%q ' exec "$@" ;;
	esac
}

make_scratch_disk() {
	mkfs.ext4 -q -b 4096 -E lazy_itable_init=1,lazy_journal_init=1,nodiscard "$1" 4G >/dev/null
}

# An x86 guest that measures its cycle counter on a busy host can be wrong severalfold, so it is
# told. The counter is the host's own, whose rate is half its BogoMIPS, or else counts instructions.
cycle_counter_khz() {
	if [[ $1 ]]; then
		echo 1000000
	else
		awk '$1 == "bogomips" { printf "%d", $3 * 500; exit }' /proc/cpuinfo
	fi
}

# machine_options ACCELERATOR ICOUNT: sets QEMU and the start of KERNEL_OPTIONS.
machine_options() {
	local cpu
	case $KERNEL_ARCH in
	amd64)
		QEMU=(qemu-system-x86_64 -M 'q35,sata=off,smbus=off,i8042=off')
		cpu=Nehalem,+rdtscp,+smap,+smep,+rdrand
		KERNEL_OPTIONS='console=ttyS0 no_timer_check reboot=t tsc=reliable'
		KERNEL_OPTIONS+=" tsc_early_khz=$(cycle_counter_khz "$2")"
		;;
	arm64)
		QEMU=(qemu-system-aarch64 -M 'virt,gic-version=max')
		cpu=max,pauth-impdef=on,sve=off
		KERNEL_OPTIONS='console=ttyAMA0'
		;;
	*) die "guests of architecture $KERNEL_ARCH are not supported" ;;
	esac
	[[ $1 != kvm ]] || cpu=host
	QEMU+=(-accel "$1" -cpu "$cpu" -nodefaults -no-user-config -nic none -display none -no-reboot)
}

# What the kernel prints when something is wrong with it, after the line's timestamp.
kernel_complained() {
	local signs='WARNING:|BUG:|kernel BUG|Oops|Internal error|Kernel panic|UBSAN:|ODEBUG:'
	signs+='|INFO: (task|trying)|rcu: INFO:|watchdog: BUG|general protection fault'
	signs+='|kmemleak: [0-9]+ new suspected|[^ ]+: (page allocation failure|vmalloc error)'
	grep -Eaq "^(\[[^]]*\] ?)+($signs)" "$1"
}
