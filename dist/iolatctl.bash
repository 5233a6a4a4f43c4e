# SPDX-License-Identifier: GPL-2.0-only
# bash completion for iolatctl. Commands and options come from the tool's own help.
# shellcheck disable=SC2034 # bash-completion's functions use these variables.

_iolatctl_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$cur")
}

# Completes the last item of a comma-separated list.
_iolatctl_offer_list() {
	local before=${cur%"${cur##*,}"}
	cur=${cur##*,} _iolatctl_offer -P "$before" -W "$1"
}

_iolatctl() {
	local cur prev words cword split index
	local dimensions='pid tid comm cgroup host syscall class request error function source module
		stack file device'
	_init_completion -s || return

	for ((index = 2; index < cword; index++)); do
		if [[ ${words[index]} == -- ]]; then
			_command_offset $((index + 1))
			return
		fi
	done
	if ((cword == 1)); then
		_iolatctl_offer -W "--help --version $("$1" --help | sed -n 's/^  iolatctl \([a-z]\+\).*/\1/p')"
		return
	fi

	case $prev in
	-p | --pid) _pids ;;
	--comm) _pnames ;;
	--user) _iolatctl_offer -u ;;
	--cgroup | --source) _filedir -d ;;
	-o | --output) _filedir ;;
	--by) _iolatctl_offer_list "$dimensions" ;;
	--where) _iolatctl_offer -S = -W "$dimensions" && compopt -o nospace ;;
	-e | --calls) _iolatctl_offer_list 'read write flush metadata network memory process wait other' ;;
	--sort) _iolatctl_offer -W 'total count errors bytes avg min p50 p90 p99 max' ;;
	--format) _iolatctl_offer -W 'text json csv folded pprof callgrind trace html' ;;
	-d | --duration | --slow | --interval | --memory | --from | --to | --top | --bands | --listen) ;;
	*)
		if [[ $cur == -* ]]; then
			_iolatctl_offer -W "$("$1" "${words[1]}" --help 2>/dev/null |
				sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p')"
		elif [[ ${words[1]} == @(watch|record|serve) ]]; then
			_pids
		elif [[ ${words[1]} == @(report|browse|diff) ]]; then
			_filedir
		fi
		;;
	esac
}

complete -F _iolatctl iolatctl
