"""Checks of a reporter."""

from contextlib import chdir
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from botsim_core.testing.sample import SAMPLE, TAG, variant
from botsim_core.testing.subject import Breach, Subject, files_of, require


def _report(subject: Subject, function: str) -> list[Path]:
    """Report on a run of the sample's design against a function of its module. Return the files."""
    flags = {**variant(function), "report.formats": []}
    with subject.parsed(SAMPLE.source, flags) as stages:
        stages.goals()
        stages.simulate()
        summary, run, elsewhere = stages.report(), stages.run, subject.folder()
    before = {path: path.read_bytes() for path in files_of(run.folder)}
    with chdir(elsewhere):
        subject.build(subject.context()).report(run, summary)
    require(
        not files_of(elsewhere),
        "It wrote into the working folder.",
        "Write with `run.write(name, text)`.",
    )
    for path, content in before.items():
        require(
            path.exists() and path.read_bytes() == content,
            f"It changed {path.name}, which is the run's record.",
            "Write to a name of your own.",
        )
    return [path for path in files_of(run.folder) if path not in before]


def own_files(subject: Subject) -> None:
    """A reporter adds to the run folder and changes nothing else, even if no bot answered."""
    for function in ("reply", "crash"):
        _report(subject, function)


def escaped_text(subject: Subject) -> None:
    """A bot's words stay text in a page or an XML file, whatever characters they hold."""
    mend = "Escape every text, and spell out control characters, which XML cannot hold."
    for path in _report(subject, "garble"):
        if path.suffix == ".xml":
            try:
                tags = [element.tag for element in ElementTree.parse(path).iter()]
            except ElementTree.ParseError as error:
                raise Breach(f"{path.name} is no XML: {error}.", mend) from None
        else:
            tags = _tags(path.read_text(encoding="utf-8")) if path.suffix == ".html" else []
        require(TAG not in tags, f"In {path.name}, what the bot said became markup.", mend)


def _tags(page: str) -> list[str]:
    found = []

    class Tags(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            found.append(tag)

    Tags().feed(page)
    return found


CHECKS = (own_files, escaped_text)
