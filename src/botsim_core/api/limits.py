"""Limits on input, each well above what real bots need. `docs/reference/files.md` lists them."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 64 * MEGABYTE
NESTING = 100
ZIP_BYTES = 512 * MEGABYTE
ZIP_ENTRIES = 50_000
YAML_BYTES = 16 * MEGABYTE
YAML_ALIASED = 200_000
SHEET_ROWS = 1_048_576
SHEET_CELLS = 20_000_000
REPLY_BYTES = 1 * MEGABYTE
REPLY_MESSAGES = 1000
PATTERN_SECONDS = 1.0
PATTERN_SIZE = 200_000
# The time to study intents grows with the cube of the texts, so only a sample of more is studied.
STUDIED_PHRASES, STUDIED_MESSAGES, STUDIED_LABELLED = 4000, 4000, 2000
