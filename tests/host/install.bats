# SPDX-License-Identifier: GPL-2.0-only
# What `make install` puts in place: the files, the man page and the completions.

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
	STAGE="$BATS_TEST_TMPDIR/a stage"
}

commands() {
	iolatctl --help | awk '/^  iolatctl [a-z]/ { print $2 }' | grep .
}

options_of() {
	iolatctl "$1" --help | grep '^  -' | grep -oE -- ' --[a-z-]+(=|  )' | tr -d ' =' | sort -u | grep .
}

# The words that bash offers for the end of a line.
bash_offers() {
	bash -c '
		. /usr/share/bash-completion/bash_completion
		. dist/iolatctl.bash
		COMP_WORDS=(iolatctl "$@") COMP_CWORD=$# COMP_LINE="iolatctl $*" COMP_POINT=${#COMP_LINE}
		_iolatctl iolatctl
		printf "%s\n" "${COMPREPLY[@]}"
	' bash "$@" | sort -u
}

# What a real zsh draws when asked to list the choices for a line.
zsh_offers() {
	install -D dist/iolatctl.zsh "$BATS_TEST_TMPDIR/functions/_iolatctl"
	cat >"$BATS_TEST_TMPDIR/.zshrc" <<-'END'
		fpath=($ZDOTDIR/functions $fpath) LISTMAX=1000 LINES=200 COLUMNS=200
		autoload compinit && compinit -u
		list_and_leave() { zle list-choices; zle -R; exit; }
		zle -N list_and_leave && bindkey '`' list_and_leave
	END
	ZDOTDIR=$BATS_TEST_TMPDIR TERM=vt100 timeout 60 zsh -fc '
		zmodload zsh/zpty && zpty shell zsh -d && zpty -wn shell "$1\`" && zpty -r shell' zsh "$1"
}

@test "install stages a working tool, and uninstall leaves no file" {
	make -s install DESTDIR="$STAGE" PREFIX=/opt/x
	[[ $("$STAGE/opt/x/bin/iolatctl" --version) == "iolatctl $(dpkg-parsechangelog -S Version)" ]]
	ls "$STAGE"/opt/x/{share/man/man1/iolatctl.1,share/zsh/*/_iolatctl,src/iolat-*/dkms.conf}
	make -s uninstall DESTDIR="$STAGE" PREFIX=/opt/x
	[[ -z $(find "$STAGE" ! -type d) ]]
}

@test "the installed module sources build with the kernel's compiler alone" {
	make -s install-module DESTDIR="$BATS_TEST_TMPDIR" PREFIX=/usr
	local sources=("$BATS_TEST_TMPDIR"/usr/src/iolat-*)
	env -i PATH=/usr/bin:/bin make -s -j 2 -C "$(scripts/kernel 6.1)/build" M="${sources[0]}" modules
	[[ $(/sbin/modinfo -F name "${sources[0]}/iolat.ko") == iolat ]]
}

@test "the Debian package is built with what the tool needs" {
	diff <(bash -c '. scripts/lib/common.bash; packages_of amd64 build' | sort) \
		<(sed -n 's/^ \([a-z][^ ]*\),$/\1/p' debian/control | grep -v ^dh- | sort)
}

@test "the man page is well formed and has every command and option" {
	mandoc -T lint -W warning dist/iolatctl.1
	local page command commands option
	page=$(mandoc -T ascii dist/iolatctl.1 | sed 's/.\x08//g')
	commands=$(commands)
	for command in $commands; do
		for option in "iolatctl $command" $(options_of "$command"); do
			grep -qE -- "${option/ /\\s}([^a-z-]|$)" <<<"$page" || { echo "it lacks $option" && false; }
		done
	done
}

@test "bash completes every command and option, and values" {
	local command commands
	commands=$(commands)
	for command in $commands; do
		bash_offers '' | grep -qx "$command"
		diff <(options_of "$command") <(bash_offers "$command" --)
	done
	[[ $(bash_offers report --by pid,fu) == pid,function ]]
	[[ $(bash_offers report --format ht) == html ]]
}

@test "zsh completes every command and option, and values" {
	local command commands offered option
	commands=$(commands)
	for command in $commands; do
		zsh_offers 'iolatctl ' | grep -q "$command"
		offered=$(zsh_offers "iolatctl $command -")
		for option in $(options_of "$command"); do
			grep -q -- "$option" <<<"$offered" || { echo "$command lacks $option" && false; }
		done
	done
	zsh_offers 'iolatctl report --by pid,f' | grep -q 'file.*function'
}
