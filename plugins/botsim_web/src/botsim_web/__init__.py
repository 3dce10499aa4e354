"""BotSIM's web app: from upload to remediation with no command line."""
