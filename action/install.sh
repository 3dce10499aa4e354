#!/usr/bin/env bash
# Installs this copy of BotSIM in an environment of its own, which leaves the job's Python alone.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted=(--requirement requirements.txt)
set -f
for name in ${INPUT_PLUGINS:-}; do
  if [[ ! $name =~ ^[a-z]+$ || ! -d plugins/botsim_$name ]]; then
    echo "::error title=BotSIM::The input 'plugins' takes the names of folders in BotSIM's plugins/, less 'botsim_'."
    exit 2
  fi
  wanted+=(--editable "plugins/botsim_$name")
done

environment=$RUNNER_TEMP/botsim-environment
"$INPUT_PYTHON" -m venv "$environment"
programs=$environment/bin
[ -d "$programs" ] || programs=$environment/Scripts
"$programs/python" -m pip install --quiet --disable-pip-version-check "${wanted[@]}"
echo "program=$programs/botsim" >>"$GITHUB_OUTPUT"
