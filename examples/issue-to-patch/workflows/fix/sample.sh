#!/usr/bin/env bash
# Makes a repository of the small project under sample/, so that this example runs as it stands.
set -euo pipefail
export GIT_DIR=$RUN_WORKSPACE/sample.git
git init --quiet --bare
git --work-tree=sample add --all
git --work-tree=sample -c user.name=Countersign -c user.email=countersign@localhost commit --quiet --no-gpg-sign --allow-empty -m Start
printf '%s' "$GIT_DIR"
