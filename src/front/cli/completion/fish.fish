# Completions for countersign. Where it offers nothing, fish completes file names.
function __countersign_complete
    set -l typed (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l candidates (countersign completion fish -- $typed[2..] "$current" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$current"
    end
end
complete --command countersign --no-files --keep-order --arguments '(__countersign_complete)'
