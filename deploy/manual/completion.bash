# shellcheck shell=bash
# Completion for cartal. The table below gives the words that may follow "cartal", a family such
# as "bws", and "COMMAND --OPTION"; "COMMAND -" lists a command's options.
declare -gA _cartal_words=()

_cartal() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]} key
    if ((COMP_CWORD > 2)) && [[ ${_cartal_words["$command ${COMP_WORDS[2]} -"]-} ]]; then
        command+=" ${COMP_WORDS[2]}"
    fi
    if ((COMP_CWORD == 1)); then
        key=cartal
    elif [[ $word == -* ]]; then
        key="$command -"
    elif ((COMP_CWORD == 2)); then
        key=$command
    elif [[ $before == --* ]]; then
        key="$command $before"
    fi
    mapfile -t COMPREPLY < <(compgen -W "${_cartal_words[${key:-none}]-}" -- "$word" | sort -u)
}

# Where the table has nothing to offer, the shell offers files.
complete -o default -F _cartal cartal
