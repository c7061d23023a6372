# Makes a working tree in FOLDER whose objects are in SHARED, the project's one copy of the remote.
#
# Git keeps this tree's refs in the tree itself and only adds objects to SHARED, which is safe from any number of
# processes at once. So there is no lock to wait for, or to be left behind by a kill.
folder=$1 shared=$2 remote=$3 origin=$4 ref=$5 alternates=$6

export LC_ALL=C GIT_LFS_SKIP_SMUDGE=1
git() { command git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false "$@"; }
fetch() {
  GIT_OBJECT_DIRECTORY=$shared/objects git -c fetch.unpackLimit=1 -c fetch.writeCommitGraph=false \
    fetch --quiet --force --update-shallow --no-recurse-submodules "$@"
}
commit_of() { git rev-parse --quiet --verify "$1^{commit}" 2>/dev/null; }
fail() { echo "fatal: $1" >&2; exit 1; }

git init --quiet --object-format=sha1 "$folder"
cd "$folder"
printf '%s\n' "$alternates" > .git/objects/info/alternates
# A step could write any of these, and git would then show other content for a commit than the commit has.
printf '[core]\n\tuseReplaceRefs = false\n\tcommitGraph = false\n\tmultiPackIndex = false\n' >> .git/config
# A tag that a step has made is not part of what a gate approves, so a push must not take it along.
printf '[push]\n\tfollowTags = false\n' >> .git/config
git remote add -- origin "$remote"

# The refs of the last fetch tell the remote what it need not send. They are dropped if their objects have gone.
for file in shallow packed-refs; do [[ ! -f $shared/$file ]] || cp "$shared/$file" .git/; done
git show-ref > /dev/null 2>&1 || rm -f .git/packed-refs .git/shallow
fetch --prune origin '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*'
git pack-refs --all
for file in shallow packed-refs; do
  [[ -f .git/$file ]] || continue
  cp ".git/$file" "$shared/$file.${folder##*/}"
  mv "$shared/$file.${folder##*/}" "$shared/$file"
done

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
    if ! { [[ $ref =~ ^[0-9a-fA-F]{4,40}$ ]] && base=$(commit_of "$ref") && [[ -n $(git for-each-ref --count=1 --contains "$base") ]]; }; then
      fetch --no-tags origin "$ref"
      base=$(commit_of FETCH_HEAD) || fail "$ref is not a commit"
    fi
  fi
  if [[ -n $branch ]]; then target=(-B "$branch" --track "refs/remotes/origin/$branch"); else target=(--detach "$base"); fi
  git -c checkout.workers=0 checkout --quiet --force "${target[@]}"
fi

if [[ -f .gitmodules ]]; then
  # Only a repository that is itself on this machine may name others here as its submodules.
  [[ $remote == /* || $remote == file://* ]] && local_paths=always || local_paths=user
  git -c protocol.file.allow=$local_paths submodule --quiet update --init --recursive --checkout
fi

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
