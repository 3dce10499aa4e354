name: BotSIM
description: Test a chatbot from its export, and mark what is broken at its lines.
branding: {icon: message-circle, color: green}

inputs:
  source:
    description: The bot's export, as a file, a folder or a zip.
    required: true
  base:
    description: >-
      The branch or commit to compare with. Only what has changed since is played, and only new
      faults fail the step. If it is empty, as it is outside a pull request, the whole bot is tested.
    default: ${{ github.base_ref || github.event.merge_group.base_sha }}
  arguments:
    description: Further arguments of `botsim run`, one on each line, such as `--tests=tests/bot`.
    default: ""
  out:
    description: The run folder. An earlier run in it is replaced.
    default: botsim-result
  working-directory:
    description: The folder that holds botsim.toml, and from which the paths above count.
    default: "."
  install:
    description: With `false`, the step uses the `botsim` that the job has installed itself.
    default: "true"
  plugins:
    description: Plugins of BotSIM to install beside those of requirements.txt, such as `rules protocols`.
    default: ""
  python-version:
    description: The Python in which to install BotSIM.
    default: "3.12"

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 misuse or unreadable input, 3 too little was tested.
    value: ${{ steps.run.outputs.exit-code }}
  folder:
    description: The run folder. It is empty if there is no result.
    value: ${{ steps.run.outputs.folder }}
  sarif:
    description: The SARIF file. It is empty if there is no result.
    value: ${{ steps.run.outputs.sarif }}

# An input may hold a name that a stranger chose, so none is ever written into a script.
runs:
  using: composite
  steps:
    - id: python
      if: inputs.install != 'false'
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - id: install
      if: inputs.install != 'false'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        INPUT_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PLUGINS: ${{ inputs.plugins }}
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_PROGRAM: ${{ steps.install.outputs.program }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
