# Completions for countersign. Where it offers nothing, bash completes file names.
_countersign() {
  local value about
  COMPREPLY=()
  while IFS=$'\t' read -r value about; do
    COMPREPLY+=("$(printf %q "$value")")
  done < <(countersign completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _countersign countersign
