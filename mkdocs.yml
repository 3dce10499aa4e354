site_name: BotSIM
site_description: Test a chatbot from its export alone.
strict: true

theme:
  name: material
  # The built site fetches nothing from the network, so it uses the reader's own fonts.
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

extra_css: [site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# Only what GitHub renders too, as the same pages are read there.
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # This gives a heading the anchor that GitHub gives it.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - Gate a pull request:
          - guides/ci.md
          - guides/changes.md
          - guides/sarif.md
      - Add test data:
          - guides/test-data.md
          - guides/languages.md
          - guides/difficult-users.md
      - Write a rule:
          - guides/suites.md
          - guides/other-tests.md
          - guides/migration.md
      - Test a live bot:
          - guides/live-bots.md
          - guides/protocols.md
          - guides/explore.md
          - guides/scale.md
      - Audit logs and improve the bot:
          - guides/logs.md
          - guides/intents.md
          - guides/remediation.md
          - guides/mutation.md
      - Use models:
          - guides/llm.md
          - guides/models.md
          - guides/training.md
      - Work in the browser:
          - guides/web.md
          - guides/web-team.md
          - guides/deployment.md
      - Write a plugin or a script:
          - guides/python.md
          - guides/plugin-tutorial.md
          - guides/publishing.md
  - Platforms:
      - platforms/dialogflow.md
      - platforms/dialogflow-es.md
      - platforms/dialogflow-live.md
      - platforms/einstein.md
      - platforms/agentforce.md
      - platforms/rasa.md
      - platforms/rasa-flows.md
      - platforms/clara.md
      - platforms/flowbot.md
      - platforms/from-original.md
      - platforms/any-bot.md
  - Reference:
      - For bot admins:
          - reference/commands.md
          - reference/all-settings.md
          - reference/all-checks.md
          - reference/settings.md
          - reference/checks.md
          - reference/lint.md
          - reference/report.md
          - reference/suite-format.md
          - reference/flowbot-format.md
          - reference/design-format.md
          - reference/files.md
          - formats.md
          - glossary.md
      - For plugin authors:
          - reference/hooks.md
          - reference/api.md
          - reference/platform-helpers.md
          - reference/conformance.md
  - Explanation:
      - explanation/runs.md
      - explanation/verdicts.md
      - explanation/emulation.md
      - explanation/architecture.md
  - Measurements: measurements.md
