#compdef countersign
_countersign() {
  local value about
  local -a candidates
  countersign completion zsh -- "${(@Q)words[2,CURRENT]}" 2>/dev/null | while IFS=$'\t' read -r value about; do
    candidates+=("${value//:/\\:}${about:+:$about}")
  done
  if (( $#candidates )); then _describe -V countersign candidates; else _files; fi
}

# This file works both as a function on $fpath and when it is sourced.
if [[ $funcstack[1] == _countersign ]]; then _countersign "$@"; else compdef _countersign countersign; fi
