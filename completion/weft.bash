# shellcheck shell=bash
# Completion for weftd, weftctl and weft-sim. It reads their --help, so it knows every flag and command.

_weft_complete() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 help commands flags typed command=
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return 0
    commands=$(sed -nE 's/^(  |(usage:| {6}) weft-sim )([a-z][-a-z0-9_]*) .*/\3/p' <<<"$help")

    for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $typed != -- ]] || return 0
        [[ $command || $'\n'$commands$'\n' != *$'\n'"$typed"$'\n'* ]] || command=$typed
    done
    if [[ $command && ${program##*/} == weftctl ]]; then
        help=$("$program" "$command" --help 2>/dev/null)
    fi

    # The first column, such as "-g, --guid GUID". For a flag's value, bash falls back on file names.
    flags=$(sed -nE '/^ +-/{s/^ +//; s/  .*//; p}' <<<"$help")
    if [[ $previous =~ ^-[-[:alnum:]_]+$ ]] && grep -qE -- "(^| )$previous(, [^ ]+)? [^-a-z]" <<<"$flags"; then
        return 0
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(grep -oE -- '--[-[:alnum:]_]+' <<<"$flags")" -- "$word")
    elif [[ ! $command ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word")
    fi
}

complete -o default -F _weft_complete weftd weftctl weft-sim
