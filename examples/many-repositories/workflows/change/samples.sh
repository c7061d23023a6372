#!/usr/bin/env bash
# Makes three small repositories, so that this example runs as it stands, and prints their paths as a JSON list.
set -euo pipefail
cd "$RUN_WORKSPACE"

for sample in shop:18 blog:20 wiki:22; do
  name=${sample%:*}
  git init --quiet "$name"
  echo "${sample#*:}" > "$name/.nvmrc"
  git -C "$name" add --all
  git -C "$name" -c user.name=Countersign -c user.email=countersign@localhost commit --quiet --no-gpg-sign --allow-empty -m Start
done
node -p 'JSON.stringify(["shop", "blog", "wiki"].map((name) => path.resolve(name)))'
