"""Checks of what a parser may also offer: lint, mutants, fixes and a demo."""

from importlib import import_module, metadata
from pathlib import Path

from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding
from botsim_core.api.parser import Fixes, FixWriter, Linter, Mutator
from botsim_core.plugins.registry import GROUP
from botsim_core.testing.designs import parts
from botsim_core.testing.runs import require_verdicts
from botsim_core.testing.subject import Subject, dotted, files_of, installed, require, snapshot

_PHRASE = "a phrase that the kit adds"


def _require_element(subject: Subject, element: str, owner: str) -> None:
    require(
        element in parts(subject.design) or Element(element).kind is Kind.DESIGN,
        f"{owner} names the element {element!r}, which the design lacks.",
        "Write an element as its kind and id, as in `node:pay` or `transition:pay/0`.",
    )


def lint(subject: Subject) -> None:
    """A `Linter` gives findings that say where, what and how to mend it."""
    if not isinstance(subject.parser, Linter):
        return
    require(
        not isinstance(getattr(subject.parser, "replaces", ()), str),
        "`replaces` is a string.",
        'Make it a tuple of causes, as in ("unused_entity",).',
    )
    for finding in subject.parser.lint(subject.export, subject.design):
        require(
            isinstance(finding, Finding)
            and finding.severity in ("error", "warning")
            and all((finding.cause, finding.where, finding.message, finding.suggestion)),
            f"lint gave {finding!r:.300}.",
            "Give Findings with a cause, a place, a message, a suggestion and the severity `error` "
            "or `warning`.",
        )
        require(
            str(subject.scratch) not in finding.where,
            f"A finding stands at {finding.where}, which changes with the folder.",
            "Give its place within the export, as `str(Place(...))` does.",
        )


def mutants(subject: Subject) -> None:
    """A `Mutator` plants each fault in the copy that it is given, and names where."""
    if not isinstance(subject.parser, Mutator):
        return
    before = snapshot(subject.export)
    for mutant in {m.operator: m for m in subject.parser.mutants(subject.export)}.values():
        copy = subject.copy(subject.export)
        clean = snapshot(copy)
        mutant.plant(copy)
        require(
            snapshot(subject.export) == before,
            f"The operator {mutant.operator} changed the user's own export.",
            "Edit only the path that `plant` is given.",
        )
        require(
            snapshot(copy) != clean,
            f"The operator {mutant.operator} changed nothing, so its mutant would always survive.",
            "Write the edit to the path that `plant` is given.",
        )
        # Any one of them is the right place, so one that exists will do.
        known = [element for element in mutant.elements if element in parts(subject.design)]
        for element in known or mutant.elements:
            _require_element(subject, element, f"The operator {mutant.operator}")


def fixes(subject: Subject) -> None:
    """A `FixWriter` writes into `out` alone, and says how to import what it wrote."""
    intents = [intent.id for intent in subject.design.intents if not intent.literal]
    if not isinstance(subject.parser, FixWriter) or not intents:
        return
    before, out = snapshot(subject.export), subject.folder()
    wanted = Fixes(phrases={name: (f"{_PHRASE} {n}",) for n, name in enumerate(intents)})
    how = subject.parser.write_fixes(subject.export, wanted, out)
    require(
        snapshot(subject.export) == before,
        "write_fixes changed the user's own export.",
        "Write only into `out`.",
    )
    require(files_of(out), "write_fixes wrote no file.", "Write the new phrases into `out`.")
    require(
        isinstance(how, str) and how.strip(),
        f"write_fixes returned {how!r}.",
        "Return a sentence that says how to import the files.",
    )


def demo(subject: Subject) -> None:
    """The demo ships inside the package, and its conversations come to verdicts."""
    if (example := subject.component.demo) is None:
        return
    package = metadata.distribution(installed().entries["parser", subject.name].package)
    points = package.entry_points.select(group=GROUP)
    tops = [import_module(point.module.partition(".")[0]) for point in points]
    homes = [home for top in tops for home in getattr(top, "__path__", ())]
    homes += [Path(top.__file__).parent for top in tops if top.__file__]
    for path in filter(None, (example.source, example.against)):
        require(
            path.exists() and any(path.resolve().is_relative_to(Path(h).resolve()) for h in homes),
            f"The demo's {path} is not inside the package, so a wheel would lack it.",
            "Keep it beside your modules, and find it from `Path(__file__)`.",
        )
    flags = {"parser.name": subject.name, **dotted("parser", subject.options), **example.settings}
    require_verdicts(subject, example.source, flags)


CHECKS = (lint, mutants, fixes, demo)
