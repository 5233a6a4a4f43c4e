#compdef iolatctl
# SPDX-License-Identifier: GPL-2.0-only
# zsh completion for iolatctl. Commands and options come from the tool's own help.

local tool=$words[1] line
local -a specs match mbegin mend
local dimensions='pid tid comm cgroup host syscall class request error function source module stack file device'
local -A values=(
	--by "_sequence compadd - $dimensions"
	--calls '_sequence compadd - read write flush metadata network memory process wait other'
	--cgroup '_files -/ -W /sys/fs/cgroup'
	--comm '_process_names -a'
	--format '(text json csv folded pprof callgrind trace html)'
	--output _files
	--pid _pids
	--sort '(total count errors bytes avg min p50 p90 p99 max)'
	--source '_files -/'
	--user _users
	--where "{compadd -S = $dimensions}"
)

if ((CURRENT == 2)); then
	compadd -- --help --version ${(f)"$($tool --help | sed -n 's/^  iolatctl \([a-z]\+\).*/\1/p')"}
	return
fi
shift words
((CURRENT--))

local separator=$words[(i)--]
if ((separator < CURRENT)); then
	shift $separator words
	((CURRENT -= separator))
	_normal
	return
fi

for line in ${(f)"$($tool $words[1] --help 2>/dev/null)"}; do
	[[ $line =~ '^  ((-.), )?(--[a-z-]+)(=([^ ]+))? +(.*)' ]] || continue
	local rest="[${match[6]//(#m)[][]/\\$MATCH}]${match[5]:+:${match[5]//:/\\:}:${values[$match[3]]}}"
	specs+=("*$match[3]${match[5]:+=}$rest" ${match[2]:+"*$match[2]$rest"})
done
case $words[1] in
watch | record | serve) specs+=('*:process:_pids') ;;
report | browse | diff) specs+=('*:recording:_files') ;;
esac
_arguments $specs
