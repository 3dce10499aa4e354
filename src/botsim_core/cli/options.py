"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Source = Annotated[Path, Argument(help="The bot's export: a file, a folder or a zip.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A run folder.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder. Default: a new one in botsim-runs/.")
]
Platform = Annotated[
    str | None,
    Option(metavar="NAME", help="The bot's platform. Default: recognised from the export."),
]
Client = Annotated[
    str | None,
    Option(metavar="NAME", help="How to reach the bot. Default: run its export on this machine."),
]
Config = Annotated[
    Path | None, Option(metavar="FILE", help="The settings file. Default: botsim.toml.")
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="SECTION.KEY=VALUE", help="Change one setting. Repeatable."),
]
Episodes = Annotated[
    int | None,
    Option(
        metavar="N", min=1, help="Play exactly N conversations. Default: as many as cover the bot."
    ),
]
Seed = Annotated[
    int | None, Option(metavar="N", help="The same seed gives the same conversations.")
]
Concurrency = Annotated[
    int | None, Option(metavar="N", min=1, help="Hold N conversations at once.")
]
Workers = Annotated[
    int | None, Option(metavar="N", min=1, help="Share the conversations among N processes.")
]
Tries = Annotated[
    int | None,
    Option(
        metavar="K",
        min=1,
        help="Play each conversation K times. Default: 5 where a live model answers.",
    ),
]
Utterances = Annotated[
    Path | None,
    Option(metavar="FILE", help="A sheet of real users' words. The column `intent` is optional."),
]
Logs = Annotated[
    list[Path] | None,
    Option("--logs", metavar="PATH", help="Logs of real conversations, to play again. Repeatable."),
]
Tests = Annotated[
    list[str] | None,
    Option(
        "--tests", metavar="PATH", help="A file or folder of your own rules and tests. Repeatable."
    ),
]
Languages = Annotated[
    list[str] | None,
    Option(
        "--language",
        metavar="CODE",
        help="A language to test. Repeatable. Default: all of the bot's.",
    ),
]
Only = Annotated[
    list[str] | None,
    Option(
        "--only", metavar="PATTERN", help="Test only this flow, page, dialog or intent. Repeatable."
    ),
]
ChangedSince = Annotated[
    str | None,
    Option(metavar="REF", help="Test only what differs from the export at this git revision."),
]
NoTrace = Annotated[bool, Option("--no-trace", help="Judge from the bot's text alone.")]
Resume = Annotated[bool, Option("--resume", help="Go on with a run that was cut off.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the folder's earlier run.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
