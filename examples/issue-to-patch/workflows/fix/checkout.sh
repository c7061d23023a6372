#!/usr/bin/env bash
# Makes a copy to work on, so that the original is never touched, and prints where it is and what it starts from.
set -euo pipefail
folder=$RUN_WORKSPACE/repo
rm -rf "$folder"

if [[ -d $1 && ! -e $1/.git && ! -e $1/HEAD ]]; then
  cp -R -- "$1" "$folder"
  git -C "$folder" init --quiet
  git -C "$folder" add --all
  git -C "$folder" -c user.name=countersign -c user.email=countersign@localhost commit --quiet --no-gpg-sign -m Start
else
  git clone --quiet --no-hardlinks -- "$1" "$folder"
fi

node -p 'JSON.stringify({ folder: process.argv[1], base: process.argv[2] })' "$folder" "$(git -C "$folder" rev-parse HEAD)"
