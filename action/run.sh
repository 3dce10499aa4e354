#!/usr/bin/env bash
# Runs BotSIM for action.yml. Every input comes from the environment, and none is printed.
set -euo pipefail

refuse() {
  echo "::error title=BotSIM::$1"
  echo "exit-code=2" >>"$GITHUB_OUTPUT"
  exit 2
}

# Prints the commit at which HEAD left the base. The base's own later changes are not ours to judge.
fork_point() {
  local depth head tip
  if [ "$(git rev-parse --is-shallow-repository)" = false ]; then
    for tip in "refs/remotes/origin/$1" "$1"; do
      git merge-base HEAD "$tip" 2>/dev/null && return
    done
    git fetch --quiet --no-tags --no-recurse-submodules origin "$1" && git merge-base HEAD FETCH_HEAD
    return
  fi
  head=$(git rev-parse HEAD)
  # A checkout has one commit by default, so fetch more and more. The last depth is git's "all".
  for depth in 2 50 1000 2147483647; do
    git fetch --quiet --no-tags --no-recurse-submodules --depth="$depth" origin "$1" || return
    tip=$(git rev-parse FETCH_HEAD)
    git fetch --quiet --no-tags --no-recurse-submodules --depth="$depth" origin "$head" || return
    git merge-base HEAD "$tip" && return
  done
  return 1
}

source=${INPUT_SOURCE:-}
base=${INPUT_BASE:-}
out=${INPUT_OUT:-botsim-result}
[ -n "$source" ] || refuse "The input 'source' must name the bot's export."
cd -- "${INPUT_DIRECTORY:-.}" 2>/dev/null || refuse "The input 'working-directory' names no folder."
[[ $PWD$out != *[$'\n\r']* ]] || refuse "The name of the run folder must be one line."

arguments=(run --out "$out" --overwrite --sarif "$out/findings.sarif" --annotations)
if [ -n "$base" ]; then
  git rev-parse --verify --quiet HEAD >/dev/null 2>&1 ||
    refuse "There is no repository here. Run actions/checkout first, or leave the input 'base' empty."
  # Git would take some names for an option, or for an order to overwrite a branch.
  if [[ $base == [-+]* ]] || ! git check-ref-format "refs/heads/$base"; then
    refuse "The input 'base' must be the name of a branch, a tag or a commit."
  fi
  commit=$(fork_point "$base") ||
    refuse "The base could not be fetched, or shares no history with this commit. Check the input 'base', and give actions/checkout 'fetch-depth: 0'."
  # On this event the default checkout has none of the pull request, so nothing would be tested.
  if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ]; then
    case $(git rev-parse HEAD) in
      "$commit" | "${GITHUB_SHA:-}")
        refuse "On pull_request_target the checkout lacks the pull request's changes. Run this workflow on pull_request."
        ;;
    esac
  fi
  arguments+=(--changed-since "$commit")
fi
while IFS= read -r line; do
  line=${line%$'\r'}
  [ -z "$line" ] || arguments+=("$line")
done <<<"${INPUT_ARGUMENTS:-}"

code=0
"${INPUT_PROGRAM:-botsim}" "${arguments[@]}" -- "$source" || code=$?
case $code in
  0 | 1 | 3)
    # A crash exits 1 too, and leaves no result.
    if [ -f "$out/findings.sarif" ]; then
      folder=$(cd -- "$out" && pwd)
      printf 'folder=%s\nsarif=%s\n' "$folder" "$folder/findings.sarif" >>"$GITHUB_OUTPUT"
      [ ! -f "$out/summary.md" ] || cat -- "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
    fi
    ;;
  *) echo "::error title=BotSIM::BotSIM could not test the bot. The lines above in the log say why." ;;
esac
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
exit "$code"
