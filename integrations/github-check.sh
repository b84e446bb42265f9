#!/usr/bin/env bash
# The check step of action.yml, which sets PIPELINE, SINCE, ARGS and HEAD_REPOSITORY.
set -euo pipefail

reports=$(mktemp -d "$RUNNER_TEMP/pipeline-reports.XXXXXX")
echo "reports=$reports" >> "$GITHUB_OUTPUT"
outputs=(
  --format github --report "markdown=$reports/report.md" --report "html=$reports/report.html"
  --report "json=$reports/report.json" --report "sarif=$reports/report.sarif" --report "junit=$reports/junit.xml"
)

# Other events, such as workflow_run and merge_group, may have checked out anyone's code.
is_own_code() {
  case $GITHUB_EVENT_NAME in
    push | schedule | workflow_dispatch) true ;;
    pull_request) [[ $HEAD_REPOSITORY == "$GITHUB_REPOSITORY" ]] ;;
    *) false ;;
  esac
}

arguments=()
# With no delimiter to find, `read` takes every line and then reports the end of its input.
read -r -d '' -a words <<< "$ARGS" || true
for word in ${words[@]+"${words[@]}"}; do
  if [[ $word == --rebuild ]] && ! is_own_code; then
    echo "::notice::--rebuild is left out: it would run commands that may come from a fork."
  else
    arguments+=("$word")
  fi
done

if [[ -n $SINCE && $(git rev-parse --is-shallow-repository) == true ]]; then
  git fetch --quiet --unshallow origin '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)"
fi

if ! bash "$(dirname "$0")/fetch-lfs.sh" "$PIPELINE" "$SINCE" ${arguments[@]+"${arguments[@]}"}; then
  echo "::warning::Some files could not be fetched from Git LFS, so their models fail."
fi

code=0
"$PIPELINE" check "${outputs[@]}" ${SINCE:+"--since=$SINCE"} ${arguments[@]+"${arguments[@]}"} || code=$?
if [[ -f $reports/report.md ]]; then
  cat "$reports/report.md"
else
  echo "## ❌ The models were not checked. The log says why."
fi >> "$GITHUB_STEP_SUMMARY"
exit "$code"
