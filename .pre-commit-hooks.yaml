- id: botsim-lint
  name: botsim lint
  description: Check a bot's export without talking to the bot. Give the export's path as `args`.
  entry: botsim lint
  language: python
  # The plugins of requirements.txt. Pre-commit installs them from its own clone of this repository.
  additional_dependencies:
    - ./plugins/botsim_checks
    - ./plugins/botsim_clara
    - ./plugins/botsim_dialogflow
    - ./plugins/botsim_einstein
    - ./plugins/botsim_flowbot
    - ./plugins/botsim_languages
    - ./plugins/botsim_original
    - ./plugins/botsim_rasa
    - ./plugins/botsim_suites
  # An export is checked whole. A commit that only deletes a page names no file, and may break it.
  pass_filenames: false
  always_run: true
