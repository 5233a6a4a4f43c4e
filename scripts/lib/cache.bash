# SPDX-License-Identifier: GPL-2.0-only
# The cache that all checkouts share, and unpacking Debian's packages into it without installing.

MIRROR=${DEBIAN_MIRROR:-http://deb.debian.org/debian}

# cached FOLDER COMMAND...: runs COMMAND in an empty FOLDER, unless that was finished before.
# It fills the folder in place, since kernel headers and patched programs record their own path.
cached() {
	local folder=$1
	[[ ! -e $folder/.done ]] || return 0
	mkdir -p "${folder%/*}"
	(
		flock 9
		[[ ! -e $folder/.done ]] || exit 0
		rm -rf "$folder"
		mkdir "$folder"
		cd "$folder" || exit
		"${@:2}" >&2
		touch .done
	) 9>"$folder.lock"
}

# Prints a short digest of standard input, to name a cache folder after what it was made from.
digest() {
	sha256sum | cut -c 1-8
}

apt_sources() {
	case $1 in
	sid) echo "$MIRROR sid" ;;
	*-backports) printf '%s\n' "$MIRROR $1" "$MIRROR ${1%-backports}" ;;
	*) printf '%s\n' "$MIRROR $1" "$MIRROR-security $1-security" ;;
	esac | sed 's|.*|deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & main|'
}

# use_suite SUITE ARCH: points this shell's apt commands at a private, fresh package index.
use_suite() {
	local folder=$CACHE/apt/$1-$2
	export APT_CONFIG=$folder/apt.conf
	mkdir -p "$folder/lists/partial"
	(
		flock 9
		[[ -z $(find "$folder" -maxdepth 1 -name updated -mmin -360) ]] || exit 0
		apt_sources "$1" >"$folder/sources.list"
		cat >"$APT_CONFIG" <<-END
			APT::Architecture "$2";
			APT::Architectures { "$2"; };
			APT::Default-Release "/^$1(-security)?$/";
			APT::Sandbox::User "$(id -un)";
			Acquire::Languages "none";
			Acquire::Retries "3";
			Dir::Cache "$folder";
			Dir::Etc::Preferences "/dev/null";
			Dir::Etc::PreferencesParts "/dev/null";
			Dir::Etc::SourceList "$folder/sources.list";
			Dir::Etc::SourceParts "/dev/null";
			Dir::State::Lists "$folder/lists";
			Dir::State::Status "/dev/null";
		END
		quietly apt-get -qq --error-on=any update
		touch "$folder/updated"
	) 9>"$folder.lock"
}

# unpack FOLDER PACKAGE...
unpack() {
	local downloads package
	mkdir -p "$1"
	downloads=$(mktemp -d "$1/downloads.XXXXXX")
	(cd "$downloads" && quietly apt-get -qq download "${@:2}")
	for package in "$downloads"/*.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -C "$1" -x --keep-directory-symlink \
			--exclude=./usr/share/{doc,locale,man}
	done
	rm -r "$downloads"
}

# use_unpacked_libc ROOT FOLDER...: programs of a newer suite need its C library, unpacked in ROOT.
use_unpacked_libc() {
	local loader program
	loader=$(find "$1"/usr/lib/*-linux-gnu -name 'ld-linux-*' -type f)
	while read -r program; do
		patchelf --print-interpreter "$program" &>/dev/null || continue
		patchelf --set-interpreter "$loader" --force-rpath --set-rpath "${loader%/*}" "$program"
	done < <(find "${@:2}" -type f -executable)
}
