#!/usr/bin/env bash
# Tries fetch-lfs.sh on a project in a subfolder, with a submodule, a texture and a sound. PIPELINE is the program.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
pipeline=${PIPELINE:-$source/target/debug/pipeline}
models=$source/assets/hosts
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export GIT_CONFIG_GLOBAL=$work/gitconfig
git config --global user.name Test
git config --global user.email test@example.com
git config --global protocol.file.allow always
git lfs install --skip-repo > /dev/null

new_repository() {
  git init --quiet --initial-branch main "$work/$1"
  cd "$work/$1"
  git lfs track '*.glb' '*.png' '*.wav' > /dev/null
}

commit() {
  git add --all
  git commit --quiet --message "$1"
}

# Fetches into a new clone, and compares the files that are still pointers with the other arguments.
expect_pointers() {
  local since=$1 clone
  shift
  clone=$(mktemp -d "$work/clone.XXXXXX")
  GIT_LFS_SKIP_SMUDGE=1 git clone --quiet --recurse-submodules "file://$work/origin" "$clone"
  cd "$clone/game"
  bash "$source/integrations/fetch-lfs.sh" "$pipeline" "$since" > /dev/null
  diff <(printf '%s\n' "$@") <(grep -rl '^version https://git-lfs' -- * | LC_ALL=C sort)
}

new_repository kit
cp "$models/shelf.glb" .
commit "Add a shelf"

new_repository origin
mkdir game
cp "$models"/{barrel.glb,wall.glb,stone.png} game
cp "$models/vat.glb" "game/vat, [old].glb"
echo sound > game/step.wav
printf 'default_class = "prop"\nclass.prop.budget.triangles = 9000\n' > game/pipeline.toml
git submodule --quiet add "file://$work/kit" game/kit
commit "Add the models"
git checkout --quiet -b change
cp "$models/desk.glb" game/barrel.glb
commit "Change the barrel"

expect_pointers "" step.wav
"$pipeline" check > /dev/null

expect_pointers origin/main step.wav stone.png "vat, [old].glb" wall.glb
"$pipeline" check --since origin/main --format markdown > "$work/report.md"
grep --quiet 'barrel.glb.*triangles 192 →' "$work/report.md"
echo "fetch-lfs.sh fetched just what each check reads."
