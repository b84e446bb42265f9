#!/usr/bin/env bash
# Fetches from Git LFS the files that a check reads, and no others.
# Usage, in the project's folder: fetch-lfs.sh PIPELINE SINCE [ARGUMENT OF CHECK...]. SINCE may be empty.
set -euo pipefail

pipeline=$1 since=$2
shift 2
root=$(git rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Reads paths from the top of the checkout. Prints the repository of each, a tab, and its path in that repository.
# Submodules have their own.
by_repository() {
  local path folder last="" top="" prefix=""
  while IFS= read -r path; do
    path=$root/$path
    folder=${path%/*}
    if [[ $folder != "$last" ]]; then
      top=$(git -C "$folder" rev-parse --show-toplevel)
      prefix=$(git -C "$folder" rev-parse --show-prefix)
      last=$folder
    fi
    printf '%s\t%s\n' "$top" "$prefix${path##*/}"
  done
}

# Reads lines of `by_repository`, and runs `git lfs "$@"` on those files, as many at once as a command line holds.
# A character that means something in a list of patterns becomes `?`, which matches it too.
lfs_in_batches() {
  local top patterns
  awk -F '\t' '
    function flush() { if (list != "") print top "\t" list; list = "" }
    $1 != top || length(list) > 20000 { flush(); top = $1 }
    { gsub(/[][,*\\ ]/, "?", $2); list = list (list == "" ? "/" : ",/") $2 }
    END { flush() }
  ' | while IFS=$'\t' read -r top patterns; do
    git -C "$top" lfs install --local --skip-repo > /dev/null
    git -C "$top" lfs "$@" --include="$patterns" --exclude="" < /dev/null || return
  done
}

# A model names its textures and buffers only once it is here, so ask until nothing is new.
: > "$work/fetched"
while true; do
  # If the config is wrong, the check itself says so.
  "$pipeline" check --list-lfs ${since:+"--since=$since"} "$@" > "$work/listed" 2> /dev/null || break
  LC_ALL=C sort "$work/listed" | LC_ALL=C comm -23 - "$work/fetched" > "$work/new"
  [[ -s $work/new ]] || break
  by_repository < "$work/new" | lfs_in_batches pull
  LC_ALL=C sort -o "$work/fetched" "$work/fetched" "$work/new"
done

# The reports compare each changed model with its old version.
if [[ -n $since && -s $work/fetched ]]; then
  base=$(git merge-base HEAD "$since")
  git -C "$root" diff -z --name-only --diff-filter=M "$base" | tr '\0' '\n' | LC_ALL=C sort > "$work/changed"
  LC_ALL=C comm -12 "$work/changed" "$work/fetched" | by_repository | lfs_in_batches fetch origin "$base" ||
    echo "The old models could not be fetched from Git LFS, so they are not compared." >&2
fi
