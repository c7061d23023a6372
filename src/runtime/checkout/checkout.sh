# Makes a working tree in FOLDER whose objects are in SHARED, the project's one copy of the remote.
#
# Git keeps this tree's refs in the tree itself and only adds objects to SHARED, which is safe from any number of
# processes at once. So there is no lock to wait for, or to be left behind by a kill.
folder=$1 shared=$2 remote=$3 origin=$4 ref=$5 alternates=$6 workers=$7

export LC_ALL=C GIT_LFS_SKIP_SMUDGE=1
local_paths=user
git() {
  command git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false -c protocol.file.allow=$local_paths "$@"
}
fetch_into() {
  GIT_OBJECT_DIRECTORY=$1/objects git -c fetch.unpackLimit=1 -c fetch.writeCommitGraph=false \
    fetch --quiet --force --update-shallow --no-recurse-submodules "${@:2}"
}
commit_of() { git rev-parse --quiet --verify "$1^{commit}" 2>/dev/null; }
fail() { echo "fatal: $1" >&2; exit 1; }

# Brings the shared copy $1 up to date with the remote $2, and gives this repository the remote's branches and tags.
update_copy() {
  local file
  # The refs of the last fetch tell the remote what it need not send. They are dropped if their objects have gone.
  for file in shallow packed-refs; do [[ ! -f $1/$file ]] || cp "$1/$file" .git/; done
  git show-ref > /dev/null 2>&1 || rm -f .git/packed-refs .git/shallow
  fetch_into "$1" --prune -- "$2" '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*'
  git pack-refs --all
  for file in shallow packed-refs; do
    [[ -f .git/$file ]] || continue
    cp ".git/$file" "$1/$file.${folder##*/}"
    mv "$1/$file.${folder##*/}" "$1/$file"
  done
}

# Each submodule has a shared copy too. Its clone takes the objects from there, and then owns them.
check_out_submodules() {
  local entry path name url copy reference=$folder/.git/reference
  [[ -f .gitmodules ]] || return 0
  git submodule --quiet init
  while IFS= read -r -d '' -u 5 entry; do
    name=${entry%%.path$'\n'*} path=${entry#*$'\n'}
    [[ $(git --literal-pathspecs ls-files --stage -- "$path") == 160000* ]] || continue
    url=$(git config "$name.url")
    copy=$shared/modules/$(git hash-object --stdin <<< "$url")
    mkdir -p "$copy/objects/pack"
    git init --quiet --template= --object-format=$format "$reference"
    printf '%s\n' "$copy/objects" > "$reference/.git/objects/info/alternates"
    # The URL comes from the repository's files, so git must allow only the protocols that it allows a submodule.
    (cd "$reference"; GIT_PROTOCOL_FROM_USER=0 update_copy "$copy" "$url")
    # Git refuses to borrow from a shallow repository.
    [[ ! -f $reference/.git/shallow ]] || rm "$reference"/.git/{shallow,packed-refs,objects/info/alternates}
    git --literal-pathspecs submodule --quiet update --checkout --reference "$reference" --dissociate -- "$path"
    rm -rf "$reference"
    (cd "./$path"; check_out_submodules)
  done 5< <(git config -z --file .gitmodules --get-regexp '^submodule\..*\.path$')
}

# The length of any id tells which hash the remote uses.
if [[ -s $shared/packed-refs ]]; then refs=$(head -n 2 "$shared/packed-refs")
else refs=$(GIT_DIR=$folder git ls-remote --heads --tags -- "$remote"); fi
[[ ${refs##*$'\n'} =~ ^[0-9a-f]{64} ]] && format=sha256 || format=sha1

git init --quiet --object-format=$format "$folder"
cd "$folder"
printf '%s\n' "$alternates" > .git/objects/info/alternates
# A step could write any of these, and git would then show other content for a commit than the commit has.
printf '[core]\n\tuseReplaceRefs = false\n\tcommitGraph = false\n\tmultiPackIndex = false\n' >> .git/config
# A tag that a step has made is not part of what a gate approves, so a push must not take it along.
printf '[push]\n\tfollowTags = false\n' >> .git/config
git remote add -- origin "$remote"
update_copy "$shared" origin

branch= base=
if [[ -z $ref || $ref == HEAD ]]; then
  # The first line is "ref: refs/heads/NAME<tab>HEAD", or "ID<tab>HEAD" if the remote's HEAD is detached.
  ref=$(git ls-remote --symref origin HEAD)
  ref=${ref#ref: }
  ref=${ref%%$'\t'*}
  if [[ -z $ref ]]; then
    # The remote's HEAD names no branch that it has, as in a bare repository that was pushed to under another name.
    ref=$(git for-each-ref --format='refs/heads/%(refname:lstrip=3)' refs/remotes/origin)
    [[ $ref != *$'\n'* ]] || fail "the remote has several branches and no default branch"
  fi
fi
if [[ -n $ref ]]; then
  if base=$(commit_of "refs/remotes/origin/${ref#refs/heads/}"); then
    branch=${ref#refs/heads/}
  elif ! base=$(commit_of "refs/tags/${ref#refs/tags/}"); then
    # The shared copy may have a commit that the remote has since dropped, so only one that a ref contains counts.
    if ! { [[ $ref =~ ^[0-9a-fA-F]{4,64}$ ]] && base=$(commit_of "$ref") && [[ -n $(git for-each-ref --count=1 --contains "$base") ]]; }; then
      fetch_into "$shared" --no-tags origin "$ref"
      base=$(commit_of FETCH_HEAD) || fail "$ref is not a commit"
    fi
  fi
  if [[ -n $branch ]]; then target=(-B "$branch" --track "refs/remotes/origin/$branch"); else target=(--detach "$base"); fi
  git -c checkout.workers="$workers" checkout --quiet --force "${target[@]}"
fi

# Only a repository that is itself on this machine may name others here as its submodules.
[[ $remote != /* && $remote != file://* ]] || local_paths=always
check_out_submodules

# Installing LFS adds the hook that uploads its files during a push.
set_up='
  if git grep --quiet --cached filter=lfs -- ":(glob)**/.gitattributes"; then
    git -c core.hooksPath="$(git rev-parse --absolute-git-dir)/hooks" lfs install --local --force > /dev/null &&
      git lfs pull >&2 || exit
  fi
  git config user.name > /dev/null || git config user.name Countersign
  git config user.email > /dev/null || git config user.email countersign@localhost'
[[ ! -f .gitmodules ]] || command git submodule --quiet foreach --recursive "$set_up"

# Git LFS cannot follow the relative paths in "alternates", so it gets them in a variable, here and in that hook.
borrowed=.git/objects/${alternates//$'\n'/:.git/objects/}
GIT_ALTERNATE_OBJECT_DIRECTORIES=$borrowed sh -c "$set_up"
if [[ -d .git/lfs ]]; then
  printf '#!/bin/sh\nGIT_ALTERNATE_OBJECT_DIRECTORIES=%q exec git lfs pre-push "$@"\n' "$borrowed" > .git/hooks/pre-push
  chmod +x .git/hooks/pre-push
fi

[[ $origin == "$remote" ]] || git remote set-url -- origin "$origin"
